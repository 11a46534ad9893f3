// What reduce and scan promise of a float sum.
#ifndef CLI_SUM_ACCURACY_H
#define CLI_SUM_ACCURACY_H

#include <gpurun/array.h>

// How far a float sum may be from the exact one, as a share of the sum of magnitudes.
long double sum_tolerance(gpurun_type type);
// Whether a float sum is as close to the exact one as gpurun promises. `magnitude` is the sum of
// the absolute values.
bool sum_is_accurate(gpurun_type type, double got, long double exact, long double magnitude);
// For the report: how a reduce or scan with this result type is checked.
const char *operation_check_method(gpurun_op op, gpurun_type type);

#endif
