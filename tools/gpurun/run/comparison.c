#include "run/comparison.h"

#include "formats/element.h"
#include "parallel.h"
#include "workloads/widen.h"

#include <math.h>

// Exact for every type, where long double has 64 bits of precision or more.
static long double value_at(const host_array *array, size_t index)
{
    index = array->count == 1 ? 0 : index;
    if (gpurun_type_is_float(array->type))
        return element_load_float(array->type, array_element(array, index));
    uint64_t wide;
    widen_integers(array->type, array->data, index, 1, &wide);
    return gpurun_type_is_signed(array->type) ? (long double)(int64_t)wide : (long double)wide;
}

static long double allowance(tolerance allowed, long double expected)
{
    return allowed.atol + allowed.rtol * fabsl(expected);
}

static bool same_bits(const host_array *a, const host_array *b, size_t first, size_t count)
{
    return memcmp(array_element(a, first), array_element(b, first),
                  count * gpurun_type_size(a->type)) == 0;
}

VECTORISED static size_t count_same(const host_array *a, const host_array *b, size_t first,
                                    size_t count)
{
    size_t same = 0, size = gpurun_type_size(a->type);
#define COUNT(word)                                                                                \
    for (size_t i = first; i < first + count; i++)                                                 \
    same += ((const word *)a->data)[i] == ((const word *)b->data)[i]
    if (size == 8)
        COUNT(uint64_t);
    else if (size == 4)
        COUNT(uint32_t);
    else if (size == 2)
        COUNT(uint16_t);
    else
        COUNT(uint8_t);
#undef COUNT
    return same;
}

void poison_array(const host_array *array, const host_array *expected, tolerance allowed)
{
    gpurun_type type = array->type;
    size_t size = gpurun_type_size(type);
    uint64_t bits = gpurun_type_is_float(type) ? 0x7ffda5a5a5a5a5a5 : 0xa5a5a5a5a5a5a5a5;
    bits >>= 64 - 8 * size;
    gpurun_type raw = size == 8   ? GPURUN_U64
                      : size == 4 ? GPURUN_U32
                      : size == 2 ? GPURUN_U16
                                  : GPURUN_U8;
    if (array->count == 0)
        return;
    narrow_integers(raw, &bits, 1, array->mapping);
    repeat_bytes(array->mapping, size, array_bytes(array));
    if (!expected || gpurun_type_is_float(type))
        return;

    long double poison = value_at(array, 0);
    bits ^= UINT64_C(1) << (8 * size - 1);
    // With no tolerance, only a block that expects the poison itself needs a closer look.
    bool sifts = expected->type == type && expected->count == array->count && allowed.atol == 0 &&
                 allowed.rtol == 0;
    for (size_t first = 0; first < array->count; first += WIDE_BLOCK) {
        size_t length = block_length(first, array->count);
        if (sifts && count_same(array, expected, first, length) == 0)
            continue;
        for (size_t i = first; i < first + length; i++) {
            long double wanted = value_at(expected, i);
            if (fabsl(poison - wanted) <= allowance(allowed, wanted))
                narrow_integers(raw, &bits, 1, (char *)array->mapping + i * size);
        }
    }
}

size_t count_unchanged(const host_array *before, const host_array *after)
{
    return count_same(before, after, 0, after->count);
}

// How far the element is past the tolerance. It passes unless that is positive.
static long double excess_at(const host_array *got, const host_array *expected, size_t index,
                             tolerance allowed, comparison *found)
{
    long double value = value_at(got, index), wanted = value_at(expected, index);
    if (expected->type != got->type && gpurun_type_is_float(got->type))
        wanted = element_round(got->type, (double)wanted);
    if (value == wanted || (isnan(value) && isnan(wanted)))
        return 0;
    if (!isfinite(value) || !isfinite(wanted))
        return INFINITY;
    long double error = fabsl(value - wanted);
    found->max_abs_error = fmax(found->max_abs_error, (double)error);
    if (wanted != 0)
        found->max_rel_error = fmax(found->max_rel_error, (double)(error / fabsl(wanted)));
    return error - allowance(allowed, wanted);
}

// The usual case, quickly: a block of finite floats that all pass. Its errors are then noted.
static bool floats_pass(const host_array *got, const host_array *expected, size_t first,
                        size_t length, tolerance allowed, comparison *found)
{
    double values[WIDE_BLOCK], wanted[WIDE_BLOCK], rounded[WIDE_BLOCK];
    widen_floats(got->type, got->data, first, length, values);
    widen_floats(expected->type, expected->data, first, length, wanted);
    if (expected->type != got->type) {
        narrow_floats(got->type, wanted, length, rounded);
        widen_floats(got->type, rounded, 0, length, wanted);
    }
    double absolute = found->max_abs_error, relative = found->max_rel_error;
    for (size_t i = 0; i < length; i++) {
        double error = fabs(values[i] - wanted[i]), size = fabs(wanted[i]);
        if (!(error <= allowed.atol + allowed.rtol * size && error < INFINITY))
            return false;
        absolute = error > absolute ? error : absolute;
        if (error > relative * size && size > 0)
            relative = error / size;
    }
    found->max_abs_error = absolute;
    found->max_rel_error = relative;
    return true;
}

comparison compare_arrays(const host_array *got, const host_array *expected,
                          const host_array *poison, tolerance allowed)
{
    comparison found = {0};
    long double worst = 0;
    bool paired = got->count == expected->count, floats = gpurun_type_is_float(got->type);
    // An integer's poison lies outside the tolerance, but a float's would pass for an expected NaN.
    bool nan_poison = poison && floats;
    for (size_t first = 0; first < got->count; first += WIDE_BLOCK) {
        size_t length = block_length(first, got->count);
        if (paired && !nan_poison && got->type == expected->type &&
            same_bits(got, expected, first, length))
            continue;
        if (paired && floats && gpurun_type_is_float(expected->type) &&
            floats_pass(got, expected, first, length, allowed, &found))
            continue;
        for (size_t i = first; i < first + length; i++) {
            long double excess = excess_at(got, expected, i, allowed, &found);
            bool unwritten = poison && (excess > 0 || nan_poison) && same_bits(got, poison, i, 1);
            if (unwritten && nan_poison)
                excess = INFINITY;
            found.differing += excess > 0;
            found.unwritten += unwritten;
            if (excess > worst)
                worst = excess, found.worst = i;
        }
    }
    return found;
}
