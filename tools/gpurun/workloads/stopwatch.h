// Times the runs of a job. A job may come in chunks; a sample is then the sum over them.
#ifndef CLI_STOPWATCH_H
#define CLI_STOPWATCH_H

#include <gpurun/runtime.h>

enum { MAX_SAMPLES = 1000 };

typedef gpurun_status (*timed_run)(void *user, gpurun_span *span);

typedef struct {
    gpurun_context *context;
    bool warm_up;
    unsigned count;          // of samples; zero to choose from the warm-up's time
    bool brief;              // choose for one round of many, rather than for a whole measurement
    bool calibrated;         // whether the clock has been chosen
    bool host_clock;         // the device's events cannot be believed
    double earlier_build_ms; // what the context had spent before this job
    double processor_ms;     // on a CPU, what one run took of all cores together; or else zero
    double samples[MAX_SAMPLES];
    gpurun_span pending[MAX_SAMPLES];
} stopwatch;

// Runs one chunk, which is `share` of the job, once for each sample. `before_last`, if any, is
// called just before the run whose output stays.
gpurun_status stopwatch_run(stopwatch *watch, double share, timed_run run,
                            gpurun_status (*before_last)(void *user), void *user);

// Waits for the runs so far, and adds their times to the samples.
gpurun_status stopwatch_collect(stopwatch *watch);
void stopwatch_release(stopwatch *watch);

// Both take MAX_SAMPLES values at most, and a median needs at least one.
void sort_times(const double *values, unsigned count, double *sorted);
double median_of(const double *values, unsigned count);

#endif
