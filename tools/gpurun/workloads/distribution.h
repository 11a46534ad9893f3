// Generated keys of the shapes that are hard for one sort or another.
#ifndef CLI_DISTRIBUTION_H
#define CLI_DISTRIBUTION_H

#include "formats/array_file.h"

#define DISTRIBUTION_NAMES "uniform|equal|few|sorted|reversed|nearly-sorted|zipf|one-hot"

typedef enum {
    UNIFORM,
    EQUAL,
    FEW, // 16 distinct keys
    SORTED,
    REVERSED,
    NEARLY_SORTED, // one key in a hundred is random
    ZIPF,          // key k, from 1 to the count, in proportion to 1/k
    ONE_HOT,       // one bit set
} distribution;

// Fills an array that array_allocate made.
void fill_distribution(const host_array *keys, distribution kind, uint64_t seed);

#endif
