// gpurun_transpose against a plain loop.
#include "samples.h"
#include "shapes.h"

typedef struct {
    size_t rows, columns, gap, offset;
} placement;

static void check_transpose(gpurun_context *context, gpurun_type type, placement at)
{
    note_case("%zux%zu %s, gap %zu, offset %zu; %s", at.rows, at.columns, gpurun_type_name(type),
              at.gap, at.offset, shape_name(context));
    size_t from = at.columns + at.gap, to = at.rows + at.gap;
    sample input = sample_random(type, at.rows * from, VALUES_ORDINARY, at.rows);
    sample expected = sample_random(type, at.columns * to, VALUES_ORDINARY, 1);
    device_sample source = device_copy(context, input, at.offset);
    device_sample target = device_copy(context, expected, 2 * at.offset);
    assert_ok(gpurun_transpose(context, &(gpurun_transpose_args){
                                            .input = source.buffer,
                                            .input_offset = source.offset,
                                            .input_leading = at.gap ? from : 0,
                                            .output = target.buffer,
                                            .output_offset = target.offset,
                                            .output_leading = at.gap ? to : 0,
                                            .rows = at.rows,
                                            .columns = at.columns,
                                            .type = type,
                                        }));
    for (size_t i = 0; i < at.rows; i++)
        for (size_t j = 0; j < at.columns; j++)
            sample_set_bits(expected, j * to + i, sample_get_bits(input, i * from + j));
    sample got = device_collect(&target);
    assert_samples_equal(got, expected);
    device_free(&source);
    sample_free(&input);
    sample_free(&expected);
    sample_free(&got);
}

static const gpurun_type types[] = {GPURUN_U8, GPURUN_I16, GPURUN_U32, GPURUN_U64};

TEST(transposes_whole_packs)
{
    static const placement places[] = {
        {16, 16, 0, 0}, {32, 32, 0, 0}, {272, 144, 0, 64}, {32, 528, 16, 0}};
    for (size_t pick = 0; pick < COUNT_OF(types); pick++)
        FOR_SHAPE (context, pick + 1)
            for (size_t i = 0; i < COUNT_OF(places); i++)
                check_transpose(context, types[pick], places[i]);
}

TEST(transposes_any_shape)
{
    static const placement places[] = {{0, 5, 0, 0},    {1, 1, 0, 0},    {1, 1001, 0, 0},
                                       {999, 1, 0, 0},  {65, 259, 0, 0}, {64, 64, 3, 1},
                                       {3, 2050, 1, 0}, {1300, 3, 2, 1}, {16, 700, 0, 0}};
    for (size_t pick = 0; pick < COUNT_OF(types); pick++)
        FOR_SHAPE (context, pick + 2)
            for (size_t i = 0; i < COUNT_OF(places); i++)
                check_transpose(context, types[pick], places[i]);
}

// Whether two 2x3 and 3x2 blocks, in lines of 8, have an element in common.
static bool blocks_meet(size_t input, size_t output)
{
    for (size_t i = 0; i < 6; i++)
        for (size_t j = 0; j < 6; j++)
            if (input + i / 3 * 8 + i % 3 == output + j / 2 * 8 + j % 2)
                return true;
    return false;
}

TEST(transposes_a_block_to_wherever_it_does_not_overlap)
{
    enum { INPUT = 21 };
    FOR_SHAPE (context, 4) {
        for (size_t output = 0; output < 40; output++) {
            note_case("to %zu; %s", output, shape_name(context));
            sample expected = sample_random(GPURUN_U32, 64, VALUES_ORDINARY, 1);
            device_sample memory = device_copy(context, expected, 0);
            gpurun_transpose_args args = {
                memory.buffer, memory.buffer,     INPUT, output, 8, 8, .rows = 2,
                .columns = 3,  .type = GPURUN_U32};
            if (blocks_meet(INPUT, output)) {
                assert_fails(GPURUN_INVALID, "overlaps", gpurun_transpose(context, &args));
            } else {
                assert_ok(gpurun_transpose(context, &args));
                for (size_t i = 0; i < 6; i++)
                    sample_set_bits(expected, output + i % 3 * 8 + i / 3,
                                    sample_get_bits(expected, INPUT + i / 3 * 8 + i % 3));
            }
            sample got = device_collect(&memory);
            assert_samples_equal(got, expected);
            sample_free(&got);
            sample_free(&expected);
        }
    }
}

TEST(refuses_bad_arguments)
{
    gpurun_context *context = default_context();
    device_sample memory = device_blank(context, GPURUN_F32, 100, 0);
    gpurun_transpose_args args = {memory.buffer, memory.buffer, .rows = 4, .columns = 5};
    assert_fails(GPURUN_INVALID, "type is missing", gpurun_transpose(context, &args));
    args.type = GPURUN_F32;
    assert_fails(GPURUN_INVALID, "overlaps the input", gpurun_transpose(context, &args));
    args.output_leading = 3;
    assert_fails(GPURUN_INVALID, "leading dimension of output", gpurun_transpose(context, &args));
    args.rows = 100000;
    assert_fails(GPURUN_INVALID, "the input buffer holds", gpurun_transpose(context, &args));
    device_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposes_whole_packs),
        cmocka_unit_test(transposes_any_shape),
        cmocka_unit_test(transposes_a_block_to_wherever_it_does_not_overlap),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
