// What the two sorting methods share: checked operands, and a second copy of them.
#ifndef GPURUN_SORT_H
#define GPURUN_SORT_H

#include "array/operand.h"

typedef struct {
    const gpurun_sort_args *args;
    cl_ulong count;
    size_t key_size, value_size;
    // Their offsets are in keys and values, also for records.
    operand keys, values, sorted_keys, sorted_values;
    cl_mem spare_keys, spare_values;
    gpurun_type position; // wide enough to index the arrays
    cl_uint in_place;
    char defines[160]; // for cl/array/sort_key.cl, and VALUE_BYTES and INDICES
} sort_task;

// The parameters with which each kernel that moves keys begins.
#define SORT_ARGS(task)                                                                            \
    OPERAND_ARGS((task)->keys), OPERAND_ARGS((task)->values), OPERAND_ARGS((task)->sorted_keys),   \
        OPERAND_ARGS((task)->sorted_values), GPURUN_ARG((task)->spare_keys),                       \
        GPURUN_ARG((task)->spare_values), GPURUN_ARG((task)->count)

// What a method may use for tables, beyond the second copy.
static inline uint64_t gpurun_sort_table_budget(const sort_task *task)
{
    return task->count * (task->key_size + task->value_size) / 10 + 3 * MIB;
}

gpurun_status gpurun_radix_sort(gpurun_context *context, const sort_task *task);
gpurun_status gpurun_merge_sort(gpurun_context *context, const sort_task *task);

#endif
