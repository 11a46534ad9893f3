// A run of elements in a caller's buffer, and the checks that every array algorithm makes on it.
#ifndef GPURUN_OPERAND_H
#define GPURUN_OPERAND_H

#include "runtime/library.h"

#include <gpurun/array.h>

typedef struct {
    const char *name; // for messages
    cl_mem buffer;
    size_t offset, count;
    gpurun_type type;

    // Filled in by gpurun_operand_check.
    cl_mem root;      // the buffer itself, or the one that it is a sub-buffer of
    size_t start;     // in bytes from the root's start
    size_t alignment; // of the first element, in bytes
} operand;

// The type must be valid, and one that the device can compute with.
gpurun_status gpurun_type_check(const gpurun_context *context, gpurun_type type);

// The elements must lie inside the buffer. An empty operand needs no buffer.
gpurun_status gpurun_operand_check(operand *array);

bool gpurun_operands_overlap(const operand *a, const operand *b);
// An output may be exactly an input, or apart from it.
gpurun_status gpurun_operand_check_in_place(const operand *input, const operand *output);

// Elements in a pack: what one vector load moves, when the widest element has `size` bytes.
unsigned gpurun_pack_width(const gpurun_context *context, size_t size);

static inline bool gpurun_operand_aligned(const operand *array, unsigned pack)
{
    return array->alignment >= pack * gpurun_type_size(array->type);
}

// Whether a CPU should write this much output past its cache.
bool gpurun_bypasses_cache(const gpurun_context *context, const operand *output);

// A launch's arguments for a buffer and an offset into it.
#define OPERAND_ARGS(array)                                                                        \
    GPURUN_ARG((array).buffer),                                                                    \
    {                                                                                              \
        sizeof(cl_ulong), &(cl_ulong)                                                              \
        {                                                                                          \
            (array).offset                                                                         \
        }                                                                                          \
    }

#endif
