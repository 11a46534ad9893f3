// --profile and --trace, for any command: both watch the library's activities.
#ifndef CLI_RUN_OBSERVATION_H
#define CLI_RUN_OBSERVATION_H

#include "command.h"
#include "selection.h"

#include <gpurun/activity.h>

bool observation_start(const arguments *given);
// Once every context is closed: adds the profile to the report, and saves the trace.
bool observation_finish(cJSON *report);
void observation_close(void);

// A device's place in a table of MAX_SELECTED. One with the index -1 gets the last.
static inline int device_slot(const gpurun_device *device)
{
    return (device->index + MAX_SELECTED) % MAX_SELECTED;
}

// The profile: one entry for each kernel in each shape.
void profile_add(const gpurun_activity *launch);
// Gives the list, slowest first, and starts afresh.
cJSON *profile_take(void);

// The trace, in Chrome's JSON format. Its times count from trace_begin.
void trace_begin(void);
void trace_add(const gpurun_activity *activity, FILE *out);
void trace_end(FILE *out);

#endif
