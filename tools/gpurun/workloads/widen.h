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

// Integers that order as the elements do, or the other way. NaN is greatest either way.
void widen_ranks(gpurun_type type, const void *data, size_t first, size_t count, bool reversed,
                 int64_t *ranks);

// The way back, to `count` elements at `data`. Integers wrap.
void narrow_floats(gpurun_type type, const double *wide, size_t count, void *data);
void narrow_integers(gpurun_type type, const uint64_t *wide, size_t count, void *data);

#endif
