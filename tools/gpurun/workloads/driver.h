// The driver's steps, for commands that run many jobs in one context.
#ifndef CLI_DRIVER_H
#define CLI_DRIVER_H

#include "command.h"

#include <gpurun/context.h>

// Entries for a list of options.
// clang-format off
#define CONTEXT_OPTIONS \
    {"memory-limit", "BYTES", "use at most this much device memory, such as 512M"}, \
    {"path", "PATH", "use only these capabilities; `gpurun devices` lists the paths"}, \
    {"schedule", "gpu|cpu", "force the kernels' shape"}, \
    {"lanes", "N", "force the warp width: a power of two up to 64"}, \
    {"tune", "NAME=N,..", "override tuning parameters"}, \
    {"kernel-dir", "DIR", "read the .cl files from this copy of cl/"}
// clang-format on

// Opens the device of that index, as CONTEXT_OPTIONS ask.
bool workload_open_context(const arguments *given, int device, gpurun_context **context);

// Like workload_measure, with a few milliseconds of samples.
bool workload_measure_round(const arguments *given, gpurun_context *context, cJSON *results);

#endif
