// Seeded arrays of any type, on the host and on the device.
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include "support.h"

#define FOR_EACH_TYPE(type) for (gpurun_type type = GPURUN_BOOL; (type) <= GPURUN_F64; (type)++)

// 0, 1, primes, and either side of the powers of two that packs, warps and tiles are.
extern const size_t awkward_sizes[];
extern const size_t awkward_size_count;

typedef struct {
    gpurun_type type;
    size_t count;
    void *data;
} sample;

typedef enum {
    VALUES_ORDINARY, // integers of the whole range; finite floats of both signs and many sizes
    VALUES_FEW,      // 0 to 3, so that there are many ties
    VALUES_EXTREME,  // half are zeros of both signs, infinities, subnormals and the type's limits
    VALUES_NAN,      // those, and now and then a NaN of either sign
    VALUE_KINDS,
} value_kind;

// Advances the seed.
uint64_t random_next(uint64_t *seed);

sample sample_zeros(gpurun_type type, size_t count);
sample sample_random(gpurun_type type, size_t count, value_kind kind, uint64_t seed);
void sample_free(sample *array);

void *sample_at(sample array, size_t index);
// Exact for every type, as long double has 64 bits of precision or more.
long double sample_get(sample array, size_t index);
// An integer must be in the type's range; a float is rounded.
void sample_set(sample array, size_t index, long double value);
// An integer modulo 2^64, or a float's encoding. Setting keeps the low bits.
uint64_t sample_get_bits(sample array, size_t index);
void sample_set_bits(sample array, size_t index, uint64_t bits);

// Bit for bit, except that all NaNs are alike.
#define assert_samples_equal(got, expected) check_samples_equal(got, expected, __FILE__, __LINE__)
void check_samples_equal(sample got, sample expected, const char *file, int line);

// An array `offset` elements into a buffer, with poison before and after it.
typedef struct {
    gpurun_context *context;
    cl_mem buffer;
    gpurun_type type;
    size_t offset, count;
} device_sample;

// Its elements are poisoned too.
device_sample device_blank(gpurun_context *context, gpurun_type type, size_t count, size_t offset);
device_sample device_copy(gpurun_context *context, sample array, size_t offset);
// Downloads the array, checks that nothing around it was written, and releases the buffer.
sample device_collect(device_sample *array);
void device_free(device_sample *array);

#endif
