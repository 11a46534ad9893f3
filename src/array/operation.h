// The host's side of cl/array/operation.cl, which reduce and scan share.
#ifndef GPURUN_OPERATION_H
#define GPURUN_OPERATION_H

#include "array/operand.h"

typedef struct {
    gpurun_op op;
    gpurun_type type, out;
    char defines[96]; // all that operation.cl needs, but PACK
} operation;

// A `running` operation has a result for every element, so it computes in the result's width.
gpurun_status gpurun_operation_prepare(const gpurun_context *context, gpurun_op op,
                                       gpurun_type type, gpurun_type out_type, bool running,
                                       operation *prepared);

// Checks the buffers, and drops an `in` that a first piece has no use for.
gpurun_status gpurun_carry_prepare(gpurun_carry *carry);

#endif
