// The argument for a kernel's sampler_t.
#ifndef CLI_RUN_SAMPLER_H
#define CLI_RUN_SAMPLER_H

#include <gpurun/runtime.h>

// From words such as "linear,clamp-to-edge,normalized".
bool sampler_create(gpurun_context *context, const char *text, cl_sampler *sampler);

#endif
