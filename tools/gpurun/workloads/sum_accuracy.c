#include "workloads/sum_accuracy.h"

#include <float.h>
#include <math.h>

long double sum_tolerance(gpurun_type type)
{
    return type == GPURUN_F64 ? 1e-14L : 1e-6L;
}

bool sum_is_accurate(gpurun_type type, double got, long double exact, long double magnitude)
{
    long double bound = sum_tolerance(type) * magnitude;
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

const char *operation_check_method(gpurun_op op, gpurun_type type)
{
    if (op != GPURUN_SUM || !gpurun_type_is_float(type))
        return "exact, against the CPU";
    return type == GPURUN_F64 ? "within 1e-14 of the sum of magnitudes, against the CPU"
                              : "within 1e-6 of the sum of magnitudes, against the CPU";
}
