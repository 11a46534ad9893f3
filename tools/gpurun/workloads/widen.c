#include "workloads/widen.h"

#include "formats/element.h"
#include "parallel.h"

#include <float.h>
#include <math.h>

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

bool sum_is_accurate(gpurun_type type, double got, long double exact, long double magnitude)
{
    long double bound = (type == GPURUN_F64 ? 1e-14L : 1e-6L) * magnitude;
    if (isfinite(got))
        return isfinite(magnitude) && fabsl(got - exact) <= bound;
    if (!isfinite(exact))
        return isnan(exact) ? isnan(got) : got == exact;
    // Some order of adding overflows if the positive or the negative elements alone do.
    long double largest = type == GPURUN_F64 ? DBL_MAX : FLT_MAX;
    bool up = (magnitude + exact) / 2 + bound > largest;
    bool down = (magnitude - exact) / 2 + bound > largest;
    return isnan(got) ? up && down : got > 0 ? up : down;
}

const char *sum_check_method(gpurun_type type)
{
    return type == GPURUN_F64 ? "within 1e-14 of the sum of magnitudes, against the CPU"
                              : "within 1e-6 of the sum of magnitudes, against the CPU";
}
