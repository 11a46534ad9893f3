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

static double processor_clock_ms(void)
{
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

// Other programs that take turns on the cores lengthen a CPU's samples, but not this time.
static gpurun_status count_processor_time(stopwatch *watch, double start_ms, unsigned runs)
{
    if (runs == 0 || strcmp(gpurun_context_about(watch->context)->device->type, "cpu") != 0)
        return GPURUN_OK;
    gpurun_status status = gpurun_finish(watch->context);
    watch->processor_ms = (processor_clock_ms() - start_ms) / runs;
    return status;
}

gpurun_status stopwatch_run(stopwatch *watch, double share, timed_run run,
                            gpurun_status (*before_last)(void *user), void *user)
{
    gpurun_status status = stopwatch_collect(watch);
    if (status == GPURUN_OK && watch->warm_up && !watch->calibrated)
        status = warm_up(watch, share, run, user);
    double start_ms = processor_clock_ms();
    for (unsigned sample = 0; status == GPURUN_OK && sample < watch->count; sample++) {
        bool last = sample + 1 == watch->count;
        if (last && share == 1)
            status = count_processor_time(watch, start_ms, sample);
        if (status == GPURUN_OK && last && before_last)
            status = before_last(user);
        if (status == GPURUN_OK)
            status = take_sample(watch, sample, run, user);
    }
    return status;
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

double median_of(const double *values, unsigned count)
{
    double sorted[MAX_SAMPLES];
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}
