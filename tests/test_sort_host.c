// The CLI's side of a sort, called directly: its check, its CPU baseline and its generated keys.
#include "shapes.h"
#include "sorting.h"

#include "workloads/distribution.h"
#include "workloads/sort_baseline.h"
#include "workloads/sort_check.h"

#include <math.h>

#define ARRAY(kind, scalar, ...)                                                                   \
    ((sample){kind, COUNT_OF(((scalar[]){__VA_ARGS__})), (scalar[]){__VA_ARGS__}})
#define FLOATS(...) ARRAY(GPURUN_F32, float, __VA_ARGS__)
#define WORDS(...) ARRAY(GPURUN_U32, uint32_t, __VA_ARGS__)
#define INDICES(...) ARRAY(GPURUN_I64, int64_t, __VA_ARGS__)

static host_array on_host(sample array)
{
    return (host_array){array.type, {1, {array.count}}, array.count, .data = array.data};
}

// A sort's input, and the output that is claimed for it.
typedef struct {
    gpurun_sort_args sort;
    sample keys, values, outputs[JOB_ARRAYS];
} claim;

// The outputs reach the check in pieces of `piece` elements.
static job judge(claim made, size_t piece)
{
    host_array inputs[JOB_ARRAYS] = {on_host(made.keys), on_host(made.values)};
    job work = {.context = default_context(), .inputs = inputs, .count = made.keys.count};
    sort_check check = {.sort = made.sort};
    check.sort.type = made.keys.type;
    expect(sort_check_prepare(&work, &check), "%s", failure_message());
    for (unsigned i = 0; i < JOB_ARRAYS; i++) {
        sample output = made.outputs[i];
        work.outputs[i].type = output.type;
        for (size_t first = 0; first < output.count; first += piece)
            sort_check_piece(&work, &check, i, sample_at(output, first), first,
                             output.count - first < piece ? output.count - first : piece);
    }
    sort_check_release(&check);
    work.inputs = NULL;
    return work;
}

// An empty `cause` means that the claim must pass. Cuts between the pieces must hide nothing.
static void assert_verdict(claim made, const char *cause)
{
    note_case("expecting \"%s\"", cause);
    for (size_t piece = made.keys.count; piece > 0; piece = piece == 1 || piece > 99 ? 0 : 1) {
        job work = judge(made, piece);
        assert_contains(work.mismatch, cause);
        expect(*cause || !work.mismatch[0], "a right result failed: %s", work.mismatch);
    }
}

#define VERDICT(cause, ...) assert_verdict((claim){sort, keys, values, {__VA_ARGS__}}, cause)

TEST(the_check_catches_wrong_keys)
{
    gpurun_sort_args sort = {0};
    sample keys = FLOATS(2, NAN, -0.0F, -1, 0, 2, -NAN), values = {0};
    VERDICT("", FLOATS(-1, -0.0F, 0, 2, 2, NAN, -NAN));
    VERDICT("", FLOATS(-1, 0, -0.0F, 2, 2, -NAN, NAN));
    VERDICT("key 1 belongs before", FLOATS(0, -1, -0.0F, 2, 2, NAN, -NAN));
    VERDICT("key 1 belongs before", FLOATS(-NAN, -1, -0.0F, 0, 2, 2, NAN));
    VERDICT("key 6 belongs before", FLOATS(-1, -0.0F, 0, 2, NAN, -NAN, 2));
    VERDICT("not the input's keys", FLOATS(-1, -1, -0.0F, 0, 2, NAN, -NAN));
    VERDICT("not the input's keys", FLOATS(-1, 0, 0, 2, 2, NAN, -NAN));
    VERDICT("not the input's keys", FLOATS(-1, -0.0F, 0, 2, 2, NAN, NAN));
    sort.descending = true;
    VERDICT("", FLOATS(2, 2, -0.0F, 0, -1, NAN, -NAN));
    VERDICT("belongs before", FLOATS(NAN, -NAN, 2, 2, -0.0F, 0, -1));
}

TEST(the_check_catches_wrong_indices)
{
    gpurun_sort_args sort = {.indices = true, .value_size = 8};
    sample keys = WORDS(5, 3, 5, 9), values = {0};
    VERDICT("", INDICES(1, 0, 2, 3));
    VERDICT("equal keys at 1 have changed places", INDICES(1, 2, 0, 3));
    VERDICT("changed places", INDICES(1, 0, 0, 3));
    VERDICT("key 3 belongs before", INDICES(1, 0, 3, 2));
    VERDICT("not each position once", INDICES(1, 0, 2 + (1LL << 32), 3));
}

TEST(the_check_catches_values_that_went_astray)
{
    gpurun_sort_args sort = {.value_size = 4};
    sample keys = WORDS(5, 3, 5, 9), values = WORDS(10, 11, 12, 13);
    VERDICT("", WORDS(3, 5, 5, 9), WORDS(11, 10, 12, 13));
    VERDICT("value 0 is not", WORDS(3, 5, 5, 9), WORDS(13, 10, 12, 11));
    VERDICT("value 1 is not", WORDS(3, 5, 5, 9), WORDS(11, 12, 10, 13)); // only unstable
    VERDICT("key 3 is not", WORDS(3, 5, 5, 5), WORDS(11, 10, 12, 13));
}

// The check works in blocks of 255 pairs, and in stretches of 2^20.
TEST(the_check_sees_across_its_own_seams)
{
    static const size_t seams[] = {254, 255, 256, 1 << 20, (1 << 20) + 4};
    gpurun_sort_args sort = {0};
    sample keys = sample_zeros(GPURUN_I32, (1 << 20) + 5), values = {0};
    for (size_t i = 0; i < keys.count; i++)
        sample_set(keys, i, (long double)i - 1000);
    VERDICT("", keys);
    for (size_t i = 0; i < COUNT_OF(seams); i++) {
        long double key = sample_get(keys, seams[i]);
        sample_set(keys, seams[i], key - 2);
        VERDICT("belongs before", keys);
        sample_set(keys, seams[i], key);
    }
    sample_free(&keys);
}

typedef enum { NO_VALUES, SHORT_VALUES, LONG_VALUES, POSITIONS, PAYLOADS } payload;

static void check_baseline(sample keys, bool descending, payload with)
{
    note_case("%s, descending %d, payload %d", gpurun_type_name(keys.type), descending, with);
    size_t size = with == SHORT_VALUES ? 4 : 8;
    sample values = numbered_values(size, keys.count), order = stable_order(keys, descending);
    sample got[] = {sample_zeros(keys.type, keys.count), sample_zeros(values.type, keys.count)};
    sample expected[] = {rearranged(keys, gpurun_type_size(keys.type), order),
                         rearranged(values, size, order)};
    host_array inputs[] = {on_host(keys), on_host(values)};
    assert_true(sort_on_cpu(&inputs[0], with == NO_VALUES || with == POSITIONS ? NULL : &inputs[1],
                            descending, got[0].data, with == NO_VALUES ? NULL : got[1].data));
    assert_same_bits(got[0], expected[0], "keys");
    if (with != NO_VALUES)
        assert_same_bits(got[1], with == POSITIONS ? order : expected[1], "values");
    for (int i = 0; i < 2; i++) {
        sample_free(&got[i]);
        sample_free(&expected[i]);
    }
    sample_free(&values);
    sample_free(&order);
}

TEST(the_baseline_sorts_stably)
{
    FOR_EACH_TYPE (type) {
        for (payload with = NO_VALUES; with < PAYLOADS; with++) {
            sample keys = sample_random(type, 3001, VALUES_NAN, with);
            check_baseline(keys, false, with);
            check_baseline(keys, true, with);
            sample_free(&keys);
        }
    }
}

typedef struct {
    size_t rises, falls, distinct, ones;
} statistics;

static statistics measure(gpurun_type type, distribution kind)
{
    note_case("%s in distribution %d", gpurun_type_name(type), kind);
    sample keys = distributed_keys(type, 10000, kind), order = stable_order(keys, false);
    sample sorted = rearranged(keys, gpurun_type_size(type), order);
    statistics found = {.distinct = 1};
    for (size_t i = 1; i < keys.count; i++) {
        found.rises += sample_get(keys, i) > sample_get(keys, i - 1);
        found.falls += sample_get(keys, i) < sample_get(keys, i - 1);
        found.distinct += sample_get(sorted, i) != sample_get(sorted, i - 1);
        found.ones += sample_get(keys, i) == 1;
    }
    sample_free(&keys);
    sample_free(&order);
    sample_free(&sorted);
    return found;
}

TEST(distributions_are_what_their_names_say)
{
    static const gpurun_type types[] = {GPURUN_U32, GPURUN_I64, GPURUN_F32};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        gpurun_type type = types[i];
        assert_in_range(measure(type, UNIFORM).falls, 4800, 5200);
        assert_int_equal(measure(type, EQUAL).distinct, 1);
        assert_int_equal(measure(type, FEW).distinct, 16);
        assert_int_equal(measure(type, SORTED).rises, 9999);
        assert_int_equal(measure(type, REVERSED).falls, 9999);
        assert_in_range(measure(type, NEARLY_SORTED).falls, 60, 140);
        assert_in_range(measure(type, ZIPF).ones, 600, 1100);
        assert_int_equal(measure(type, ONE_HOT).distinct, 8 * gpurun_type_size(type));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_check_catches_wrong_keys),
        cmocka_unit_test(the_check_catches_wrong_indices),
        cmocka_unit_test(the_check_catches_values_that_went_astray),
        cmocka_unit_test(the_check_sees_across_its_own_seams),
        cmocka_unit_test(the_baseline_sorts_stably),
        cmocka_unit_test(distributions_are_what_their_names_say),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
