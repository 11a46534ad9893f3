// Runs a trial's kernels: once to check them, and then for their time.
#include "run/sanitizer.h"
#include "run/supervisor.h"
#include "run/trial.h"

#include <unistd.h>

// A plain run is timed again only while that is too short to notice. A sweep or a rate is worth
// more.
#define BRIEF_MS 10.0
#define THOROUGH_MS 300.0
enum { THOROUGH_SAMPLES = 3, USUAL_SAMPLES = 21 };

// A CPU's driver may compile at the first launch, which the time limit is not about.
#define COMPILING_S 30.0

typedef struct {
    trial *owner;
    const launch *step;
    bool first;
} launching;

void trial_fault(trial *self, const char *fault)
{
    self->faults = keep_joined(self->faults, "\n", fault);
}

static void wait_until_running(cl_command_queue queue, cl_event event)
{
    clFlush(queue);
    cl_int state;
    while (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ==
               CL_SUCCESS &&
           state > CL_RUNNING)
        usleep(200);
}

static gpurun_status enqueue(void *user, gpurun_span *span)
{
    const launching *now = user;
    trial *owner = now->owner;
    bool may_compile =
        now->first && span && device_is_cpu(owner->context) && !owner->settings->sanitize;
    gpurun_launch_args args = now->step->args;
    args.span = span;
    supervisor_limit(owner->settings->timeout_s, may_compile ? COMPILING_S : 0);
    gpurun_status status = gpurun_launch(owner->context, &args);
    owner->launched = status == GPURUN_OK;
    if (status == GPURUN_DEVICE_FAILED && now->first) // refused, for the range that was asked for
        return GPURUN_INVALID;
    if (status == GPURUN_OK && may_compile) {
        wait_until_running(gpurun_context_about(owner->context)->queue, span->last);
        supervisor_limit(owner->settings->timeout_s, 0);
    }
    return status;
}

// Launches one step, and waits for it.
static bool take_sample(trial *self, const launch *step, stopwatch *watch, double *ms)
{
    const char *device = gpurun_context_about(self->context)->device->name;
    supervisor_note("kernel %s of %s was running on %s", step->signature.name, self->name, device);
    launching now = {self, step, .first = !watch->calibrated};
    watch->context = self->context;
    watch->count = 1;
    watch->samples[0] = 0;
    bool done = succeeded(stopwatch_run(watch, 1, enqueue, NULL, &now)) &&
                succeeded(stopwatch_collect(watch));
    supervisor_limit(0, 0);
    supervisor_note("cleaning up after kernel %s of %s on %s", step->signature.name, self->name,
                    device);
    *ms = watch->samples[0];
    self->host_clock = self->host_clock || watch->host_clock;
    if (!done && self->launched)
        failure_prefix("kernel %s failed on the device; if it makes a stray access, --sanitize "
                       "finds it: ",
                       step->signature.name);
    return done;
}

static bool check_guards(trial *self, const launch *step)
{
    for (const buffer *each = self->buffers; each; each = each->next) {
        const char *damage;
        if (!buffer_check_guards(self->context, each, &damage))
            return false;
        if (damage)
            trial_fault(self, keep_text("%s %s", step->signature.name, damage));
    }
    return true;
}

static bool run_steps(trial *self, bool with_poison)
{
    double start = gpurun_clock_ms();
    for (const buffer *each = self->buffers; each; each = each->next)
        if ((with_poison || !each->poisoned) && !buffer_restore(self->context, each))
            return false;
    self->upload_ms = gpurun_clock_ms() - start;
    for (launch *step = self->launches; step; step = step->next) {
        stopwatch watch = {0};
        if (!take_sample(self, step, &watch, &step->checked_ms) || !check_guards(self, step))
            return false;
    }
    return true;
}

// The simulator takes poison for data, so reading an output too early shows only without it.
static bool run_sanitized(trial *self)
{
    bool has_poison = false;
    for (const buffer *each = self->buffers; each; each = each->next)
        has_poison = has_poison || each->poisoned;
    sanitizer_skip(); // the kernels that work out structs copy their padding
    bool done = run_steps(self, false);
    sanitizer_collect(self->findings = cJSON_CreateArray());
    if (done && has_poison && !self->findings->child) {
        supervisor_route_prints(PRINTS_DROPPED);
        done = run_steps(self, true);
        sanitizer_collect(self->findings);
    }
    for (const cJSON *finding = self->findings->child; finding; finding = finding->next)
        trial_fault(self, sanitizer_finding_text(finding));
    return done;
}

bool trial_run(trial *self)
{
    supervisor_route_prints(PRINTS_TO_STDERR);
    bool done = self->settings->sanitize ? run_sanitized(self) : run_steps(self, true);
    double start = gpurun_clock_ms();
    for (buffer *each = self->buffers; done && each; each = each->next) {
        bool saved = setting_value(self->test->saves, each->name);
        bool for_others = self->may_be_baseline && !each->expected.type;
        if (each->writable || each->expected.type || saved)
            done = buffer_fetch(self->context, each, saved || for_others);
    }
    self->download_ms = gpurun_clock_ms() - start;
    return done;
}

static bool wants_more(const trial *self, double spent_ms, double next_ms)
{
    const test_plan *test = self->test;
    bool thorough = test->sweeps || test->bytes || test->flops;
    if (self->faults || self->settings->sanitize)
        return false;
    if (self->settings->repeat)
        return self->sample_count < self->settings->repeat;
    return (thorough && self->sample_count < THOROUGH_SAMPLES) ||
           (self->sample_count < USUAL_SAMPLES &&
            spent_ms + next_ms < (thorough ? THOROUGH_MS : BRIEF_MS));
}

// A kernel that works in place would otherwise be timed on its own output, such as sorted keys.
static bool time_once(trial *self, stopwatch *watch)
{
    for (const buffer *each = self->buffers; each; each = each->next)
        if (each->changed && !each->poisoned && !buffer_restore(self->context, each))
            return false;
    for (const launch *step = self->launches; step; step = step->next)
        if (!take_sample(self, step, watch, &step->samples[self->sample_count]))
            return false;
    self->sample_count++;
    return true;
}

bool trial_time(trial *self)
{
    for (buffer *each = self->buffers; each; each = each->next)
        if (!buffer_give_back(self->context, each))
            return false;
    double next_ms = self->upload_ms, start = gpurun_clock_ms();
    size_t most = self->settings->repeat ? self->settings->repeat : USUAL_SAMPLES;
    for (launch *step = self->launches; step; step = step->next) {
        step->samples = keep(most * sizeof *step->samples);
        next_ms += step->samples[0] = step->checked_ms;
    }
    supervisor_route_prints(PRINTS_DROPPED);
    stopwatch watch = {.calibrated = true, .host_clock = self->host_clock};
    bool done = true;
    while (done && wants_more(self, gpurun_clock_ms() - start, next_ms))
        done = time_once(self, &watch);
    if (self->sample_count == 0) // the checked run has to do
        self->sample_count = 1;
    return done;
}
