// Reductions on the CPU, in wider arithmetic than the device's.
#ifndef CLI_REDUCE_REFERENCE_H
#define CLI_REDUCE_REFERENCE_H

#include "formats/array_file.h"

#include <gpurun/array.h>

typedef struct {
    uint64_t integer_sum;
    long double sum, magnitude;
    size_t best; // the index of the first minimum or maximum, or of the first NaN
} reduction;

// On one core, or on all.
reduction reduce_on_cpu(const host_array *input, gpurun_op op, bool parallel);

#endif
