// Block-scaled E4M3 on the host, straight from its definition.
#ifndef CLI_FP8_REFERENCE_H
#define CLI_FP8_REFERENCE_H

#include "workloads/matrix_input.h"

float e4m3_value(uint8_t code);
// To nearest even, saturating at 448.
uint8_t e4m3_code(float value);

// The shape of a matrix's scales.
array_shape fp8_blocks(const host_array *matrix, size_t block_rows);

static inline size_t fp8_block_of(const host_array *matrix, size_t block_rows, size_t row,
                                  size_t column)
{
    size_t across = (columns_of(matrix) + GPURUN_BLOCK - 1) / GPURUN_BLOCK;
    return row / block_rows * across + column / GPURUN_BLOCK;
}

// Finds the scales, and the codes too unless that is NULL. Values count as f32.
void fp8_quantize(const host_array *matrix, size_t block_rows, bool all_cores, float *scales,
                  uint8_t *codes);

#endif
