#include "array/sort.h"

#include <inttypes.h>

static size_t key_size_of(const gpurun_sort_args *args)
{
    return args->record_size ? args->record_size : gpurun_type_size(args->type);
}

static gpurun_status check_kind(const gpurun_context *context, const gpurun_sort_args *args)
{
    if ((unsigned)args->method > GPURUN_SORT_MERGE)
        return INVALID("%d is no sorting method", args->method);
    if ((args->less || args->record_size) && args->method != GPURUN_SORT_MERGE)
        return INVALID("only the merge sort takes a comparison, or records");
    if (args->record_size && (args->type || !args->less || !args->declarations))
        return INVALID("records need declarations and a comparison, and no element type");
    if (args->record_size > GPURUN_MAX_RECORD_BYTES)
        return INVALID("a record has at most %d bytes, not %zu", GPURUN_MAX_RECORD_BYTES,
                       args->record_size);
    if (!args->record_size && !gpurun_type_size(args->type))
        return INVALID("the keys' type is missing or unknown (%d)", args->type);
    if (args->less && !args->record_size) // without one, even f64 keys are only bits
        TRY(gpurun_type_check(context, args->type));

    bool has_values = args->values || args->sorted_values || args->indices;
    if (args->value_size != 4 && args->value_size != 8 && (args->value_size || has_values))
        return INVALID("a value has 4 or 8 bytes, not %zu", args->value_size);
    if (args->indices && args->values)
        return INVALID("give values or ask for indices, not both");
    if (args->indices && args->value_size == 4 && args->count > (uint64_t)UINT32_MAX + 1)
        return INVALID("the indices of %zu keys need 8 bytes each", args->count);
    return GPURUN_OK;
}

size_t gpurun_sort_capacity(const gpurun_context *context, const gpurun_sort_args *args)
{
    size_t key = args ? key_size_of(args) : 0;
    if (!context || !key)
        return 0;
    bool one_key_array = args->keys && args->keys == args->sorted_keys &&
                         args->keys_offset == args->sorted_keys_offset;
    bool one_value_array = args->indices || (args->values && args->values == args->sorted_values &&
                                             args->values_offset == args->sorted_values_offset);
    // The caller's one or two arrays, and 1.1 more as scratch.
    uint64_t tenths =
        key * (one_key_array ? 21 : 31) + args->value_size * (one_value_array ? 21 : 31);
    uint64_t room = context->info.memory_bytes - smaller(context->info.memory_bytes / 8, 512 * MIB);
    return smaller(room * 10 / tenths,
                   context->info.max_allocation_bytes / larger(key, args->value_size));
}

// A record need not have an element type's size, so the bounds are checked in bytes.
static gpurun_status check_array(const sort_task *task, size_t size, operand *array)
{
    size_t offset = array->offset;
    array->type = GPURUN_U8;
    if (__builtin_mul_overflow(offset, size, &array->offset))
        return INVALID("the offset of the %s, %zu, is past any buffer", array->name, offset);
    array->count = task->count * size;
    TRY(gpurun_operand_check(array));
    array->offset = offset;
    return GPURUN_OK;
}

static gpurun_status check_arrays(sort_task *task)
{
    TRY(check_array(task, task->key_size, &task->keys));
    TRY(check_array(task, task->key_size, &task->sorted_keys));
    TRY(check_array(task, task->args->indices ? 0 : task->value_size, &task->values));
    TRY(check_array(task, task->value_size, &task->sorted_values));
    TRY(gpurun_operand_check_in_place(&task->keys, &task->sorted_keys));
    TRY(gpurun_operand_check_in_place(&task->values, &task->sorted_values));
    if (gpurun_operands_overlap(&task->sorted_keys, &task->sorted_values) ||
        gpurun_operands_overlap(&task->keys, &task->sorted_values) ||
        gpurun_operands_overlap(&task->values, &task->sorted_keys))
        return INVALID("the keys and the values of a sort overlap");
    task->in_place = gpurun_operands_overlap(&task->keys, &task->sorted_keys) ||
                     gpurun_operands_overlap(&task->values, &task->sorted_values);
    return GPURUN_OK;
}

static void write_defines(sort_task *task)
{
    static const uint64_t infinities[] = {
        [GPURUN_F16] = 0x7c00,
        [GPURUN_BF16] = 0x7f80,
        [GPURUN_F32] = 0x7f800000,
        [GPURUN_F64] = 0x7ff0000000000000,
    };
    const gpurun_sort_args *args = task->args;
    snprintf(task->defines, sizeof task->defines,
             "TYPE=%s;KEY_BITS=%zu;IS_SIGNED=%d;INFINITY_BITS=0x%" PRIx64
             ";DESCENDING=%d;VALUE_BYTES=%zu;INDICES=%d;POSITION=%s",
             args->type ? gpurun_type_name(args->type) : "record", 8 * task->key_size,
             gpurun_type_is_signed(args->type), infinities[args->type], args->descending,
             task->value_size, args->indices, task->position == GPURUN_U32 ? "uint" : "ulong");
}

// A radix sort launches once for each digit, and a merge sort of so few keys only once or twice.
// Both are stable, so they give the same result. Tuning that the caller gave names one of them.
static bool merges(const gpurun_context *context, const gpurun_sort_args *args)
{
    enum { FEW_KEYS = 4096 };
    bool is_free = !context->target.is_cpu && !context->given_tuning;
    return args->method == GPURUN_SORT_MERGE || (is_free && args->count <= FEW_KEYS);
}

gpurun_status gpurun_sort(gpurun_context *context, const gpurun_sort_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_sort needs a context and arguments");
    TRY(check_kind(context, args));
    size_t capacity = gpurun_sort_capacity(context, args);
    if (args->count > capacity)
        return FAIL(GPURUN_OUT_OF_MEMORY, "a sort of %zu keys does not fit %s; at most %zu do",
                    args->count, context->info.device->name, capacity);
    sort_task task = {
        .args = args,
        .count = args->count,
        .position = args->count <= INT32_MAX ? GPURUN_U32 : GPURUN_U64, // with room for padding
        .key_size = key_size_of(args),
        .value_size = args->value_size,
        .keys = {"keys", args->keys, args->keys_offset},
        .values = {"values", args->values, args->values_offset},
        .sorted_keys = {"sorted keys", args->sorted_keys, args->sorted_keys_offset},
        .sorted_values = {"sorted values", args->sorted_values, args->sorted_values_offset},
    };
    TRY(check_arrays(&task));
    if (args->count == 0)
        return gpurun_span_mark(context->info.queue, args->span);

    write_defines(&task);
    TRY(gpurun_scratch(context, SCRATCH_LARGE, task.count * task.key_size, &task.spare_keys));
    if (task.value_size)
        TRY(gpurun_scratch(context, SCRATCH_LARGE_2, task.count * task.value_size,
                           &task.spare_values));
    return merges(context, args) ? gpurun_merge_sort(context, &task)
                                 : gpurun_radix_sort(context, &task);
}
