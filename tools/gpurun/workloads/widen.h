// For checks: a block of any element type as doubles or 64-bit integers, so that each check is
// written for those two alone.
#ifndef CLI_WIDEN_H
#define CLI_WIDEN_H

#include <gpurun/core.h>

enum { WIDE_BLOCK = 256 }; // small enough to stay in the first-level cache

static inline size_t block_length(size_t first, size_t end)
{
    return end - first < WIDE_BLOCK ? end - first : WIDE_BLOCK;
}

void widen_floats(gpurun_type type, const void *data, size_t first, size_t count, double *wide);
// Signed types are sign-extended.
void widen_integers(gpurun_type type, const void *data, size_t first, size_t count, uint64_t *wide);

// Whether a float sum is as close to the exact one as gpurun promises. `magnitude` is the sum of
// the absolute values.
bool sum_is_accurate(gpurun_type type, double got, long double exact, long double magnitude);
const char *sum_check_method(gpurun_type type);

#endif
