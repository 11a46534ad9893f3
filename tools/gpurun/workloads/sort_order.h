// How neighbouring keys compare, by NumPy's order or by the user's expression.
#ifndef CLI_SORT_ORDER_H
#define CLI_SORT_ORDER_H

#include <gpurun/gpurun.h>

enum { OUT_OF_ORDER = -1, TIED, IN_ORDER };

// relations[i] is that of keys i and i + 1; there are `count` + 1 keys.
void relate_keys(gpurun_type type, bool descending, const void *keys, size_t count,
                 int8_t *relations);

// The host cannot run OpenCL C, so the user's expression goes into a kernel of its own.
bool comparison_build(gpurun_context *context, const gpurun_sort_args *sort, cl_kernel *kernel);
bool comparison_relate(gpurun_context *context, cl_kernel kernel, gpurun_type type,
                       const void *keys, size_t count, int8_t *relations);

#endif
