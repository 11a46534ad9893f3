#include "workloads/widen.h"

#include "formats/element.h"
#include "parallel.h"

#define WIDEN(scalar, convert)                                                                     \
    for (size_t i = 0; i < count; i++)                                                             \
        wide[i] = convert(((const scalar *)data)[first + i]);                                      \
    return

VECTORISED static void widen_float_block(gpurun_type type, const void *data, size_t first,
                                         size_t count, double *wide)
{
    switch (type) {
    case GPURUN_F16:
        WIDEN(uint16_t, f16_to_float);
    case GPURUN_BF16:
        WIDEN(uint16_t, bf16_to_float);
    case GPURUN_F32:
        WIDEN(float, (double));
    default:
        WIDEN(double, (double));
    }
}

VECTORISED static void widen_integer_block(gpurun_type type, const void *data, size_t first,
                                           size_t count, uint64_t *wide)
{
    switch (type) {
    case GPURUN_I8:
        WIDEN(int8_t, (uint64_t)(int64_t));
    case GPURUN_I16:
        WIDEN(int16_t, (uint64_t));
    case GPURUN_U16:
        WIDEN(uint16_t, (uint64_t));
    case GPURUN_I32:
        WIDEN(int32_t, (uint64_t));
    case GPURUN_U32:
        WIDEN(uint32_t, (uint64_t));
    case GPURUN_I64:
    case GPURUN_U64:
        WIDEN(uint64_t, (uint64_t));
    default:
        WIDEN(uint8_t, (uint64_t));
    }
}

void widen_floats(gpurun_type type, const void *data, size_t first, size_t count, double *wide)
{
    widen_float_block(type, data, first, count, wide);
}

void widen_integers(gpurun_type type, const void *data, size_t first, size_t count, uint64_t *wide)
{
    widen_integer_block(type, data, first, count, wide);
}

VECTORISED static void rank_block(gpurun_type type, const void *data, size_t first, size_t count,
                                  int64_t flip, int64_t *ranks)
{
    if (!gpurun_type_is_float(type)) {
        widen_integer_block(type, data, first, count, (uint64_t *)ranks);
        flip ^= type == GPURUN_U64 ? INT64_MIN : 0;
        for (size_t i = 0; i < count; i++)
            ranks[i] ^= flip;
        return;
    }
    union {
        double values[WIDE_BLOCK];
        int64_t bits[WIDE_BLOCK];
    } block;
    widen_float_block(type, data, first, count, block.values);
    for (size_t i = 0; i < count; i++) {
        int64_t magnitude = block.bits[i] & INT64_MAX;
        int64_t rank = (block.bits[i] < 0 ? -magnitude : magnitude) ^ flip;
        ranks[i] = magnitude > 0x7ff0000000000000 ? INT64_MAX : rank;
    }
}

void widen_ranks(gpurun_type type, const void *data, size_t first, size_t count, bool reversed,
                 int64_t *ranks)
{
    rank_block(type, data, first, count, reversed ? -1 : 0, ranks);
}

#define NARROW(scalar)                                                                             \
    for (size_t i = 0; i < count; i++)                                                             \
    ((scalar *)data)[i] = (scalar)wide[i]

void narrow_floats(gpurun_type type, const double *wide, size_t count, void *data)
{
    if (type == GPURUN_F64)
        NARROW(double);
    else if (type == GPURUN_F32)
        NARROW(float);
    else
        for (size_t i = 0; i < count; i++)
            element_store_float(type, wide[i], (uint16_t *)data + i);
}

void narrow_integers(gpurun_type type, const uint64_t *wide, size_t count, void *data)
{
    if (gpurun_type_size(type) == 8)
        NARROW(uint64_t);
    else if (gpurun_type_size(type) == 4)
        NARROW(uint32_t);
    else if (gpurun_type_size(type) == 2)
        NARROW(uint16_t);
    else
        NARROW(uint8_t);
}
