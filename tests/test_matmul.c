// gpurun_matmul against a plain loop.
#include "matrices.h"
#include "shapes.h"

#include "runtime/context.h"
#include "runtime/numbers.h"
#include "runtime/vendor/units.h"
#include "runtime/vendor/vendor.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOR_EACH_PRECISION(precision)                                                              \
    for (gpurun_precision precision = GPURUN_PRECISION_F64; (precision) <= GPURUN_PRECISION_FP8;   \
         (precision)++)

// The same kernels serve all of these, except where a copy engine reads operands across K.
static void check_layouts(gpurun_context *context, gpurun_precision precision, gpurun_type out)
{
    static const double half = 0.5;
    static const gpurun_matmul_args cases[] = {
        {.m = 1, .n = 1, .k = 1},
        {.m = 7, .n = 65, .k = 131, .a.offset = 1, .b.offset = 3, .c.offset = 5},
        {.m = 64, .n = 128, .k = 128, .a.transposed = true, .beta = 2},
        {.m = 72, .n = 136, .k = 128, .b.transposed = true, .a.leading = 16, .c.leading = 4},
        {.m = 33,
         .n = 130,
         .k = 140,
         .column_major = true,
         .b.leading = 3,
         .c.leading = 1,
         .alpha = &half,
         .beta = -1},
        {.m = 16, .n = 32, .k = 144, .batch = 3, .b.batch_stride = SHARED, .c.batch_stride = 4},
        {.m = 5,
         .n = 3,
         .k = 17,
         .batch = 2,
         .a.batch_stride = SHARED,
         .b.batch_stride = 1,
         .c.transposed = true},
        {.m = 9, .n = 140, .k = 76},
        {.m = 132, .n = 10, .k = 44, .batch = 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gpurun_matmul_args shape = cases[i];
        shape.precision = precision;
        shape.out_type = out;
        check_product(context, shape);
    }
}

TEST(multiplies_in_every_precision_and_layout)
{
    FOR_EACH_PRECISION (precision)
        FOR_SHAPE (context, precision % 2)
            if (can_compute(gpurun_precision_type(precision)))
                check_layouts(context, precision, 0);
}

static void check_large_tiles(gpurun_context *context, gpurun_precision precision)
{
    gpurun_matmul_args shape = {
        .m = 264, .n = 392, .k = 208, .precision = precision, .out_type = GPURUN_F32};
    check_product(context, shape);
    shape.batch = 2;
    shape.beta = 1;
    check_product(context, shape);
}

TEST(fills_the_largest_tiles)
{
    for (gpurun_schedule each = GPURUN_SCHEDULE_GPU; each <= GPURUN_SCHEDULE_CPU; each++) {
        gpurun_context *context = open_context(.schedule = each, .tuning = "matmul.tile=1");
        check_large_tiles(context, GPURUN_PRECISION_F32);
        gpurun_context_close(context);
    }
}

static void check_unit(const char *path, gpurun_precision precision, unsigned tile)
{
    char tuning[32];
    snprintf(tuning, sizeof tuning, "matmul.tile=%u", tile);
    gpurun_context *context = open_context(.path = path, .tuning = tuning);
    check_large_tiles(context, precision);
    check_layouts(context, precision, 0);
    gpurun_context_close(context);
}

TEST(multiplies_on_each_path_with_matrix_cores)
{
    const gpurun_device *device = gpurun_context_about(default_context())->device;
    if (!device->matrix_cores)
        skip();
    for (unsigned path = 0; device->paths[path]; path++)
        FOR_EACH_PRECISION (precision)
            for (unsigned tile = 1; tile <= 3; tile++)
                if (tests_everything() || (path + precision) % 3 == tile - 1)
                    check_unit(device->paths[path], precision, tile);
}

// Few enough tiles for the kernel that does all in one launch, on any device.
TEST(multiplies_small_products_of_several_steps)
{
    for (gpurun_precision each = GPURUN_PRECISION_F32; each <= GPURUN_PRECISION_TF32; each++) {
        FOR_SHAPE (context, 1) {
            gpurun_matmul_args shape = {.m = 31, .n = 45, .k = 301, .precision = each, .beta = 2};
            check_product(context, shape);
            shape.a.transposed = shape.b.transposed = true;
            check_product(context, shape);
            shape = (gpurun_matmul_args){.m = 2500, .n = 3, .k = 515, .precision = each}; // narrow
            check_product(context, shape);
        }
    }
}

TEST(cuts_a_long_k_into_slices)
{
    FOR_SHAPE (context, 1) {
        gpurun_matmul_args shape = {.m = 9,
                                    .n = 14,
                                    .k = 9001,
                                    .precision = GPURUN_PRECISION_F32,
                                    .batch = 2,
                                    .alpha = &(double){2},
                                    .beta = 1};
        check_product(context, shape);
        shape.batch = 1;
        shape.precision = GPURUN_PRECISION_FP8;
        check_product(context, shape);
    }
}

TEST(bounds_the_scratch_of_skinny_products)
{
    static const gpurun_matmul_args cases[] = {
        {.m = 1, .n = 1, .k = 1 << 20},
        {.m = 3 << 19, .n = 1, .k = 1},
        {.m = 1, .n = 1, .k = 1, .batch = 1 << 16},
    };
    gpurun_context *context = shape_first(0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gpurun_matmul_args shape = cases[i];
        shape.precision = GPURUN_PRECISION_F32;
        gpurun_context_trim(context);
        check_product(context, shape);
        size_t operands = (shape.m + shape.n) * shape.k * larger(shape.batch, 1) * sizeof(float);
        assert_in_range(context->scratch[SCRATCH_LARGE].size +
                            context->scratch[SCRATCH_LARGE_2].size,
                        0, 2 * operands + 64 * MIB);
    }
}

// The operands fit in this device's buffers, but not once they are packed.
static void check_pieces(gpurun_context *context, gpurun_precision precision, gpurun_type out)
{
    static const double half = 0.5;
    static const gpurun_matmul_args cases[] = {
        {.m = 2, .n = 3, .k = 9001, .alpha = &half, .beta = 2},
        {.m = 3, .n = 2, .k = 9001, .column_major = true, .a.offset = 1},
        {.m = 1, .n = 2, .k = 9001, .batch = 3, .b.batch_stride = SHARED, .beta = 1},
        {.m = 9001, .n = 2, .k = 3, .c.leading = 1, .beta = -1},
        {.m = 2, .n = 9001, .k = 3, .b.transposed = true},
        {.m = 3, .n = 1, .k = 5, .batch = 1001, .beta = 1},
    };
    uint64_t *limit = &context->info.max_allocation_bytes, real_limit = *limit;
    *limit = 256 * KIB;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gpurun_matmul_args shape = cases[i];
        shape.precision = precision;
        shape.out_type = out;
        gpurun_context_trim(context);
        check_product(context, shape);
    }
    *limit = real_limit;
}

TEST(runs_in_pieces_that_the_device_can_hold)
{
    FOR_SHAPE (context, 1)
        check_pieces(context, GPURUN_PRECISION_F32, 0);
    FOR_SHAPE (context, 1) // whose bf16 result would show any rounding between pieces
        check_pieces(context, GPURUN_PRECISION_FP8, 0);
}

// A22 -= A21 * A12, in each of two 8x8 matrices.
TEST(updates_a_block_from_its_neighbours)
{
    gpurun_context *context = shape_first(1);
    sample expected = sample_zeros(GPURUN_F32, 128);
    float *values = sample_at(expected, 0);
    for (size_t i = 0; i < expected.count; i++)
        values[i] = (float)(1 + i % 7);
    device_sample memory = device_copy(context, expected, 0);
    gpurun_matmul_args args = {
        .a = {memory.buffer, 32, 8, .batch_stride = 64},
        .b = {memory.buffer, 4, 8, .batch_stride = 64},
        .c = {memory.buffer, 36, 8, .batch_stride = 64},
        .m = 4,
        .n = 4,
        .k = 4,
        .batch = 2,
        .precision = GPURUN_PRECISION_F32,
        .alpha = &(double){-1},
        .beta = 1,
    };
    assert_ok(gpurun_matmul(context, &args));
    for (size_t at = 0; at < expected.count; at++)
        for (size_t k = 0; at % 64 >= 32 && at % 8 >= 4 && k < 4; k++)
            values[at] -= values[at - at % 8 + k] * values[at - at % 64 + k * 8 + at % 8];

    args.b.offset = 68; // only C's second matrix meets it
    args.b.batch_stride = 0;
    args.c.offset = 12;
    args.a.offset = 0;
    assert_fails(GPURUN_INVALID, "overlaps the B", gpurun_matmul(context, &args));
    args.a.batch_stride = 68; // only the second matrices meet
    assert_fails(GPURUN_INVALID, "overlaps the A", gpurun_matmul(context, &args));
    args.batch = 1;
    args.a.leading = 12; // only later lines meet
    assert_fails(GPURUN_INVALID, "overlaps the A", gpurun_matmul(context, &args));

    sample got = device_collect(&memory);
    assert_samples_equal(got, expected);
    sample_free(&got);
    sample_free(&expected);
}

TEST(scales_c_alone_without_alpha_or_k)
{
    FOR_SHAPE (context, 1) {
        gpurun_matmul_args shape = {.m = 5, .n = 9, .precision = GPURUN_PRECISION_F32};
        check_product(context, shape);
        shape.beta = 3;
        check_product(context, shape);
        shape.k = 4;
        shape.alpha = &(double){0};
        check_product(context, shape);
        shape.m = 0;
        check_product(context, shape);
    }
}

TEST(rounds_tf32_to_nearest_even)
{
    float given[] = {1 + 0x1p-11F, 1 + 0x3p-11F, -1 - 0x1.002p-11F, FLT_MAX, NAN}, one = 1;
    float rounded[] = {1, 1 + 0x1p-9F, -1 - 0x1p-10F, INFINITY, NAN};
    FOR_SHAPE (context, GPURUN_PRECISION_TF32 % 2) {
        sample got = multiply_f32(context, GPURUN_PRECISION_TF32, (sample){GPURUN_F32, 5, given},
                                  (sample){GPURUN_F32, 1, &one}, 1);
        assert_samples_equal(got, ((sample){GPURUN_F32, 5, rounded}));
        sample_free(&got);
    }
}

static gpurun_context *open_emulation(unsigned number)
{
    char tuning[32];
    snprintf(tuning, sizeof tuning, "matmul.emulate=%u,matmul.tile=1", number);
    return open_context(.path = "portable", .lanes = gpurun_unit_emulated(number)->lanes,
                        .tuning = tuning);
}

static void assert_unit(gpurun_context *context, gpurun_precision precision, const char *expected)
{
    const char *name;
    assert_ok(gpurun_matmul_unit(context, &(gpurun_matmul_args){.precision = precision}, &name));
    assert_string_equal(name, expected);
}

TEST(multiplies_on_emulated_amd_units)
{
    static const gpurun_precision precisions[] = {GPURUN_PRECISION_F32_SPLIT, GPURUN_PRECISION_FP8,
                                                  GPURUN_PRECISION_BF16};
    for (unsigned number = 1; number <= EMULATED_UNITS; number++) {
        gpurun_context *context = open_emulation(number);
        assert_unit(context, precisions[number - 1], gpurun_unit_emulated(number)->name);
        check_layouts(context, precisions[number - 1], GPURUN_F32);
        assert_unit(context, GPURUN_PRECISION_TF32, "fma");
        gpurun_context_close(context);
    }
}

TEST(splits_every_bit_of_a_float)
{
    float given[] = {0x1.fffffep-1F, -0x1.234566p90F, 0x1.000002p-90F, FLT_MAX, -INFINITY, NAN};
    float one = 1;
    sample many = {GPURUN_F32, COUNT_OF(given), given}, single = {GPURUN_F32, 1, &one};
    gpurun_context *contexts[] = {open_emulation(1), default_context()};
    for (size_t i = 0; i < 2 * COUNT_OF(contexts); i++) {
        sample got = multiply_f32(contexts[i / 2], GPURUN_PRECISION_F32_SPLIT,
                                  i % 2 ? many : single, i % 2 ? single : many, 1);
        assert_samples_equal(got, many);
        sample_free(&got);
    }
    gpurun_context_close(contexts[0]);
}

static const char *best_unit(device_record *device, unsigned lanes)
{
    kernel_target target = {
        .path = device->about.paths[0], .lanes = lanes, .hardware_lanes = lanes};
    const matrix_unit *unit = gpurun_unit_after(device, &target, NULL);
    return unit ? unit->defines : "none";
}

TEST(offers_each_card_its_own_unit)
{
    static const struct {
        const char *name;
        unsigned sm, lanes;
        const char *expected;
    } cards[] = {
        {"V100", 70, 32, "none"},      {"GTX 1660", 75, 32, "none"},
        {"T4", 75, 32, "MMA_SYNC=75"}, {"RTX 3090", 86, 32, "MMA_SYNC=80"},
        {"H200", 90, 32, "WGMMA"},     {"B200", 100, 32, "MMA_SYNC=89"},
        {"gfx906", 0, 64, "none"},     {"gfx942", 0, 64, "MFMA"},
        {"gfx1030", 0, 32, "none"},    {"gfx1100", 0, 32, "WMMA=11"},
        {"gfx1100", 0, 64, "none"},    {"gfx1201", 0, 32, "WMMA=12"},
    };
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        note_case("%s", cards[i].name);
        device_record device = {0};
        snprintf(device.about.name, sizeof device.about.name, "%s", cards[i].name);
        if (cards[i].sm)
            gpurun_nvidia_classify(&device, cards[i].sm);
        else
            gpurun_amd_classify(&device, cards[i].name);
        assert_contains(best_unit(&device, cards[i].lanes), cards[i].expected);
    }
}

TEST(retargets_only_marked_ptx)
{
    char *changed;
    assert_ok(gpurun_ptx_retarget(".target sm_90\nret;\n", &changed));
    assert_null(changed);
    assert_ok(
        gpurun_ptx_retarget(".target sm_90, debug\n.reqntid 384\n//sm_90a x;\n// y\n", &changed));
    assert_string_equal(changed,
                        ".target sm_90a, debug\n.minnctapersm 1\n.reqntid 384\nx;\n// y\n");
    free(changed);
}

TEST(refuses_bad_arguments)
{
    gpurun_context *context = default_context();
    device_sample memory = device_blank(context, GPURUN_F32, 1000, 0);
    const gpurun_matmul_args good = {
        .a = {.buffer = memory.buffer},
        .b = {.buffer = memory.buffer},
        .c = {.buffer = memory.buffer, .offset = 500},
        .m = 4,
        .n = 5,
        .k = 6,
        .precision = GPURUN_PRECISION_F32,
    };
#define assert_refuses(cause, change)                                                              \
    do {                                                                                           \
        gpurun_matmul_args args = good;                                                            \
        (change);                                                                                  \
        assert_fails(GPURUN_INVALID, cause, gpurun_matmul(context, &args));                        \
    } while (0)
    assert_refuses("precision is missing", args.precision = 0);
    assert_refuses("not i32", args.out_type = GPURUN_I32);
    assert_refuses("the B buffer is missing", args.b.buffer = NULL);
    assert_refuses("leading dimension of A is 5", args.a.leading = 5);
    assert_refuses("the A buffer holds", args.a.leading = 1000000);
    assert_refuses("span more than any buffer", args.b.leading = SIZE_MAX / 2);
    assert_refuses("the C buffer overlaps the B buffer", args.b.offset = 490);
    assert_refuses("matrices of C overlap", args.batch = 2);
    assert_refuses("the A scales buffer is missing", args.precision = GPURUN_PRECISION_FP8);
    assert_refuses("only fp8 operands have scales", args.b.scales = memory.buffer);
    assert_refuses("at most", args.k = (size_t)1 << 40);
    assert_fails(GPURUN_INVALID, "needs a context", gpurun_matmul(NULL, &good));
    device_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplies_in_every_precision_and_layout),
        cmocka_unit_test(fills_the_largest_tiles),
        cmocka_unit_test(multiplies_on_each_path_with_matrix_cores),
        cmocka_unit_test(multiplies_small_products_of_several_steps),
        cmocka_unit_test(cuts_a_long_k_into_slices),
        cmocka_unit_test(bounds_the_scratch_of_skinny_products),
        cmocka_unit_test(runs_in_pieces_that_the_device_can_hold),
        cmocka_unit_test(updates_a_block_from_its_neighbours),
        cmocka_unit_test(scales_c_alone_without_alpha_or_k),
        cmocka_unit_test(rounds_tf32_to_nearest_even),
        cmocka_unit_test(multiplies_on_emulated_amd_units),
        cmocka_unit_test(splits_every_bit_of_a_float),
        cmocka_unit_test(offers_each_card_its_own_unit),
        cmocka_unit_test(retargets_only_marked_ptx),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
