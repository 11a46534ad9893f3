// The radix sort against qsort, and what gpurun_sort refuses.
#include "shapes.h"
#include "sorting.h"

#include <stdio.h>

enum { COUNT = 50021 }; // a few tiles, and odd, so that there is a middle key

// Keys that are alike but for the bytes in `varying`, so that the other passes are skipped.
static void check_varying_bytes(sorter how, unsigned varying)
{
    uint64_t mask = 0, seed = varying;
    for (int byte = 0; byte < 8; byte++)
        mask |= varying >> byte & 1 ? (uint64_t)(byte == 2 ? 0x10 : 0xff) << 8 * byte : 0;
    sample keys = sample_zeros(how.kind.type, COUNT);
    for (size_t i = 0; i < keys.count; i++)
        sample_set_bits(keys, i, 0x3a5a5a5a3a5a3a5a ^ (random_next(&seed) & mask));
    for (placement where = APART; where < PLACEMENTS; where++)
        if (where == APART || where == 1 + varying % 3)
            check_sort(how, keys, where);
    sample_free(&keys);
}

// A pass may be skipped only if no key at all needs it.
static void check_one_odd_key(sorter how)
{
    sample keys = sample_zeros(how.kind.type, COUNT);
    for (size_t at = 0; at < keys.count; at += keys.count / 2) {
        sample_set(keys, at, 1);
        check_sort(how, keys, at ? BOTH_IN_PLACE : APART);
        sample_set(keys, at, 0);
    }
    sample_free(&keys);
}

static void check_variant(sorter how)
{
    static const unsigned patterns[] = {0x00, 0x01, 0x02, 0x04, 0x09, 0x0e, 0x80, 0x7f};
    check_kinds_of_keys(how, COUNT);
    check_one_odd_key(how);
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        check_varying_bytes(how, patterns[i]);
}

// The shapes are those of shapes.c: 0 has the CPU schedule, and 4 no progress.
static const struct {
    size_t shape, offset;
    gpurun_sort_args kind;
} variants[] = {
    {0, 0, {.type = GPURUN_U32, .value_size = 4, .indices = true}},
    {1, 0, {.type = GPURUN_F32, .value_size = 4, .descending = true}},
    {4, 1, {.type = GPURUN_I32, .value_size = 8, .indices = true}},
    {0, 1, {.type = GPURUN_F64, .value_size = 8}},
    {5, 128, {.type = GPURUN_I64, .descending = true}},
    {0, 128, {.type = GPURUN_U64, .value_size = 4, .descending = true}},
    {0, 1, {.type = GPURUN_F16}},
    {0, 1, {.type = GPURUN_I8}},
    {0, 0, {.type = GPURUN_BF16, .descending = true}},
    {0, 0, {.type = GPURUN_U16, .value_size = 4, .descending = true}},
    {0, 0, {.type = GPURUN_U8, .value_size = 8, .indices = true, .descending = true}},
    {0, 0, {.type = GPURUN_BOOL, .value_size = 4}},
};
enum { LARGE_VARIANTS = 3 }; // the first few: one for each way to find a key's place

TEST(sorts_every_type)
{
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        FOR_SHAPE (context, variants[i].shape)
            check_variant((sorter){context, variants[i].kind, variants[i].offset});
}

// The GPU schedule has a kernel for each of several tile sizes, so only one variant meets them all.
TEST(sorts_awkward_sizes)
{
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        FOR_SHAPE (context, variants[i].shape)
            if (variants[i].shape <= 1 || tests_everything())
                check_awkward_sizes((sorter){context, variants[i].kind, variants[i].offset});
}

TEST(sorts_a_million_keys)
{
    for (size_t i = 0; i < LARGE_VARIANTS; i++)
        FOR_SHAPE (context, variants[i].shape)
            check_many_keys((sorter){context, variants[i].kind, variants[i].offset});
}

TEST(stays_within_its_scratch_memory)
{
    for (size_t i = 0; i < 2; i++)
        FOR_SHAPE (context, variants[i].shape)
            check_scratch_bound((sorter){context, variants[i].kind, 0}, 3000017);
}

// Small groups count narrower digits, so there are twice the passes. A tile has 32 keys.
TEST(sorts_in_small_groups)
{
    gpurun_context *context = open_context(.lanes = 16, .tuning = "radix.group=32,radix.bytes=12");
    sorter how = {context, {.type = GPURUN_F64, .value_size = 4, .indices = true}, 0};
    for (size_t count = 1; count <= 97; count++) {
        sample keys = sample_random(how.kind.type, count, VALUES_NAN, count);
        check_sort(how, keys, count % PLACEMENTS);
        sample_free(&keys);
    }
    check_variant(how);
    assert_ok(gpurun_context_check_tuning(context));
    gpurun_context_close(context);
}

TEST(refuses_a_sort_that_is_too_large)
{
    gpurun_context *context = open_context(.memory_limit = 64 << 20);
    gpurun_sort_args args = {.type = GPURUN_U32};
    size_t capacity = gpurun_sort_capacity(context, &args);
    assert_in_range(capacity * sizeof(uint32_t), 16 << 20, (64 << 20) / 3);

    char fitting[48];
    snprintf(fitting, sizeof fitting, "at most %zu do", capacity);
    args.count = capacity + 1;
    assert_fails(GPURUN_OUT_OF_MEMORY, fitting, gpurun_sort(context, &args));
    args.count = capacity; // gets as far as the next objection
    assert_fails(GPURUN_INVALID, "keys buffer is missing", gpurun_sort(context, &args));
    gpurun_context_close(context);
}

TEST(has_more_room_for_each_array_that_is_not_copied)
{
    gpurun_context *context = open_context(.memory_limit = 64 << 20);
    cl_mem a, b;
    assert_ok(gpurun_buffer_create(context, 4, &a));
    assert_ok(gpurun_buffer_create(context, 4, &b));
#define CAPACITY(...)                                                                              \
    gpurun_sort_capacity(context,                                                                  \
                         &(gpurun_sort_args){.type = GPURUN_U32, .value_size = 4, __VA_ARGS__})
    size_t apart = CAPACITY(.keys = a), one = CAPACITY(.keys = a, .sorted_keys = a);
    assert_true(apart < one);
    assert_true(one < CAPACITY(.keys = a, .sorted_keys = a, .values = b, .sorted_values = b));
    assert_int_equal(CAPACITY(.values = b, .sorted_values = b), one);
    assert_int_equal(CAPACITY(.indices = true), one);
    assert_int_equal(CAPACITY(.keys = a, .sorted_keys = a, .sorted_keys_offset = 1 << 20), apart);
    assert_int_equal(gpurun_sort_capacity(context, &(gpurun_sort_args){0}), 0);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
    gpurun_context_close(context);
}

#define REFUSES(cause, ...)                                                                        \
    assert_fails(GPURUN_INVALID, cause,                                                            \
                 gpurun_sort(default_context(), &(gpurun_sort_args){__VA_ARGS__}))

TEST(refuses_what_makes_no_sense)
{
    REFUSES("type is missing", .count = 1);
    REFUSES("no sorting method", .type = GPURUN_U32, .method = GPURUN_SORT_MERGE + 1);
    REFUSES("only the merge sort", .type = GPURUN_U32, .less = "a < b");
    REFUSES("only the merge sort", .record_size = 4);
    REFUSES("4 or 8 bytes, not 2", .type = GPURUN_U32, .value_size = 2);
    REFUSES("4 or 8 bytes, not 0", .type = GPURUN_U32, .indices = true);
    REFUSES("need 8 bytes", .type = GPURUN_U8, .indices = true, .value_size = 4,
            .count = (size_t)5 << 30);
    assert_fails(GPURUN_INVALID, "arguments", gpurun_sort(default_context(), NULL));
}

TEST(refuses_wrong_buffers)
{
    cl_mem a, b;
    assert_ok(gpurun_buffer_create(default_context(), 40, &a));
    assert_ok(gpurun_buffer_create(default_context(), 40, &b));
#define REFUSES_FIVE(cause, ...)                                                                   \
    REFUSES(cause, .type = GPURUN_U32, .count = 5, .keys = a, __VA_ARGS__)
    REFUSES_FIVE("sorted keys buffer is missing", .sorted_keys = NULL);
    REFUSES_FIVE("too few", .sorted_keys = b, .keys_offset = 6);
    REFUSES_FIVE("past any buffer", .sorted_keys = b, .sorted_keys_offset = SIZE_MAX / 4 + 1);
    REFUSES_FIVE("partly overlaps", .sorted_keys = a, .sorted_keys_offset = 4);
    REFUSES_FIVE("not 0", .sorted_keys = a, .values = b, .sorted_values = b);
#define REFUSES_PAIRS(cause, ...)                                                                  \
    REFUSES_FIVE(cause, .sorted_keys = a, .value_size = 4, __VA_ARGS__)
    REFUSES_PAIRS("the values buffer is missing", .sorted_values = b);
    REFUSES_PAIRS("sorted values buffer is missing", .values = b);
    REFUSES_PAIRS("not both", .values = b, .sorted_values = b, .indices = true);
    REFUSES_PAIRS("partly overlaps", .values = b, .sorted_values = b, .values_offset = 1);
    REFUSES_PAIRS("overlap", .values = b, .sorted_values = a, .sorted_values_offset = 4);
    REFUSES_PAIRS("overlap", .values = a, .sorted_values = b);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_every_type),
        cmocka_unit_test(sorts_awkward_sizes),
        cmocka_unit_test(sorts_a_million_keys),
        cmocka_unit_test(stays_within_its_scratch_memory),
        cmocka_unit_test(sorts_in_small_groups),
        cmocka_unit_test(refuses_a_sort_that_is_too_large),
        cmocka_unit_test(has_more_room_for_each_array_that_is_not_copied),
        cmocka_unit_test(refuses_what_makes_no_sense),
        cmocka_unit_test(refuses_wrong_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
