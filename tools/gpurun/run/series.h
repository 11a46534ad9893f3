// All the trials of one test: each point of its sweep, on each device.
#ifndef CLI_RUN_SERIES_H
#define CLI_RUN_SERIES_H

#include "run/trial.h"
#include "selection.h"

typedef struct {
    trial_settings settings;
    gpurun_context *contexts[MAX_SELECTED];
    int context_count;
    unsigned lanes; // that they were asked for
    cJSON *report;
} testbed;

// Adds to the report's "results"; and for a sweep, to its "skipped" and "best".
bool series_run(const testbed *bed, const test_plan *test);

#endif
