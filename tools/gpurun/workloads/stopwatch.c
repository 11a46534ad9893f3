#include "workloads/stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    double ms, fewest, most;
} sampling;

static const sampling usual = {300, 3, 21}, brief = {8, 2, 64};

// Runs once and waits. The host's time leaves out compiling.
static gpurun_status run_and_wait(stopwatch *watch, timed_run run, void *user, gpurun_span *span,
                                  double *host_ms)
{
    const gpurun_context_info *info = gpurun_context_about(watch->context);
    gpurun_status status = gpurun_finish(watch->context);
    double start = gpurun_clock_ms() - info->build_ms;
    if (status == GPURUN_OK)
        status = run(user, span);
    if (status == GPURUN_OK)
        status = gpurun_finish(watch->context);
    *host_ms = gpurun_clock_ms() - info->build_ms - start;
    return status;
}

// Some drivers' events all last a nanosecond, or are off by a factor. The first run shows that.
static gpurun_status calibrate(stopwatch *watch, timed_run run, void *user, double *ms)
{
    gpurun_span span = {0};
    double host_ms = 0, device_ms = 0;
    gpurun_status status = run_and_wait(watch, run, user, &span, &host_ms);
    bool timed = status == GPURUN_OK && gpurun_span_ms(&span, &device_ms) == GPURUN_OK;
    gpurun_span_release(&span);
    watch->calibrated = true;
    watch->host_clock = !timed || device_ms < 1e-4 || device_ms > 1.1 * host_ms + 0.1;
    *ms = watch->host_clock ? host_ms : device_ms;
    return status;
}

static gpurun_status warm_up(stopwatch *watch, double share, timed_run run, void *user)
{
    double ms;
    gpurun_status status = calibrate(watch, run, user, &ms);
    if (status == GPURUN_OK && watch->count == 0) { // the first run may have included a compiler
        status = run_and_wait(watch, run, user, NULL, &ms);
        const sampling *plan = watch->brief ? &brief : &usual;
        watch->count = (unsigned)fmin(fmax(plan->ms * share / ms, plan->fewest), plan->most);
    }
    return status;
}

static gpurun_status take_sample(stopwatch *watch, unsigned sample, timed_run run, void *user)
{
    if (watch->calibrated && !watch->host_clock)
        return run(user, &watch->pending[sample]);
    double ms;
    gpurun_status status = watch->calibrated ? run_and_wait(watch, run, user, NULL, &ms)
                                             : calibrate(watch, run, user, &ms);
    watch->samples[sample] += ms;
    return status;
}

// On a CPU of this host, waits and reads the process's processor time. Other programs that take
// turns on the cores lengthen the samples, but not this.
static gpurun_status read_processor_clock(const stopwatch *watch, double *ms)
{
    const gpurun_device *device = gpurun_context_about(watch->context)->device;
    if (watch->count < 2 || strcmp(device->type, "cpu") != 0 || !device->shares_host_memory)
        return GPURUN_OK;
    gpurun_status status = gpurun_finish(watch->context);
    // Linux adds a thread's time to the process's when the thread goes to sleep.
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    *ms = 1e3 * (double)clock() / CLOCKS_PER_SEC;
    return status;
}

gpurun_status stopwatch_run(stopwatch *watch, double share, timed_run run,
                            gpurun_status (*before_last)(void *user), void *user)
{
    gpurun_status status = stopwatch_collect(watch);
    if (status == GPURUN_OK && watch->warm_up && !watch->calibrated)
        status = warm_up(watch, share, run, user);
    if (status != GPURUN_OK || watch->count == 0)
        return status;

    unsigned last = watch->count - 1;
    double start_ms = 0, end_ms = 0;
    if (share == 1)
        status = read_processor_clock(watch, &start_ms);
    for (unsigned sample = 0; status == GPURUN_OK && sample < last; sample++)
        status = take_sample(watch, sample, run, user);
    if (status == GPURUN_OK && share == 1)
        status = read_processor_clock(watch, &end_ms);
    watch->processor_ms = last ? (end_ms - start_ms) / last : 0;
    if (status == GPURUN_OK && before_last)
        status = before_last(user);
    return status == GPURUN_OK ? take_sample(watch, last, run, user) : status;
}

gpurun_status stopwatch_collect(stopwatch *watch)
{
    gpurun_status status = GPURUN_OK;
    for (unsigned i = 0; i < watch->count && status == GPURUN_OK; i++) {
        double ms = 0;
        if (watch->pending[i].last)
            status = gpurun_span_ms(&watch->pending[i], &ms);
        watch->samples[i] += ms;
    }
    stopwatch_release(watch);
    return status;
}

void stopwatch_release(stopwatch *watch)
{
    for (unsigned i = 0; i < watch->count; i++)
        gpurun_span_release(&watch->pending[i]);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_times(const double *values, unsigned count, double *sorted)
{
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
}

double median_of(const double *values, unsigned count)
{
    double sorted[MAX_SAMPLES];
    sort_times(values, count, sorted);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}
