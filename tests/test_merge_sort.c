// The merge sort against qsort: in NumPy's order, in the user's, and in one that is no order.
#include "shapes.h"
#include "sorting.h"

#include <math.h>

#define MERGE(...) ((gpurun_sort_args){.method = GPURUN_SORT_MERGE, __VA_ARGS__})

// A tile has 48 keys of up to 4 bytes, or 16 larger entries, so short arrays take many passes.
static gpurun_context *small_tiles;

static int open_small_tiles(void **state)
{
    (void)state;
    small_tiles = open_context(.lanes = 8, .tuning = "merge.group=16,merge.bytes=12");
    return 0;
}

static int open_small_cpu_tiles(void **state)
{
    (void)state;
    small_tiles = open_context(.schedule = GPURUN_SCHEDULE_CPU, .tuning = "merge.bytes=192");
    return 0;
}

static int close_all(void **state)
{
    gpurun_context_close(small_tiles);
    return close_contexts(state);
}

static void check_usual_keys(sorter how)
{
    check_awkward_sizes(how);
    check_kinds_of_keys(how, 30011);
}

// The radix sort shares the code that ranks a key, and its tests have the remaining types.
TEST(sorts_every_width_and_kind_of_key)
{
    const gpurun_sort_args kinds[] = {
        MERGE(.type = GPURUN_F64, .descending = true),
        MERGE(.type = GPURUN_I64, .value_size = 4, .indices = true),
        MERGE(.type = GPURUN_F16, .value_size = 8, .indices = true, .descending = true),
        MERGE(.type = GPURUN_I8, .value_size = 4, .descending = true),
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        FOR_SHAPE (context, i)
            check_usual_keys((sorter){context, kinds[i], i % 2});
}

TEST(sorts_a_million_keys_within_its_scratch_memory)
{
    FOR_SHAPE (context, 1) {
        sorter how = {context, MERGE(.type = GPURUN_U32, .value_size = 8), 0};
        check_many_keys(how);
        check_scratch_bound(how, 2000003);
    }
}

// The last merge of a pass has one to four runs, of which the last is whole or has a single key.
TEST(sorts_either_side_of_every_run_length)
{
    sorter how = {small_tiles, MERGE(.type = GPURUN_F32), 1};
    for (size_t run = 48; run < 4000; run *= 4) {
        for (size_t i = 0; i < 12; i++) {
            size_t count = (1 + i / 3) * run + i % 3 - 1;
            sample keys = sample_random(GPURUN_F32, count, i % 2 ? VALUES_NAN : VALUES_ORDINARY, i);
            check_sort(how, keys, i / 2 % 2 ? KEYS_IN_PLACE : APART);
            sample_free(&keys);
        }
    }
    check_usual_keys(how);
    assert_ok(gpurun_context_check_tuning(small_tiles));
}

static const size_t sizes[] = {0, 1, 2, 15, 17, 65, 1025, 7681, 70001};

// Keys of opposite signs are tied, and yet differ.
TEST(follows_the_users_comparison)
{
    const sorter sorters[] = {
        {default_context(), MERGE(.type = GPURUN_F16, .less = "fabs(a) < fabs(b) // by size"), 0},
        {small_tiles,
         MERGE(.type = GPURUN_I16, .value_size = 4, .descending = true, .less = "size(a) < size(b)",
               .declarations = "int size(int x) { return abs(x); }"),
         1},
    };
    for (size_t which = 0; which < COUNT_OF(sorters); which++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            sample keys = sample_random(sorters[which].kind.type, sizes[i], VALUES_NAN, i);
            sample ranks = sample_zeros(GPURUN_F64, keys.count);
            for (size_t at = 0; at < keys.count; at++)
                sample_set(ranks, at, fabsl(sample_get(keys, at)));
            check_sort_by(sorters[which], keys, ranks, i % PLACEMENTS);
            sample_free(&ranks);
            sample_free(&keys);
        }
    }
}

// Each record is ordered by its last byte.
static void check_records(sorter how)
{
    size_t size = how.kind.record_size;
    how.kind.less = "a.last < b.last";
    for (size_t i = 0; i < COUNT_OF(sizes) && sizes[i] * size < 4000000; i++) {
        sample records = random_bits(GPURUN_U8, sizes[i] * size, i);
        sample ranks = sample_zeros(GPURUN_U8, sizes[i]);
        for (size_t at = 0; at < ranks.count; at++)
            sample_set_bits(ranks, at, sample_get_bits(records, (at + 1) * size - 1));
        check_sort_by(how, records, ranks, i % PLACEMENTS);
        sample_free(&ranks);
        sample_free(&records);
    }
}

#define RECORD(fields) .declarations = "typedef struct { " fields " uchar last; } record;"

TEST(sorts_records_of_odd_sizes)
{
    const gpurun_sort_args kinds[] = {
        MERGE(.record_size = 3, RECORD("uchar rest[2];")),
        MERGE(.record_size = 12, RECORD("float x, y; uchar rest[3];"), .value_size = 8),
        MERGE(.record_size = 256, RECORD("uint words[63]; uchar rest[3];"), .value_size = 4,
              .indices = true, .descending = true),
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        FOR_SHAPE (context, i)
            check_records((sorter){context, kinds[i], 1});
}

// The keys' top two bits choose the flaw, so that one kernel has them all.
static const char flawed_order[] =
    "bool flawed(uint a, uint b) {\n"
    "    uint hash = (a * 0x9e3779b9 ^ b) * 0x85ebca6b >> 16;\n"
    "    switch (a >> 30) {\n"
    "    case 0: return true;\n"
    "    case 1: return hash % 2;\n"
    "    case 2: return a % 16 <= b % 16;\n"
    "    default: return (a < b) != (hash % 1000 == 0);\n" // most tiles and cuts are sound
    "    }\n"
    "}";

static void check_flawed_orders(sorter how)
{
    how.kind.less = "flawed(a, b)";
    how.kind.declarations = flawed_order;
    for (uint64_t flaw = 0; flaw < 4; flaw++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            sample keys = random_bits(GPURUN_U32, sizes[i], i);
            for (size_t at = 0; at < keys.count; at++)
                sample_set_bits(keys, at, flaw << 30 | sample_get_bits(keys, at) >> 2);
            check_permutes(how, keys, (i + flaw) % PLACEMENTS);
            sample_free(&keys);
        }
    }
}

TEST(an_inconsistent_comparison_gives_a_permutation)
{
    check_flawed_orders((sorter){small_tiles, MERGE(.type = GPURUN_U32), 1});
    FOR_SHAPE (context, 1)
        check_flawed_orders((sorter){context, MERGE(.type = GPURUN_U32, .value_size = 4), 0});
}

static gpurun_status sort_two(gpurun_sort_args args)
{
    assert_ok(gpurun_buffer_create(small_tiles, 1024, &args.keys));
    args.sorted_keys = args.keys;
    args.count = 2;
    gpurun_status status = gpurun_sort(small_tiles, &args);
    clReleaseMemObject(args.keys);
    return status;
}

TEST(points_at_the_mistake_in_the_users_text)
{
    assert_fails(GPURUN_BUILD_FAILED,
                 "less:1:", sort_two(MERGE(.type = GPURUN_U32, .less = "a < typo")));
    assert_contains(gpurun_last_error(), "typo");
    assert_fails(GPURUN_BUILD_FAILED, "declarations:2:",
                 sort_two(MERGE(.type = GPURUN_U32, .less = "a < b", .declarations = "\ntypo x;")));
    assert_fails(
        GPURUN_BUILD_FAILED, "record_size",
        sort_two(MERGE(.record_size = 5, RECORD("int first;"), .less = "a.last < b.last")));
}

TEST(refuses_incomplete_records)
{
    assert_fails(GPURUN_INVALID, "records need", sort_two(MERGE(.record_size = 1, RECORD(""))));
    assert_fails(GPURUN_INVALID, "records need", sort_two(MERGE(.record_size = 1, .less = "1")));
    assert_fails(GPURUN_INVALID, "no element type",
                 sort_two(MERGE(.record_size = 1, RECORD(""), .less = "1", .type = GPURUN_U8)));
    assert_fails(GPURUN_INVALID, "at most 256",
                 sort_two(MERGE(.record_size = 257, RECORD(""), .less = "1")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_every_width_and_kind_of_key),
        cmocka_unit_test(sorts_a_million_keys_within_its_scratch_memory),
        cmocka_unit_test(sorts_either_side_of_every_run_length),
        cmocka_unit_test(follows_the_users_comparison),
        cmocka_unit_test(sorts_records_of_odd_sizes),
        cmocka_unit_test(an_inconsistent_comparison_gives_a_permutation),
        cmocka_unit_test(points_at_the_mistake_in_the_users_text),
        cmocka_unit_test(refuses_incomplete_records),
    };
    const struct CMUnitTest on_cpu_tiles[] = {
        cmocka_unit_test(sorts_either_side_of_every_run_length),
        cmocka_unit_test(an_inconsistent_comparison_gives_a_permutation),
    };
    return cmocka_run_group_tests(tests, open_small_tiles, close_all) +
           cmocka_run_group_tests(on_cpu_tiles, open_small_cpu_tiles, close_all);
}
