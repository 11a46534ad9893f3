// Brings the inputs of a product into its precision, and times that apart from multiplying.
#ifndef CLI_MATMUL_OPERANDS_H
#define CLI_MATMUL_OPERANDS_H

#include "workloads/workload.h"

// Where a prepared chunk has them. For fp8, B and its scales are transposed, as weights are kept.
enum { OPERAND_A, OPERAND_B, SCALES_A, SCALES_B };

bool matmul_operands_prepare(job *work, gpurun_precision precision, gpurun_chunk *chunk);

// A value as that precision takes it. For fp8, that is before it is quantised.
double matmul_operand_round(gpurun_precision precision, double value);

// Refuses inputs with a finite value that this rounding makes infinite.
bool matmul_operands_fit(const job *work, gpurun_precision precision);

#endif
