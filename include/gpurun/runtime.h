// The runtime: devices, contexts, kernels and memory. It never prints, exits or aborts.
#ifndef GPURUN_RUNTIME_H
#define GPURUN_RUNTIME_H

#include <gpurun/activity.h>
#include <gpurun/context.h>
#include <gpurun/core.h>
#include <gpurun/device.h>
#include <gpurun/kernel.h>
#include <gpurun/memory.h>

#endif
