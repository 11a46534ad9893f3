// gpurun_reduce against a plain loop.
#include "samples.h"
#include "shapes.h"

#include <math.h>

typedef struct {
    gpurun_context *context;
    gpurun_op op;
    gpurun_type type, out_type;
    size_t offset;
} variant;

static gpurun_type result_type(variant how)
{
    gpurun_type out;
    assert_ok(gpurun_result_type(how.op, how.type, how.out_type, &out));
    return out;
}

static sample reduce_piece(variant how, sample input, gpurun_carry carry)
{
    note_case("%s of %zu %s to %s at offset %zu; %s", gpurun_op_name(how.op), input.count,
              gpurun_type_name(how.type), gpurun_type_name(result_type(how)), how.offset,
              shape_name(how.context));
    device_sample in = device_copy(how.context, input, how.offset);
    device_sample out = device_blank(how.context, result_type(how), 1, input.count % 3);
    gpurun_reduce_args args = {
        .input = in.buffer,
        .input_offset = in.offset,
        .output = out.buffer,
        .output_offset = out.offset,
        .count = input.count,
        .type = how.type,
        .out_type = how.out_type,
        .op = how.op,
        .carry = carry,
    };
    assert_ok(gpurun_reduce(how.context, &args));
    device_free(&in);
    return device_collect(&out);
}

static long double piece_value(variant how, sample input, gpurun_carry carry)
{
    sample result = reduce_piece(how, input, carry);
    long double value = sample_get(result, 0);
    sample_free(&result);
    return value;
}

static long double reduce(variant how, sample input)
{
    return piece_value(how, input, (gpurun_carry){0});
}

static size_t best_index(gpurun_op op, sample input)
{
    size_t best = 0;
    long double sign = op == GPURUN_MIN || op == GPURUN_ARGMIN ? -1 : 1;
    for (size_t i = 1; i < input.count && !isnan(sample_get(input, best)); i++)
        if (!(sign * sample_get(input, i) <= sign * sample_get(input, best)))
            best = i;
    return best;
}

static long double integer_sum(sample input, gpurun_type out)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < input.count; i++)
        sum += sample_get_bits(input, i);
    return sample_get((sample){out, 1, &sum}, 0);
}

static void check_float_sum(sample input, gpurun_type out, long double got)
{
    long double sum = 0, lost = 0, magnitude = 0;
    for (size_t i = 0; i < input.count; i++) { // Kahan's, as long double is barely enough for f64
        long double term = sample_get(input, i) - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
        magnitude += fabsl(sample_get(input, i));
    }
    long double bound = magnitude * (out == GPURUN_F64 ? 1e-14L : 1e-6L);
    expect(fabsl(got - sum) <= bound, "the sum is %.21Lg, not %.21Lg", got, sum);
}

static void check_result(variant how, sample input, long double got)
{
    if (how.op == GPURUN_SUM && gpurun_type_is_float(how.type)) {
        check_float_sum(input, result_type(how), got);
        return;
    }
    long double expected = how.op == GPURUN_SUM ? integer_sum(input, result_type(how))
                                                : (long double)best_index(how.op, input);
    if (how.op == GPURUN_MIN || how.op == GPURUN_MAX)
        expected = sample_get(input, (size_t)expected);
    expect(got == expected || (isnan(got) && isnan(expected)), "the result is %.21Lg, not %.21Lg",
           got, expected);
}

// Once a float sum overflows, the order of its terms decides the result.
static value_kind kinds_for(variant how)
{
    return how.op == GPURUN_SUM && gpurun_type_is_float(how.type) ? VALUES_EXTREME : VALUE_KINDS;
}

static void check_random_arrays(variant how)
{
    for (size_t i = how.op == GPURUN_SUM ? 0 : 1; i < awkward_size_count; i++) {
        for (value_kind kind = 0; kind < kinds_for(how); kind++) {
            if (awkward_sizes[i] > 5000 && kind != (i + how.type) % kinds_for(how))
                continue;
            sample input = sample_random(how.type, awkward_sizes[i], kind, 100 * i + kind);
            check_result(how, input, reduce(how, input));
            sample_free(&input);
        }
    }
}

static void check_pieces(variant how)
{
    static const size_t lengths[] = {1, 70001, 0, 13, 4096, 0};
    sample whole = sample_random(how.type, 74111, kinds_for(how) - 1, 7);
    cl_mem links[2];
    for (int i = 0; i < 2; i++)
        assert_ok(gpurun_buffer_create(how.context, GPURUN_CARRY_BYTES, &links[i]));
    for (size_t i = 0, first = 0; i < COUNT_OF(lengths); first += lengths[i++]) {
        sample piece = {how.type, lengths[i], sample_at(whole, first)};
        gpurun_carry carry = {first, links[i % 2], links[1 - i % 2]};
        sample so_far = {how.type, first + lengths[i], whole.data};
        check_result(how, so_far, piece_value(how, piece, carry));
    }
    clReleaseMemObject(links[0]);
    clReleaseMemObject(links[1]);
    sample_free(&whole);
}

// The identity must not win over elements that equal it, nor lose its index.
static void check_constant_arrays(variant how)
{
    sample extremes = sample_random(how.type, 999, VALUES_EXTREME, 1);
    sample input = sample_zeros(how.type, 70001);
    for (gpurun_op end = GPURUN_MIN; end <= GPURUN_MAX; end++) {
        uint64_t limit = sample_get_bits(extremes, best_index(end, extremes));
        for (size_t i = 0; i < input.count; i++)
            sample_set_bits(input, i, limit);
        check_result(how, input, reduce(how, input));
        sample_set(input, input.count - 1, end == GPURUN_MIN);
        check_result(how, input, reduce(how, input));
    }
    sample_free(&extremes);
    sample_free(&input);
}

// The sum is `expected` when `a` and `b` are among ordinary values.
static void check_special_sum(variant how, long double a, long double b, long double expected)
{
    sample input = sample_random(how.type, 140001, VALUES_ORDINARY, 3);
    sample_set(input, 77, a);
    sample_set(input, input.count - 1, b);
    long double got = reduce(how, input);
    expect(got == expected || (isnan(got) && isnan(expected)), "%Lg + %Lg gave %Lg", a, b, got);
    sample_free(&input);
}

// A running sum drifts on one repeated value, and drops what follows a large one.
static void check_hard_sums(variant how)
{
    sample input = sample_zeros(how.type, 2000003);
    for (size_t i = 0; i < input.count; i++)
        sample_set(input, i, 0.1L);
    check_result(how, input, reduce(how, input));
    sample_set(input, 0, how.type == GPURUN_F16 ? 6e4L : how.type == GPURUN_F64 ? 4e15L : 4e6L);
    check_result(how, input, reduce(how, input));
    sample_free(&input);

    input = sample_random(how.type, 500009, VALUES_ORDINARY, 5);
    long double first = reduce(how, input);
    for (int run = 0; run < 10; run++)
        expect(reduce(how, input) == first, "run %d gave another sum", run);
    sample_free(&input);

    check_special_sum(how, INFINITY, 1, INFINITY);
    check_special_sum(how, -INFINITY, -INFINITY, -INFINITY);
    check_special_sum(how, INFINITY, -INFINITY, NAN);
    check_special_sum(how, 1, NAN, NAN);
}

static void check_variant(variant how)
{
    if (!can_compute(how.type) || !can_compute(how.out_type))
        return;
    check_random_arrays(how);
    check_pieces(how);
    if (how.op == GPURUN_SUM && gpurun_type_is_float(how.type))
        check_hard_sums(how);
    else
        check_constant_arrays(how);
}

TEST(sums_every_type)
{
    FOR_EACH_TYPE (type)
        FOR_SHAPE (context, type)
            check_variant((variant){context, GPURUN_SUM, type, .offset = type % 3 ? 0 : 3});
}

TEST(sums_into_another_type)
{
    static const gpurun_type pairs[][2] = {
        {GPURUN_I8, GPURUN_U64}, {GPURUN_I64, GPURUN_I32}, {GPURUN_F32, GPURUN_F64}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        FOR_SHAPE (context, i)
            check_variant((variant){context, GPURUN_SUM, pairs[i][0], .out_type = pairs[i][1]});
}

// Each type meets min and argmax, or max and argmin, and so both of its limits.
TEST(finds_the_extremes_of_every_type)
{
    for (gpurun_op op = GPURUN_MIN; op <= GPURUN_ARGMAX; op++) {
        FOR_EACH_TYPE (type) {
            if (type % 2 != (op == GPURUN_MIN || op == GPURUN_ARGMAX) && !tests_everything())
                continue;
            if (type == GPURUN_I8 && op >= GPURUN_ARGMIN && !runs_long_loops()) // refused there
                continue;
            FOR_SHAPE (context, type / 2 + op)
                check_variant((variant){context, op, type, .offset = (type + op) % 3 ? 0 : 1});
        }
    }
}

TEST(gives_indices_past_32_bits)
{
    const uint64_t position = ((uint64_t)5 << 32) + 11;
    FOR_SHAPE (context, 1) {
        variant how = {context, GPURUN_ARGMAX, .type = GPURUN_I32};
        sample input = sample_zeros(how.type, 100003);
        cl_mem link;
        assert_ok(gpurun_buffer_create(context, GPURUN_CARRY_BYTES, &link));
        assert_int_equal(piece_value(how, input, (gpurun_carry){.out = link}), 0);
        gpurun_carry later = {.position = position, .in = link};
        assert_int_equal(piece_value(how, input, later), 0); // a tie stays in the first piece
        for (size_t at = input.count - 1; at > 0; at /= 3) {
            sample_set(input, at, 9);
            assert_int_equal(piece_value(how, input, later), position + at);
        }
        clReleaseMemObject(link);
        sample_free(&input);
    }
}

TEST(names_result_types_as_numpy_does)
{
    static const gpurun_type sums[][2] = {{GPURUN_BOOL, GPURUN_I64}, {GPURUN_I8, GPURUN_I64},
                                          {GPURUN_U32, GPURUN_U64},  {GPURUN_F16, GPURUN_F32},
                                          {GPURUN_BF16, GPURUN_F32}, {GPURUN_F64, GPURUN_F64}};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        assert_int_equal(result_type((variant){.op = GPURUN_SUM, .type = sums[i][0]}), sums[i][1]);
    assert_int_equal(result_type((variant){.op = GPURUN_MIN, .type = GPURUN_F16}), GPURUN_F16);
    assert_int_equal(result_type((variant){.op = GPURUN_ARGMAX, .type = GPURUN_U8}), GPURUN_I64);
}

TEST(refuses_wrong_arguments)
{
    gpurun_context *context = default_context();
    cl_mem data, link;
    assert_ok(gpurun_buffer_create(context, 40, &data));
    assert_ok(gpurun_buffer_create(context, GPURUN_CARRY_BYTES, &link));
#define REFUSES(cause, ...)                                                                        \
    assert_fails(GPURUN_INVALID, cause,                                                            \
                 gpurun_reduce(context, &(gpurun_reduce_args){.output = link, __VA_ARGS__}))
    REFUSES("type is missing", .input = data, .count = 1);
    REFUSES("input buffer is missing", .count = 1, .type = GPURUN_F32);
    REFUSES("holds 10 elements", .input = data, .count = 11, .type = GPURUN_F32);
    REFUSES("too few", .input = data, .count = 2, .input_offset = SIZE_MAX, .type = GPURUN_F32);
    REFUSES("output buffer", .input = data, .count = 1, .output_offset = 2, .type = GPURUN_I32);
    REFUSES("empty array has no max", .type = GPURUN_F32, .op = GPURUN_MAX);
    REFUSES("operation is unknown", .type = GPURUN_F32, .op = GPURUN_ARGMAX + 1);
    REFUSES("cannot be given as f16", .type = GPURUN_F32, .out_type = GPURUN_F16);
    REFUSES("carry.in", .type = GPURUN_F32, .carry = {.position = 1});
    REFUSES("two buffers", .type = GPURUN_F32, .carry = {1, data, data});
    assert_fails(GPURUN_INVALID, "arguments", gpurun_reduce(context, NULL));
    clReleaseMemObject(data);
    clReleaseMemObject(link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_every_type),
        cmocka_unit_test(sums_into_another_type),
        cmocka_unit_test(finds_the_extremes_of_every_type),
        cmocka_unit_test(gives_indices_past_32_bits),
        cmocka_unit_test(names_result_types_as_numpy_does),
        cmocka_unit_test(refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
