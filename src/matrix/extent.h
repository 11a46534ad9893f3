// The checks that every matrix in a caller's buffer goes through.
#ifndef GPURUN_EXTENT_H
#define GPURUN_EXTENT_H

#include "array/operand.h"

#include <gpurun/matrix.h>

typedef struct {
    size_t lines, length;         // as stored: rows and their length, if row-major
    size_t leading;               // 0 becomes `length`
    size_t repeats, batch_stride; // further matrices after the first
} extent;

// Sets the operand's count to all that the matrices span, and checks that.
gpurun_status gpurun_extent_check(extent *shape, operand *array);

// Compares all that the operands span, gaps included.
gpurun_status gpurun_operands_check_apart(const operand *input, const operand *output);
// Also lets matrices lie in each other's gaps, if their lines and batches have the same pitches.
gpurun_status gpurun_extents_check_apart(const extent *from, const operand *input, const extent *to,
                                         const operand *output);

// Kernels number their work-groups in 31 bits.
gpurun_status gpurun_groups_check(double groups);

#endif
