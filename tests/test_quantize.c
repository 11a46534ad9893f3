// gpurun_quantize and its inverse, against a search through all the codes.
#include "matrices.h"
#include "shapes.h"

#include <math.h>

typedef struct {
    sample values, codes, scales;
    size_t columns, block_rows;
} quantized;

static size_t block_of(const quantized *matrix, size_t index)
{
    size_t across = (matrix->columns + 127) / 128;
    return index / matrix->columns / matrix->block_rows * across + index % matrix->columns / 128;
}

static unsigned nearest_code(float value)
{
    if (isnan(value))
        return 0x7f;
    unsigned code = 0;
    for (; code < 126; code++) {
        double middle = (fp8_value(code) + fp8_value(code + 1)) / 2;
        if (fabsf(value) < middle || (fabsf(value) == middle && code % 2 == 0))
            break;
    }
    return code + (signbit(value) ? 128 : 0);
}

static quantized quantize_on_host(sample values, size_t columns, size_t block_rows)
{
    quantized made = {values, sample_zeros(GPURUN_U8, values.count), .columns = columns,
                      .block_rows = block_rows};
    made.scales = sample_zeros(GPURUN_F32, block_of(&made, values.count - 1) + 1);
    float *scales = made.scales.data;
    for (size_t i = 0; i < values.count; i++) {
        float magnitude = fabsf((float)sample_get(values, i)), *scale = &scales[block_of(&made, i)];
        *scale = fmaxf(*scale, fmaxf(isfinite(magnitude) ? magnitude : 0, 1e-4F) / 448);
    }
    for (size_t i = 0; i < values.count; i++)
        sample_set(made.codes, i,
                   nearest_code((float)sample_get(values, i) / scales[block_of(&made, i)]));
    return made;
}

static void assert_holds(device_sample *array, sample expected)
{
    sample got = device_collect(array);
    assert_samples_equal(got, expected);
    sample_free(&got);
}

// There and back. It frees the values, and returns the codes.
static sample check_round_trip(gpurun_context *context, sample values, size_t columns,
                               size_t block_rows, size_t offset)
{
    note_case("%zu %s in %zu columns, blocks of %zu rows; %s", values.count,
              gpurun_type_name(values.type), columns, block_rows, shape_name(context));
    quantized expected = quantize_on_host(values, columns, block_rows);
    device_sample given = device_copy(context, values, offset);
    device_sample codes = device_blank(context, GPURUN_U8, values.count, offset);
    device_sample scales = device_blank(context, GPURUN_F32, expected.scales.count, 1);
    gpurun_quantize_args args = {
        given.buffer,
        codes.buffer,
        scales.buffer,
        offset,
        offset,
        1,
        .rows = values.count / columns,
        .columns = columns,
        .block_rows = block_rows,
        .type = values.type,
    };
    assert_ok(gpurun_quantize(context, &args));
    device_sample back = device_blank(context, values.type, values.count, offset);
    args.values = back.buffer;
    assert_ok(gpurun_dequantize(context, &args));

    assert_holds(&scales, expected.scales);
    assert_holds(&codes, expected.codes);
    for (size_t i = 0; i < values.count; i++) {
        float scale = (float)sample_get(expected.scales, block_of(&expected, i));
        sample_set(values, i, (float)fp8_value(sample_get_bits(expected.codes, i)) * scale);
    }
    assert_holds(&back, values);
    device_free(&given);
    sample_free(&values);
    sample_free(&expected.scales);
    return expected.codes;
}

// Every row starts with 448, so its scale is 1. Then come each code's value, the tie after it, and
// the floats either side of that tie. The last row is all zeros.
TEST(rounds_every_code_and_tie)
{
    enum { ROWS = 9, COUNT = ROWS * 128 };
    FOR_SHAPE (context, 1) {
        sample values = sample_zeros(GPURUN_F32, COUNT);
        for (unsigned i = 0; i < COUNT - 128; i++) {
            unsigned row = i / 128, code = (i % 128 + 126) % 128 + row % 2 * 128;
            float value = (float)fp8_value(code), tie = (value + (float)fp8_value(code + 1)) / 2;
            float forms[] = {value, tie, nextafterf(tie, 0), nextafterf(tie, 2 * tie)};
            sample_set(values, i, i % 128 < 2 ? value : forms[row / 2]);
        }
        sample codes = check_round_trip(context, values, 128, 1, 0);
        for (unsigned i = 0; i < 256; i++) {
            unsigned code = (i % 128 + 126) % 128 + i / 128 * 128;
            assert_int_equal(sample_get_bits(codes, i), code == 0xff ? 0x7f : code);
        }
        sample_free(&codes);
    }
}

// Scales of all ones are the hard case for a reciprocal, and values near a tie for a quotient.
TEST(divides_exactly_by_any_scale)
{
    enum { ROWS = 1000 };
    FOR_SHAPE (context, 1) {
        sample values = sample_zeros(GPURUN_F32, (size_t)ROWS * 128);
        uint64_t seed = 1;
        for (size_t row = 0; row < ROWS; row++) {
            uint64_t below_two = row < 10 ? row : random_next(&seed) % (1 << 23);
            float largest =
                ldexpf((float)(2 - (double)below_two * 0x1p-23) * 448, (int)row % 100 - 15);
            sample_set(values, row * 128, largest);
            for (unsigned i = 1; i < 127; i++)
                sample_set(values, row * 128 + i,
                           (fp8_value(i - 1) + fp8_value(i)) / 2 * (largest / 448));
        }
        sample codes = check_round_trip(context, values, 128, 1, 0);
        sample_free(&codes);
    }
}

TEST(quantizes_every_type_block_and_edge)
{
    static const struct {
        gpurun_type type;
        size_t rows, columns, block_rows, offset;
    } cases[] = {
        {GPURUN_F32, 131, 259, 128, 1}, {GPURUN_BF16, 130, 264, 128, 0},
        {GPURUN_F16, 67, 136, 1, 8},    {GPURUN_BF16, 5, 131, 1, 0},
        {GPURUN_F16, 129, 7, 128, 3},   {GPURUN_F32, 3, 128, 128, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        FOR_SHAPE (context, i)
            for (value_kind kind = 0; kind < VALUE_KINDS; kind++) {
                sample values =
                    sample_random(cases[i].type, cases[i].rows * cases[i].columns, kind, i);
                sample codes = check_round_trip(context, values, cases[i].columns,
                                                cases[i].block_rows, cases[i].offset);
                sample_free(&codes);
            }
}

TEST(refuses_bad_arguments)
{
    gpurun_context *context = default_context();
    device_sample memory = device_blank(context, GPURUN_F32, 100, 0);
    gpurun_quantize_args args = {memory.buffer, memory.buffer, .rows = 2, .columns = 3,
                                 .type = GPURUN_F64};
    assert_fails(GPURUN_INVALID, "not f64", gpurun_quantize(context, &args));
    args.type = GPURUN_F32;
    assert_fails(GPURUN_INVALID, "1 or 128 rows, not 0", gpurun_quantize(context, &args));
    args.block_rows = 1;
    assert_fails(GPURUN_INVALID, "scales buffer is missing", gpurun_dequantize(context, &args));
    args.scales = memory.buffer;
    assert_fails(GPURUN_INVALID, "overlaps", gpurun_quantize(context, &args));
    device_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_every_code_and_tie),
        cmocka_unit_test(divides_exactly_by_any_scale),
        cmocka_unit_test(quantizes_every_type_block_and_edge),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
