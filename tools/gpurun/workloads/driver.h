// The driver's steps, for commands that run many jobs in one context.
#ifndef CLI_DRIVER_H
#define CLI_DRIVER_H

#include "command.h"

#include <gpurun/context.h>

// Opens the device of that index, as those of `workload_options` that were given ask.
bool workload_open_context(const arguments *given, int device, gpurun_context **context);

// Like workload_measure, with a few milliseconds of samples.
bool workload_measure_round(const arguments *given, gpurun_context *context, cJSON *results);

#endif
