// What a kernel takes of a compute unit, as far as its driver tells.
#ifndef GPURUN_USAGE_H
#define GPURUN_USAGE_H

#include <gpurun/activity.h>

// A query that gives a cl_ulong; -1 if it is not answered.
int64_t gpurun_usage_ask(const gpurun_context *context, cl_kernel kernel, cl_uint query);

// The figures that are the same for every launch.
gpurun_kernel_usage gpurun_usage_of(gpurun_context *context, cl_kernel kernel, const char *name);

void gpurun_usage_add_occupancy(const gpurun_device *device, const size_t local[3],
                                gpurun_kernel_usage *usage);

// NVIDIA's part. The log is what its assembler says under -cl-nv-verbose.
void gpurun_nvidia_read_usage(const char *log, const char *name, gpurun_kernel_usage *usage);
void gpurun_nvidia_occupancy(unsigned sm, size_t group_size, gpurun_kernel_usage *usage);

#endif
