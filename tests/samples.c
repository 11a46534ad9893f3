#include "samples.h"

#include "formats/element.h"

#include <math.h>
#include <stdlib.h>

enum { POISON = 0xa5, GUARD_BYTES = 256 };

const size_t awkward_sizes[] = {0,    1,    2,    3,    7,     15,    16,    17,    31,
                                65,   127,  128,  129,  257,   1023,  1024,  1025,  4095,
                                4096, 4097, 8191, 8193, 16383, 32769, 65535, 65537, 200003};
const size_t awkward_size_count = COUNT_OF(awkward_sizes);

// SplitMix64.
uint64_t random_next(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

sample sample_zeros(gpurun_type type, size_t count)
{
    return (sample){type, count, allocate(count * gpurun_type_size(type))};
}

void sample_free(sample *array)
{
    free(array->data);
    *array = (sample){0};
}

void *sample_at(sample array, size_t index)
{
    return (char *)array.data + index * gpurun_type_size(array.type);
}

static uint64_t sign_bit(gpurun_type type)
{
    return (uint64_t)1 << (8 * gpurun_type_size(type) - 1);
}

uint64_t sample_get_bits(sample array, size_t index)
{
    uint64_t bits = 0, sign = sign_bit(array.type);
    memcpy(&bits, sample_at(array, index), gpurun_type_size(array.type)); // little-endian
    bool extends = gpurun_type_is_signed(array.type) && !gpurun_type_is_float(array.type);
    return extends ? (bits ^ sign) - sign : bits;
}

void sample_set_bits(sample array, size_t index, uint64_t bits)
{
    bits &= array.type == GPURUN_BOOL ? 1 : UINT64_MAX;
    memcpy(sample_at(array, index), &bits, gpurun_type_size(array.type));
}

long double sample_get(sample array, size_t index)
{
    if (gpurun_type_is_float(array.type))
        return element_load_float(array.type, sample_at(array, index));
    uint64_t bits = sample_get_bits(array, index);
    return gpurun_type_is_signed(array.type) ? (long double)(int64_t)bits : (long double)bits;
}

void sample_set(sample array, size_t index, long double value)
{
    if (gpurun_type_is_float(array.type))
        element_store_float(array.type, (double)value, sample_at(array, index));
    else
        sample_set_bits(array, index, value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
}

static void set_extreme(sample array, size_t index, uint64_t choice)
{
    uint64_t sign = sign_bit(array.type);
    if (!gpurun_type_is_float(array.type)) {
        uint64_t limits[] = {0, 1, UINT64_MAX, sign, sign - 1};
        sample_set_bits(array, index, limits[choice % COUNT_OF(limits)]);
        return;
    }
    sample_set(array, index, INFINITY);
    uint64_t infinity = sample_get_bits(array, index);
    uint64_t magnitudes[] = {0, 1, infinity - 1, infinity};
    sample_set_bits(array, index, magnitudes[choice % 4] | (choice & 4 ? sign : 0));
}

static void set_random(sample array, size_t index, value_kind kind, uint64_t *seed)
{
    uint64_t bits = random_next(seed), dice = random_next(seed);
    bool is_float = gpurun_type_is_float(array.type);
    if (kind == VALUES_FEW)
        sample_set(array, index, bits % 4);
    else if (kind == VALUES_NAN && is_float && dice % (array.count / 3 + 1) == 0)
        sample_set(array, index, bits & 1 ? NAN : -NAN);
    else if (kind != VALUES_ORDINARY && dice >> 63)
        set_extreme(array, index, bits);
    else if (is_float)
        sample_set(array, index, ldexp((double)(int64_t)bits, (int)(dice % 16) - 71));
    else
        sample_set_bits(array, index, bits);
}

sample sample_random(gpurun_type type, size_t count, value_kind kind, uint64_t seed)
{
    sample array = sample_zeros(type, count);
    for (size_t i = 0; i < count; i++)
        set_random(array, i, kind, &seed);
    return array;
}

void check_samples_equal(sample got, sample expected, const char *file, int line)
{
    if (got.type != expected.type || got.count != expected.count)
        fail_at(file, line, "the arrays differ in type or length");
    if (memcmp(got.data, expected.data, got.count * gpurun_type_size(got.type)) == 0)
        return;
    for (size_t i = 0; i < got.count; i++)
        if (sample_get_bits(got, i) != sample_get_bits(expected, i) &&
            !(isnan(sample_get(got, i)) && isnan(sample_get(expected, i))))
            fail_at(file, line, "element %zu of %zu is %.21Lg, not %.21Lg", i, got.count,
                    sample_get(got, i), sample_get(expected, i));
}

static size_t buffer_bytes(const device_sample *array)
{
    return (array->offset + array->count) * gpurun_type_size(array->type) + GUARD_BYTES;
}

device_sample device_blank(gpurun_context *context, gpurun_type type, size_t count, size_t offset)
{
    device_sample array = {.context = context, .type = type, .offset = offset, .count = count};
    assert_ok(gpurun_buffer_create(context, buffer_bytes(&array), &array.buffer));
    assert_ok(gpurun_fill(context, array.buffer, 0, buffer_bytes(&array), POISON));
    return array;
}

device_sample device_copy(gpurun_context *context, sample array, size_t offset)
{
    device_sample copy = device_blank(context, array.type, array.count, offset);
    size_t size = gpurun_type_size(array.type);
    assert_ok(gpurun_upload(context, copy.buffer, offset * size, array.data, array.count * size));
    return copy;
}

static void check_poison(const uint8_t *bytes, size_t size, const char *where)
{
    for (size_t i = 0; i < size; i++)
        expect(bytes[i] == POISON, "byte %zu of the guard %s the array was written", i, where);
}

sample device_collect(device_sample *array)
{
    size_t size = gpurun_type_size(array->type), before = array->offset * size;
    uint8_t *bytes = allocate(buffer_bytes(array));
    assert_ok(gpurun_download(array->context, array->buffer, 0, bytes, buffer_bytes(array)));
    check_poison(bytes, before, "before");
    check_poison(bytes + before + array->count * size, GUARD_BYTES, "after");
    device_free(array);
    return (sample){array->type, array->count, memmove(bytes, bytes + before, array->count * size)};
}

void device_free(device_sample *array)
{
    clReleaseMemObject(array->buffer);
    array->buffer = NULL;
}
