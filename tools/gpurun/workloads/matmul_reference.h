// The float64 product at the crossings of sampled rows and columns, and how far from it a result
// may be.
#ifndef CLI_MATMUL_REFERENCE_H
#define CLI_MATMUL_REFERENCE_H

#include "workloads/matrix_input.h"

enum { MAX_SAMPLED = 128 };

typedef struct {
    double exact; // of the operands as rounded
    double bound;
    double unrounded;  // of the operands as given
    double norm;       // the root of the sum of their squared products
    double per_tensor; // for fp8: with one scale for each operand
} crossing;

typedef struct {
    size_t rows[MAX_SAMPLED], columns[MAX_SAMPLED]; // ascending, from edge to edge
    size_t row_count, column_count;
    crossing at[MAX_SAMPLED][MAX_SAMPLED];
} matmul_reference;

bool matmul_reference_compute(const host_array inputs[2], gpurun_precision precision,
                              gpurun_type out, matmul_reference *reference);

bool crossing_admits(const crossing *expected, gpurun_type out, double got);

#endif
