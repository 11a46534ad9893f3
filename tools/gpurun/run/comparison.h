// Poison for outputs, and comparing an output with what it should hold.
#ifndef CLI_RUN_COMPARISON_H
#define CLI_RUN_COMPARISON_H

#include "run/values.h"

typedef struct {
    double rtol, atol;
} tolerance;

typedef struct {
    size_t differing;
    size_t unwritten;                    // of those, how many still hold the poison
    size_t worst;                        // the index of the one that is furthest past the tolerance
    double max_abs_error, max_rel_error; // over the elements that are finite in both
} comparison;

// A NaN with a pattern for floats, and a pattern for integers. Where that integer is expected, it
// is changed, so that no element can pass without being written. `expected` may be NULL.
void poison_array(const host_array *array, const host_array *expected, tolerance allowed);

// How many elements have the same bits in both.
size_t count_unchanged(const host_array *before, const host_array *after);

// An element passes if |got - expected| <= atol + rtol |expected|, or if both are NaN. `expected`
// may have another type, and one element for all. `poison` is what `got` started as, or NULL.
comparison compare_arrays(const host_array *got, const host_array *expected,
                          const host_array *poison, tolerance allowed);

#endif
