// The input of the workloads on matrices.
#ifndef CLI_MATRIX_INPUT_H
#define CLI_MATRIX_INPUT_H

#include "workloads/input.h"

static inline size_t rows_of(const host_array *matrix)
{
    return matrix->shape.extent[0];
}

static inline size_t columns_of(const host_array *matrix)
{
    return matrix->shape.extent[1];
}

extern const option distribution_options[];

// The extents that --size gives: `rank` numbers, or one for them all. By default, those of a square
// that fills the devices.
bool matrix_size(const arguments *given, const selection *devices, gpurun_type type, int rank,
                 array_shape *size);

// Input number `index`: floats as --distribution says, or uniform integers.
bool matrix_generate(const arguments *given, gpurun_type type, size_t rows, size_t columns,
                     unsigned index, host_array *matrix);

// The `load` of a workload that takes one matrix.
bool matrix_load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS]);

// For `plan`: refuses inputs that are no matrices, and makes the job a shaped one.
bool job_takes_matrices(job *work);

// A copy in another float type.
bool matrix_convert(const host_array *matrix, gpurun_type type, host_array *converted);

#endif
