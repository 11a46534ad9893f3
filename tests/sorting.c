#include "sorting.h"

#include "shapes.h"

#include "runtime/context.h"
#include "workloads/distribution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t bytes_in(sample array)
{
    return array.count * gpurun_type_size(array.type);
}

static int compare_positions(const void *left, const void *right, void *ranks)
{
    int64_t i = *(const int64_t *)left, j = *(const int64_t *)right;
    long double a = ((long double *)ranks)[i], b = ((long double *)ranks)[j];
    if (a < b || a > b)
        return a < b ? -1 : 1;
    if (!isnan(a) != !isnan(b))
        return isnan(a) ? 1 : -1;
    return (i > j) - (i < j);
}

sample stable_order(sample ranks, bool descending)
{
    sample order = sample_zeros(GPURUN_I64, ranks.count);
    long double *numbers = allocate(ranks.count * sizeof *numbers);
    for (size_t i = 0; i < ranks.count; i++) {
        numbers[i] = descending ? -sample_get(ranks, i) : sample_get(ranks, i);
        sample_set_bits(order, i, i);
    }
    qsort_r(order.data, order.count, sizeof(int64_t), compare_positions, numbers);
    free(numbers);
    return order;
}

sample rearranged(sample items, size_t size, sample order)
{
    sample moved = sample_zeros(items.type, items.count);
    for (size_t i = 0; i < order.count; i++)
        memcpy((char *)moved.data + i * size, (char *)items.data + sample_get_bits(order, i) * size,
               size);
    return moved;
}

static gpurun_type value_type(size_t size)
{
    return size == 8 ? GPURUN_U64 : GPURUN_U32;
}

sample numbered_values(size_t size, size_t count)
{
    sample values = sample_zeros(value_type(size), count);
    for (size_t i = 0; i < count; i++)
        sample_set_bits(values, i, ~(i * 0x100000001));
    return values;
}

sample random_bits(gpurun_type type, size_t count, uint64_t seed)
{
    sample keys = sample_zeros(type, count);
    for (size_t i = 0; i < count; i++)
        sample_set_bits(keys, i, random_next(&seed));
    return keys;
}

sample distributed_keys(gpurun_type type, size_t count, int kind)
{
    sample keys = sample_zeros(type, count);
    host_array array = {.type = type, .count = count, .data = keys.data, .mapping = keys.data};
    fill_distribution(&array, kind, count);
    return keys;
}

void assert_same_bits(sample got, sample expected, const char *what)
{
    expect(bytes_in(got) == bytes_in(expected), "the %s have another size", what);
    const char *a = got.data, *b = expected.data;
    for (size_t i = 0, end = bytes_in(got); i < end; i++)
        expect(a[i] == b[i], "the %s differ at element %zu", what, i / gpurun_type_size(got.type));
}

static size_t key_size(sorter how)
{
    return how.kind.record_size ? how.kind.record_size : gpurun_type_size(how.kind.type);
}

static size_t key_count(sorter how, sample keys)
{
    return bytes_in(keys) / key_size(how);
}

// What the sort's values are before it moves them. Empty for keys alone.
static sample values_for(sorter how, size_t count)
{
    sample values = numbered_values(how.kind.value_size, how.kind.value_size ? count : 0);
    for (size_t i = 0; how.kind.indices && i < count; i++)
        sample_set_bits(values, i, i);
    return values;
}

// An input on the device and the place for its output, which may be the same.
typedef struct {
    sample original;
    device_sample in, out;
} route;

static route route_open(sorter how, sample input, size_t from, size_t to, bool in_place)
{
    device_sample in = device_copy(how.context, input, from);
    return (route){input, in,
                   in_place ? in : device_blank(how.context, input.type, input.count, to)};
}

static sample route_close(route *array)
{
    if (array->in.buffer != array->out.buffer) {
        sample after = device_collect(&array->in);
        assert_same_bits(after, array->original, "inputs before and after");
        sample_free(&after);
    }
    return device_collect(&array->out);
}

typedef struct {
    sample keys, values;
} pairs;

static void pairs_free(pairs *both)
{
    sample_free(&both->keys);
    sample_free(&both->values);
}

static pairs sort_on_device(sorter how, pairs input, placement where)
{
    gpurun_sort_args args = how.kind;
    args.count = key_count(how, input.keys);
    note_case("%zu %s keys of %zu bytes%s, %s of %zu bytes, offset %zu, placement %d, less %s; %s",
              args.count, args.type ? gpurun_type_name(args.type) : "record", key_size(how),
              args.descending ? " descending" : "", args.indices ? "indices" : "values",
              args.value_size, how.offset, where, args.less ? args.less : "unset",
              shape_name(how.context));
    size_t unit = args.record_size ? args.record_size : 1, offset = how.offset;
    route keys =
        route_open(how, input.keys, offset * unit, 3 * offset * unit, where & KEYS_IN_PLACE);
    route values = route_open(how, input.values, 5 * offset, 7 * offset,
                              where & VALUES_IN_PLACE && !args.indices);
    args.keys = keys.in.buffer;
    args.keys_offset = keys.in.offset / unit;
    args.sorted_keys = keys.out.buffer;
    args.sorted_keys_offset = keys.out.offset / unit;
    args.values = args.value_size && !args.indices ? values.in.buffer : NULL;
    args.values_offset = values.in.offset;
    args.sorted_values = args.value_size ? values.out.buffer : NULL;
    args.sorted_values_offset = values.out.offset;
    assert_ok(gpurun_sort(how.context, &args));
    return (pairs){route_close(&keys), route_close(&values)};
}

static int compare_bytes(const void *a, const void *b, void *size)
{
    return memcmp(a, b, *(size_t *)size);
}

// Leaves `got` in another order.
static void check_same_multiset(sorter how, sample got, sample keys)
{
    size_t size = key_size(how);
    sample copy = sample_zeros(keys.type, keys.count);
    memcpy(copy.data, keys.data, bytes_in(keys));
    qsort_r(copy.data, key_count(how, keys), size, compare_bytes, &size);
    qsort_r(got.data, key_count(how, keys), size, compare_bytes, &size);
    assert_same_bits(got, copy, "sets of keys");
    sample_free(&copy);
}

static void check_order_but_for_ties(sorter how, sample got, sample expected)
{
    if (memcmp(got.data, expected.data, bytes_in(got)) == 0)
        return;
    for (size_t i = 0; i < got.count; i++) {
        long double a = sample_get(got, i), b = sample_get(expected, i);
        expect(a == b || (isnan(a) && isnan(b)), "key %zu is %.21Lg, not %.21Lg", i, a, b);
    }
    check_same_multiset(how, got, expected);
}

static void check_follows(sorter how, pairs got, pairs input, sample order)
{
    size_t value_size = how.kind.value_size;
    pairs expected = {.keys = rearranged(input.keys, key_size(how), order)};
    if (value_size || how.kind.method == GPURUN_SORT_MERGE)
        assert_same_bits(got.keys, expected.keys, "sorted keys");
    else
        check_order_but_for_ties(how, got.keys, expected.keys);
    if (value_size) {
        expected.values = rearranged(input.values, value_size, order);
        assert_same_bits(got.values, expected.values, "sorted values");
    }
    pairs_free(&expected);
}

void check_sort_by(sorter how, sample keys, sample ranks, placement where)
{
    pairs input = {keys, values_for(how, ranks.count)}, got = sort_on_device(how, input, where);
    sample order = stable_order(ranks, how.kind.descending);
    check_follows(how, got, input, order);
    sample_free(&order);
    sample_free(&input.values);
    pairs_free(&got);
}

void check_sort(sorter how, sample keys, placement where)
{
    check_sort_by(how, keys, keys, where);
}

// The positions that the values came from, each of which must appear once.
static sample order_of_values(sorter how, sample values)
{
    sample order = sample_zeros(GPURUN_I64, values.count);
    bool *seen = allocate(values.count);
    for (size_t i = 0; i < values.count; i++) {
        uint64_t bits = sample_get_bits(values, i);
        uint32_t from = how.kind.indices ? bits : ~bits;
        expect(from < values.count && !seen[from], "value %zu is made up, or a repeat", i);
        seen[from] = true;
        sample_set_bits(order, i, from);
    }
    free(seen);
    return order;
}

void check_permutes(sorter how, sample keys, placement where)
{
    pairs input = {keys, values_for(how, key_count(how, keys))};
    pairs got = sort_on_device(how, input, where);
    sample order = order_of_values(how, got.values);
    if (how.kind.value_size)
        check_follows(how, got, input, order);
    else
        check_same_multiset(how, got.keys, keys);
    sample_free(&order);
    sample_free(&input.values);
    pairs_free(&got);
}

static void check_and_free(sorter how, sample keys, size_t turn)
{
    check_sort(how, keys, turn % PLACEMENTS);
    sample_free(&keys);
}

void check_awkward_sizes(sorter how)
{
    gpurun_type type = how.kind.type;
    for (size_t i = 0; i < awkward_size_count; i++) {
        value_kind kind = (i + type) % VALUE_KINDS;
        check_and_free(how, sample_random(type, awkward_sizes[i], kind, i), i / 3 + type);
    }
}

void check_kinds_of_keys(sorter how, size_t count)
{
    gpurun_type type = how.kind.type;
    for (distribution kind = UNIFORM; kind <= ONE_HOT; kind++)
        check_and_free(how, distributed_keys(type, count, kind), kind + type);
    check_and_free(how, random_bits(type, count, 1), type);
    check_and_free(how, sample_random(type, count, VALUES_NAN, 1), type + 1);
}

void check_many_keys(sorter how)
{
    check_and_free(how, random_bits(how.kind.type, 1100003, 2), APART);
    check_and_free(how, distributed_keys(how.kind.type, 1 << 20, ZIPF), BOTH_IN_PLACE);
}

void check_scratch_bound(sorter how, size_t count)
{
    gpurun_context_trim(how.context);
    pairs input = {random_bits(how.kind.type, count, 3), values_for(how, count)};
    pairs got = sort_on_device(how, input, BOTH_IN_PLACE);
    size_t data = bytes_in(input.keys) + bytes_in(input.values), scratch = 0;
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        scratch += how.context->scratch[kind].buffer ? how.context->scratch[kind].size : 0;
    assert_in_range(scratch, 1, data + data / 10 + (4 << 20));
    pairs_free(&input);
    pairs_free(&got);
}
