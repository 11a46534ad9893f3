// The float64 product at the crossings of sampled rows and columns, and how far from it a result
// may be.
#ifndef CLI_MATMUL_REFERENCE_H
#define CLI_MATMUL_REFERENCE_H

#include "workloads/matrix_input.h"

enum { MAX_SAMPLED = 128 };

typedef struct {
    double exact; // of the operands as rounded
    double bound;
    bool may_overflow; // a partial sum, in some order
    double unrounded;  // of the operands as given
    double norm;       // the root of the sum of their squared products
    double per_tensor; // for fp8: with one scale for each operand
} crossing;

typedef struct {
    gpurun_precision precision;
    bool on_cores;
    gpurun_type out;
    size_t k;
    host_array lines[2]; // the sampled rows of A and columns of B, as f64: line, form, k
    size_t rows[MAX_SAMPLED], columns[MAX_SAMPLED]; // ascending, from edge to edge
    size_t row_count, column_count;
    crossing at[MAX_SAMPLED][MAX_SAMPLED];
} matmul_reference;

// `on_cores`: matrix cores multiply, which may cut sums short instead of rounding them.
bool matmul_reference_compute(const host_array inputs[2], gpurun_precision precision, bool on_cores,
                              gpurun_type out, matmul_reference *reference);
void matmul_reference_release(matmul_reference *reference);

// Whether `got` may stand at crossing `i`, `j`, whose bound this can refine.
bool matmul_reference_admits(matmul_reference *reference, size_t i, size_t j, double got);

#endif
