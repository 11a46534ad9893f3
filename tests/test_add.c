// gpurun_add against a plain loop.
#include "samples.h"
#include "shapes.h"

typedef struct {
    size_t a, b, output; // offsets
    bool in_place;
} placement;

// A double has over twice the digits of any narrower float, so rounding twice is harmless.
static sample add_on_host(sample a, sample b)
{
    sample sum = sample_zeros(a.type, a.count);
    for (size_t i = 0; i < a.count; i++) {
        uint64_t x = sample_get_bits(a, i), y = sample_get_bits(b, i);
        if (gpurun_type_is_float(a.type))
            sample_set(sum, i, (double)sample_get(a, i) + (double)sample_get(b, i));
        else
            sample_set_bits(sum, i, a.type == GPURUN_BOOL ? x | y : x + y);
    }
    return sum;
}

static void check_add(gpurun_context *context, gpurun_type type, size_t count, placement at)
{
    note_case("%zu %s at offsets %zu, %zu, %zu%s; %s", count, gpurun_type_name(type), at.a, at.b,
              at.output, at.in_place ? " in place" : "", shape_name(context));
    sample a = sample_random(type, count, VALUES_NAN, count);
    sample b = sample_random(type, count, VALUES_EXTREME, ~count);
    device_sample x = device_copy(context, a, at.a), y = device_copy(context, b, at.b);
    device_sample output = at.in_place ? x : device_blank(context, type, count, at.output);
    gpurun_add_args args = {
        .a = x.buffer,
        .a_offset = x.offset,
        .b = y.buffer,
        .b_offset = y.offset,
        .output = output.buffer,
        .output_offset = output.offset,
        .count = count,
        .type = type,
    };
    assert_ok(gpurun_add(context, &args));
    sample got = device_collect(&output), expected = add_on_host(a, b);
    assert_samples_equal(got, expected);

    if (!at.in_place)
        device_free(&x);
    device_free(&y);
    sample *arrays[] = {&a, &b, &got, &expected};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        sample_free(arrays[i]);
}

TEST(adds_every_type)
{
    FOR_EACH_TYPE (type)
        FOR_SHAPE (context, type)
            for (size_t i = 0; i < awkward_size_count && can_compute(type); i++)
                check_add(context, type, awkward_sizes[i], (placement){64, 0, 128, i % 2});
}

TEST(adds_at_any_offset)
{
    static const gpurun_type types[] = {GPURUN_U8, GPURUN_F16, GPURUN_F32, GPURUN_I64};
    static const placement places[] = {{.a = 1}, {.b = 3}, {.output = 5}, {7, 1, .in_place = true}};
    for (size_t pick = 0; pick < COUNT_OF(types); pick++)
        FOR_SHAPE (context, pick)
            for (size_t i = 0; i < awkward_size_count; i++)
                check_add(context, types[pick], awkward_sizes[i], places[i % COUNT_OF(places)]);
}

// A CPU stores this much past its cache, with other instructions.
TEST(adds_arrays_larger_than_the_cache)
{
    check_add(default_context(), GPURUN_U64, 2200003, (placement){0});
}

TEST(refuses_wrong_arguments)
{
    gpurun_context *context = default_context();
    cl_mem data;
    assert_ok(gpurun_buffer_create(context, 40, &data));
#define REFUSES(cause, ...)                                                                        \
    assert_fails(GPURUN_INVALID, cause,                                                            \
                 gpurun_add(context, &(gpurun_add_args){.a = data, .output = data, __VA_ARGS__}))
    REFUSES("type is missing", .b = data, .count = 1);
    REFUSES("input b buffer is missing", .count = 1, .type = GPURUN_I32);
    REFUSES("too few for 10 at offset 1", .b = data, .b_offset = 1, .count = 10,
            .type = GPURUN_I32);
    REFUSES("partly overlaps", .b = data, .b_offset = 1, .count = 5, .type = GPURUN_I32);
    assert_fails(GPURUN_INVALID, "arguments", gpurun_add(context, NULL));
    clReleaseMemObject(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adds_every_type),
        cmocka_unit_test(adds_at_any_offset),
        cmocka_unit_test(adds_arrays_larger_than_the_cache),
        cmocka_unit_test(refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
