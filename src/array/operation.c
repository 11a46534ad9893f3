#include "array/operation.h"

const char *gpurun_op_name(gpurun_op op)
{
    static const char *const names[] = {"sum", "min", "max", "argmin", "argmax"};
    return (unsigned)op < COUNT_OF(names) ? names[op] : NULL;
}

static bool finds_index(gpurun_op op)
{
    return op == GPURUN_ARGMIN || op == GPURUN_ARGMAX;
}

static gpurun_type default_result(gpurun_op op, gpurun_type type)
{
    if (finds_index(op))
        return GPURUN_I64;
    if (op != GPURUN_SUM)
        return type;
    if (gpurun_type_is_float(type))
        return type == GPURUN_F64 ? GPURUN_F64 : GPURUN_F32;
    return gpurun_type_is_signed(type) || type == GPURUN_BOOL ? GPURUN_I64 : GPURUN_U64;
}

gpurun_status gpurun_result_type(gpurun_op op, gpurun_type type, gpurun_type out_type,
                                 gpurun_type *result)
{
    if (!result || !gpurun_op_name(op))
        return INVALID("the operation is unknown (%d), or has no place for its result type", op);
    if (!gpurun_type_name(type) || (out_type && !gpurun_type_name(out_type)))
        return INVALID("the element type is missing or unknown (%d to %d)", type, out_type);
    *result = default_result(op, type);
    if (!out_type || out_type == *result)
        return GPURUN_OK;

    bool integer_out = !gpurun_type_is_float(out_type) && gpurun_type_size(out_type) >= 4;
    if (op != GPURUN_SUM || !(gpurun_type_is_float(type) ? out_type == GPURUN_F64 : integer_out))
        return INVALID("the %s of %s cannot be given as %s; its type is %s", gpurun_op_name(op),
                       gpurun_type_name(type), gpurun_type_name(out_type),
                       gpurun_type_name(*result));
    *result = out_type;
    return GPURUN_OK;
}

// The narrowest type in which a tile's worth of elements meet without loss.
static gpurun_type work_type(const operation *task, bool running)
{
    if (task->op != GPURUN_SUM)
        return task->type;
    if (gpurun_type_is_float(task->type))
        return task->out;
    if (gpurun_type_size(task->out) == 4)
        return GPURUN_U32; // unsigned, because signed overflow is undefined
    return gpurun_type_size(task->type) <= 2 && !running ? GPURUN_I32 : GPURUN_U64;
}

// llvmpipe 22, the one device that cuts loops, gives wrong indices here and crashes on the scans.
static gpurun_status check_compiler(const gpurun_device *device, const operation *task,
                                    bool running)
{
    if (device->cuts_long_loops && task->type == GPURUN_I8 && task->op != GPURUN_SUM &&
        (finds_index(task->op) || running))
        return FAIL(GPURUN_NO_DEVICE, "%s miscompiles this %s of i8; convert it to i16",
                    device->name, gpurun_op_name(task->op));
    return GPURUN_OK;
}

gpurun_status gpurun_operation_prepare(const gpurun_context *context, gpurun_op op,
                                       gpurun_type type, gpurun_type out_type, bool running,
                                       operation *prepared)
{
    *prepared = (operation){.op = op, .type = type};
    TRY(gpurun_result_type(op, type, out_type, &prepared->out));
    TRY(gpurun_type_check(context, type));
    TRY(gpurun_type_check(context, prepared->out));
    TRY(check_compiler(context->info.device, prepared, running));
    snprintf(prepared->defines, sizeof prepared->defines,
             "OP=%d;TYPE=%s;OUT=%s;WORK=%s;IS_FLOAT=%d", op, gpurun_type_name(type),
             gpurun_type_name(prepared->out), gpurun_type_name(work_type(prepared, running)),
             gpurun_type_is_float(type));
    return GPURUN_OK;
}

static gpurun_status check_carry_buffer(const char *name, cl_mem buffer)
{
    return gpurun_operand_check(
        &(operand){.name = name, .buffer = buffer, .count = GPURUN_CARRY_BYTES, .type = GPURUN_U8});
}

gpurun_status gpurun_carry_prepare(gpurun_carry *carry)
{
    if (carry->position == 0)
        carry->in = NULL;
    else
        TRY(check_carry_buffer("carry.in", carry->in));
    if (carry->out && carry->out == carry->in)
        return INVALID("carry.in and carry.out must be two buffers");
    return carry->out ? check_carry_buffer("carry.out", carry->out) : GPURUN_OK;
}
