// gpurun_scan against a plain loop.
#include "samples.h"
#include "shapes.h"

#include <math.h>
#include <string.h>

typedef struct {
    gpurun_op op;
    gpurun_type type, out_type;
    bool exclusive;
    size_t offset, shape;
    gpurun_context *context;
} variant;

static gpurun_type result_type(variant how)
{
    gpurun_type out;
    assert_ok(gpurun_result_type(how.op, how.type, how.out_type, &out));
    return out;
}

static bool rounds(variant how)
{
    return how.op == GPURUN_SUM && gpurun_type_is_float(how.type);
}

// In place only where the types allow it.
static sample scan_piece(variant how, sample input, bool in_place, gpurun_carry carry)
{
    gpurun_type type = result_type(how);
    in_place &= gpurun_type_size(type) == gpurun_type_size(how.type);
    note_case("%s %s of %zu %s to %s at offset %zu%s; %s",
              how.exclusive ? "exclusive" : "inclusive", gpurun_op_name(how.op), input.count,
              gpurun_type_name(how.type), gpurun_type_name(type), how.offset,
              in_place ? ", in place" : "", shape_name(how.context));
    device_sample in = device_copy(how.context, input, how.offset);
    device_sample out = in_place ? in : device_blank(how.context, type, in.count, 3 * how.offset);
    gpurun_scan_args args = {
        .input = in.buffer,
        .input_offset = in.offset,
        .output = out.buffer,
        .output_offset = out.offset,
        .count = input.count,
        .type = how.type,
        .out_type = how.out_type,
        .op = how.op,
        .exclusive = how.exclusive,
        .carry = carry,
    };
    assert_ok(gpurun_scan(how.context, &args));
    if (!in_place) {
        sample after = device_collect(&in);
        assert_samples_equal(after, input);
        sample_free(&after);
    }
    out.type = type;
    return device_collect(&out);
}

static sample scan(variant how, sample input, bool in_place)
{
    return scan_piece(how, input, in_place, (gpurun_carry){0});
}

static long double identity(variant how)
{
    bool is_min = how.op == GPURUN_MIN;
    if (how.op == GPURUN_SUM)
        return 0;
    if (gpurun_type_is_float(how.type))
        return is_min ? INFINITY : -INFINITY;
    long double span = how.type == GPURUN_BOOL ? 2 : ldexpl(1, 8 * (int)gpurun_type_size(how.type));
    long double lowest = gpurun_type_is_signed(how.type) ? -span / 2 : 0;
    return is_min ? lowest + span - 1 : lowest;
}

typedef struct {
    long double value, lost, magnitude;
    uint64_t wrapped;
} running;

static void take_in(variant how, running *so_far, sample input, size_t index, gpurun_type out)
{
    long double next = sample_get(input, index);
    if (rounds(how)) { // Kahan's, as long double is barely enough for f64
        long double term = next - so_far->lost, sum = so_far->value + term;
        so_far->lost = isfinite(sum) ? (sum - so_far->value) - term : 0;
        so_far->value = sum;
        so_far->magnitude += isfinite(next) ? fabsl(next) : 0;
    } else if (how.op == GPURUN_SUM) {
        so_far->wrapped += sample_get_bits(input, index);
        so_far->value = sample_get((sample){out, 1, &so_far->wrapped}, 0);
    } else if (isnan(next) ||
               (how.op == GPURUN_MIN ? next < so_far->value : next > so_far->value)) {
        so_far->value = next;
    }
}

static void check_result(variant how, sample input, sample result)
{
    long double tolerance = result.type == GPURUN_F64 ? 1e-14L : 1e-6L;
    running so_far = {.value = identity(how)};
    for (size_t i = 0; i < input.count; i++) {
        running before = so_far;
        take_in(how, &so_far, input, i, result.type);
        running exact = how.exclusive ? before : so_far;
        long double got = sample_get(result, i);
        expect(got == exact.value || (isnan(got) && isnan(exact.value)) ||
                   fabsl(got - exact.value) <= tolerance * exact.magnitude,
               "element %zu is %.21Lg, not %.21Lg", i, got, exact.value);
    }
}

static void check_scan(variant how, sample input, bool in_place)
{
    sample result = scan(how, input, in_place);
    check_result(how, input, result);
    sample_free(&result);
}

// Once a float sum overflows, the order of its terms decides the result.
static void check_random_arrays(variant how)
{
    for (size_t i = 0; i < awkward_size_count; i++) {
        value_kind kind = (i + how.type) % (rounds(how) ? VALUES_EXTREME : VALUE_KINDS);
        sample input = sample_random(how.type, awkward_sizes[i], kind, i);
        check_scan(how, input, i % 3 == 0);
        sample_free(&input);
    }
}

// Random values soon reach their extreme. These keep finding new ones, in every tile.
static sample drifting_values(variant how, size_t count)
{
    sample input = sample_random(how.type, count, VALUES_ORDINARY, count);
    long double range = how.type == GPURUN_BOOL          ? 1.01L
                        : gpurun_type_size(how.type) > 1 ? 3e4L
                                                         : 127;
    for (size_t i = 0; how.op != GPURUN_SUM && i < count; i++) {
        uint64_t seed = i;
        long double share = (long double)(random_next(&seed) % (i + 1)) / count;
        sample_set(input, i, range * (how.op == GPURUN_MIN ? 1 - share : share));
    }
    return input;
}

static void check_pieces(variant how)
{
    static const size_t lengths[] = {0, 1, 70001, 0, 13, 32768, 0, 5};
    sample whole = drifting_values(how, 102788), result = sample_zeros(result_type(how), 102788);
    cl_mem links[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(gpurun_buffer_create(how.context, GPURUN_CARRY_BYTES, &links[i]));
        assert_ok(gpurun_fill(how.context, links[i], 0, GPURUN_CARRY_BYTES, 0x55));
    }
    for (size_t i = 0, first = 0; i < COUNT_OF(lengths); first += lengths[i++]) {
        sample piece = {how.type, lengths[i], sample_at(whole, first)};
        sample got =
            scan_piece(how, piece, i % 2, (gpurun_carry){first, links[i % 2], links[1 - i % 2]});
        memcpy(sample_at(result, first), got.data, got.count * gpurun_type_size(got.type));
        sample_free(&got);
    }
    check_result(how, whole, result);
    clReleaseMemObject(links[0]);
    clReleaseMemObject(links[1]);
    sample_free(&result);
    sample_free(&whole);
}

// None of these may show before its place, and an infinity must not turn into NaN by itself.
static void check_special_values(variant how)
{
    static const long double pairs[][2] = {{INFINITY, -INFINITY}, {-INFINITY, -INFINITY}, {1, NAN}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        sample input = drifting_values(how, 60001);
        sample_set(input, 1029, pairs[i][0]);
        sample_set(input, 30002, pairs[i][1]);
        check_scan(how, input, false);
        sample_free(&input);
    }
}

// A running sum drifts on one repeated value, and drops what is under half a unit of a large one.
static void check_hard_sums(variant how, size_t count)
{
    sample input = sample_zeros(how.type, count);
    for (size_t i = 0; i < count; i++)
        sample_set(input, i, 0.1L);
    check_scan(how, input, true);
    for (size_t i = 0; i < count; i++)
        sample_set(input, i, result_type(how) == GPURUN_F64 ? 0x1.fcp-42L : 0x1.fcp-13L);
    sample_set(input, 0, 0x1p12L);
    check_scan(how, input, false);
    sample_free(&input);
}

static void check_repeatable(variant how)
{
    sample input = sample_random(how.type, 200003, VALUES_ORDINARY, 5);
    sample first = scan(how, input, false);
    for (int run = 0; run < 4; run++) {
        sample again = scan(how, input, run % 2);
        assert_samples_equal(again, first);
        sample_free(&again);
    }
    sample_free(&first);
    sample_free(&input);
}

static void check_variant(variant how)
{
    if (!can_compute(how.type) || !can_compute(how.out_type))
        return;
    check_random_arrays(how);
    check_pieces(how);
    if (gpurun_type_is_float(how.type))
        check_special_values(how);
    if (rounds(how)) {
        check_hard_sums(how, 200003);
        check_repeatable(how);
    }
}

static void check_variants(const variant *variants, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        variant how = variants[i];
        FOR_SHAPE (context, how.shape) {
            how.context = context;
            check_variant(how);
        }
    }
}

// The shapes are those of shapes.c: 0 and 2 have the CPU schedule, and 2 and 4 no progress.
static const variant sums[] = {
    {GPURUN_SUM, GPURUN_F32, .shape = 0},
    {GPURUN_SUM, GPURUN_F32, .exclusive = true, .shape = 1},
    {GPURUN_SUM, GPURUN_U32, GPURUN_U32, .exclusive = true, .offset = 1, .shape = 4},
    {GPURUN_SUM, GPURUN_F64, .exclusive = true, .offset = 1, .shape = 2},
    {GPURUN_SUM, GPURUN_F16, .offset = 1, .shape = 0},
    {GPURUN_SUM, GPURUN_BF16, GPURUN_F64, .offset = 64, .shape = 0},
    {GPURUN_SUM, GPURUN_I8, .offset = 64, .shape = 0},
    {GPURUN_SUM, GPURUN_I64, GPURUN_I32, .shape = 2},
    {GPURUN_SUM, GPURUN_BOOL, .exclusive = true, .shape = 0},
};

TEST(sums_every_kind_of_element)
{
    check_variants(sums, COUNT_OF(sums));
}

TEST(finds_running_extremes)
{
    static const variant extremes[] = {
        {GPURUN_MIN, GPURUN_F16, .exclusive = true, .shape = 0},
        {GPURUN_MAX, GPURUN_F32, .exclusive = true, .shape = 5},
        {GPURUN_MAX, GPURUN_I16, .exclusive = true, .offset = 1, .shape = 0},
        {GPURUN_MIN, GPURUN_U8, .offset = 1, .shape = 0},
        {GPURUN_MIN, GPURUN_U8, .offset = 1, .shape = 3},
        {GPURUN_MIN, GPURUN_U64, .exclusive = true, .shape = 0},
        {GPURUN_MAX, GPURUN_U16, .shape = 0},
    };
    check_variants(extremes, COUNT_OF(extremes));
}

// On a GPU too, each group then takes several tiles.
TEST(scans_millions_of_elements)
{
    for (size_t i = 0; i < 3; i++) {
        variant how = sums[i];
        FOR_SHAPE (context, how.shape) {
            how.context = context;
            size_t count = gpurun_context_about(context)->device->shares_host_memory ? 1 : 16;
            sample input = sample_random(how.type, count * 1000003, VALUES_ORDINARY, i);
            check_scan(how, input, true);
            if (rounds(how))
                check_hard_sums(how, input.count);
            sample_free(&input);
        }
    }
}

// There are more tiles than a group has items, so each item reads several entries of the ledger.
TEST(scans_many_small_tiles)
{
    variant variants[] = {
        {GPURUN_SUM, GPURUN_I32, GPURUN_I32, .context = open_context(.tuning = "scan.steps=4")},
        {GPURUN_SUM, can_compute(GPURUN_F64) ? GPURUN_F64 : GPURUN_I64,
         .context = open_context(.lanes = 8, .tuning = "scan.steps=4,scan.group=16")},
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        check_variant(variants[i]);
        assert_ok(gpurun_context_check_tuning(variants[i].context));
        gpurun_context_close(variants[i].context);
    }
}

TEST(refuses_wrong_arguments)
{
    gpurun_context *context = default_context();
    cl_mem a, b;
    assert_ok(gpurun_buffer_create(context, 40, &a));
    assert_ok(gpurun_buffer_create(context, 40, &b));
#define REFUSES(cause, ...)                                                                        \
    assert_fails(GPURUN_INVALID, cause,                                                            \
                 gpurun_scan(context, &(gpurun_scan_args){.input = a, __VA_ARGS__}))
    REFUSES("type is missing", .output = b, .count = 1);
    REFUSES("output buffer is missing", .count = 1, .type = GPURUN_F32);
    REFUSES("input buffer holds", .output = b, .count = 5, .input_offset = 6, .type = GPURUN_F32);
    REFUSES("output buffer holds 5", .output = b, .count = 6, .type = GPURUN_I32);
    REFUSES("partly overlaps", .output = a, .output_offset = 1, .count = 2, .type = GPURUN_F32);
    REFUSES("partly overlaps", .output = a, .count = 2, .type = GPURUN_I32); // the sums are wider
    REFUSES("not argmax", .type = GPURUN_F32, .op = GPURUN_ARGMAX);
    REFUSES("cannot be given as f64", .type = GPURUN_F32, .out_type = GPURUN_F64, .op = GPURUN_MIN);
    REFUSES("carry.in", .type = GPURUN_F32, .carry = {.position = 1});
    assert_fails(GPURUN_INVALID, "arguments", gpurun_scan(context, NULL));
    clReleaseMemObject(a);
    clReleaseMemObject(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_every_kind_of_element), cmocka_unit_test(finds_running_extremes),
        cmocka_unit_test(scans_millions_of_elements), cmocka_unit_test(scans_many_small_tiles),
        cmocka_unit_test(refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
