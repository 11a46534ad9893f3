// Products on the device, for the tests: operands of small whole numbers, which every precision
// multiplies exactly, in buffers with gaps and poison between their lines.
#ifndef TESTS_MATRICES_H
#define TESTS_MATRICES_H

#include "samples.h"

// `shape` is a call without its buffers. Its leading dimensions and batch strides are the gaps to
// add, except that a batch stride of SHARED is one matrix for all.
#define SHARED SIZE_MAX
void check_product(gpurun_context *context, gpurun_matmul_args shape);

// A x B, for dense f32 matrices.
sample multiply_f32(gpurun_context *context, gpurun_precision precision, sample a, sample b,
                    size_t k);

// The value of an E4M3 code.
double fp8_value(unsigned code);

#endif
