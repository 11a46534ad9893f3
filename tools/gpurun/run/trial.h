// A trial is one test, at one point of its sweep, on one device.
#ifndef CLI_RUN_TRIAL_H
#define CLI_RUN_TRIAL_H

#include "run/buffer.h"
#include "workloads/stopwatch.h"

typedef struct {
    double timeout_s; // for one launch; 0 for none
    uint64_t repeat, seed;
    bool sanitize;
} trial_settings;

// A step, built and bound.
typedef struct launch {
    const step_plan *plan;
    setting *defines; // with the point's
    gpurun_program_args program;
    gpurun_signature signature;
    gpurun_launch_args args;
    cl_sampler *samplers; // by parameter
    double checked_ms, *samples;
    struct launch *next;
} launch;

typedef struct {
    const test_plan *test;
    const setting *point;
    const trial_settings *settings;
    gpurun_context *context;
    loaded_file **files;
    bool may_be_baseline; // for later trials

    const char *name;
    launch *launches;
    buffer *buffers;
    bool launched; // a failure from here on is the device's, and says nothing of the point
    bool host_clock;
    unsigned sample_count;
    double build_ms, upload_ms, download_ms, median_ms;
    uint64_t bytes, flops; // zero if not given
    const char *faults;    // what the checks found, a line for each; or NULL
    cJSON *findings;       // the sanitizer's
} trial;

// Builds the kernels, and binds their arguments. Release the trial even if that fails.
bool trial_prepare(trial *self);
void trial_release(trial *self);
// For trial_prepare.
bool launch_bind(trial *self, launch *step);
bool trial_check_shared_names(const trial *self);

// The checked run: from poisoned outputs and restored inputs to the buffers' results.
bool trial_run(trial *self);
// Further runs, for the time alone. Only results to be saved or compared again outlast them.
bool trial_time(trial *self);

// The outputs of an earlier trial, for those that have no expectation.
typedef struct {
    const char *source; // NULL while there is none
    buffer *buffers;
} baseline;

// Judges the results, and describes the outputs.
cJSON *trial_judge(trial *self, const baseline *earlier);
cJSON *trial_describe(trial *self, cJSON *outputs);
// Takes the results out of the trial.
void baseline_take(baseline *self, trial *from);
void baseline_release(baseline *self);

// Adds a line to `faults`.
void trial_fault(trial *self, const char *fault);
// For reading the contents of the buffer or parameter of that name.
value_scope trial_scope(const trial *self, const launch *step, const char *name);

#endif
