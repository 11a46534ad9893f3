#include "array/operand.h"

gpurun_status gpurun_type_check(const gpurun_context *context, gpurun_type type)
{
    if (!gpurun_type_size(type))
        return INVALID("the element type is missing or unknown (%d)", type);
    if (type == GPURUN_F64 && !context->info.device->fp64)
        return INVALID("%s cannot compute with f64", context->info.device->name);
    return GPURUN_OK;
}

static gpurun_status ask(const operand *array, cl_mem_info query, size_t size, void *value)
{
    TRY_CL(clGetMemObjectInfo(array->buffer, query, size, value, NULL),
           "asking about the %s buffer", array->name);
    return GPURUN_OK;
}

gpurun_status gpurun_operand_check(operand *array)
{
    // OpenCL aligns its own allocations to a long16 at least.
    array->alignment = 128;
    if (array->count == 0) {
        array->buffer = NULL;
        return GPURUN_OK;
    }
    if (!array->buffer)
        return INVALID("the %s buffer is missing", array->name);

    size_t bytes, element = gpurun_type_size(array->type);
    TRY(ask(array, CL_MEM_SIZE, sizeof bytes, &bytes));
    if (array->offset > bytes / element || array->count > bytes / element - array->offset)
        return INVALID("the %s buffer holds %zu elements of %s, too few for %zu at offset %zu",
                       array->name, bytes / element, gpurun_type_name(array->type), array->count,
                       array->offset);

    void *host;
    TRY(ask(array, CL_MEM_HOST_PTR, sizeof host, &host));
    TRY(ask(array, CL_MEM_OFFSET, sizeof array->start, &array->start));
    TRY(ask(array, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof array->root, &array->root));
    array->root = array->root ? array->root : array->buffer;
    array->start += array->offset * element;
    // A driver may use the caller's host memory in place, or copy it: allow for both.
    size_t bits = array->alignment | (uintptr_t)host | array->offset * element;
    array->alignment = bits & -bits;
    return GPURUN_OK;
}

static size_t size_in_bytes(const operand *array)
{
    return array->count * gpurun_type_size(array->type);
}

bool gpurun_operands_overlap(const operand *a, const operand *b)
{
    return a->count && b->count && a->root == b->root && a->start < b->start + size_in_bytes(b) &&
           b->start < a->start + size_in_bytes(a);
}

gpurun_status gpurun_operand_check_in_place(const operand *input, const operand *output)
{
    bool same = input->start == output->start && size_in_bytes(input) == size_in_bytes(output);
    if (!same && gpurun_operands_overlap(input, output))
        return INVALID("the %s partly overlaps the %s; it must be the same or apart", output->name,
                       input->name);
    return GPURUN_OK;
}

unsigned gpurun_pack_width(const gpurun_context *context, size_t size)
{
    size_t bytes = context->target.cpu_schedule ? 64 : 16; // a cache line, or a GPU's widest load
    // A CPU's compiler widens each vector by the sub-group's size, and takes minutes on wide ones.
    bool widened = context->target.is_cpu && gpurun_can(context, CAN_SUBGROUPS);
    return smaller(bytes / size, widened ? 2 : 16);
}

bool gpurun_bypasses_cache(const gpurun_context *context, const operand *output)
{
    // A core's share of the cache is less than the size that the driver reports.
    uint64_t cache = smaller(context->info.device->cache_bytes, 32 * MIB);
    return context->target.cpu_schedule && size_in_bytes(output) > cache / 2;
}
