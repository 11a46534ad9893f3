#include "runtime/activity.h"

#include "runtime/context.h"
#include "runtime/numbers.h"
#include "runtime/usage.h"

#include <pthread.h>
#include <stdlib.h>

// Reporting is put off until this many have gathered, so that it seldom falls among timed work.
enum { BATCH = 4096 };

typedef struct known_kernel {
    cl_kernel kernel; // retained, so that no other gets its address
    char name[256];
    bool asked;
    gpurun_kernel_usage usage;
    struct known_kernel *next;
} known_kernel;

typedef struct pending_activity {
    gpurun_activity activity;
    cl_event event;
    double enqueued_ms; // by the host's clock, just afterwards
    known_kernel *kernel;
    struct pending_activity *next;
} pending_activity;

static pthread_mutex_t observer_lock = PTHREAD_MUTEX_INITIALIZER;
static gpurun_observer next_observer;

void gpurun_observe(const gpurun_observer *observer)
{
    pthread_mutex_lock(&observer_lock);
    next_observer = observer ? *observer : (gpurun_observer){0};
    pthread_mutex_unlock(&observer_lock);
}

void gpurun_activity_open(gpurun_context *context)
{
    pthread_mutex_lock(&observer_lock);
    context->log.observer = next_observer;
    pthread_mutex_unlock(&observer_lock);
}

static double event_ms(cl_event event, cl_profiling_info moment)
{
    cl_ulong nanoseconds = 0;
    clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    return (double)nanoseconds / 1e6;
}

static bool has_ended(const pending_activity *entry)
{
    cl_int state = CL_COMPLETE;
    clGetEventInfo(entry->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

// A queue may lack profiling, and some drivers only count 0, 1, 2, 3.
static bool has_times(const pending_activity *entry)
{
    return event_ms(entry->event, CL_PROFILING_COMMAND_END) >
           event_ms(entry->event, CL_PROFILING_COMMAND_QUEUED) + 1e-4;
}

// The host's time was read just after each command was queued, so the least difference is the best.
static void align_clocks(activity_log *log)
{
    for (const pending_activity *each = log->first; each && has_ended(each); each = each->next) {
        double offset = each->enqueued_ms - event_ms(each->event, CL_PROFILING_COMMAND_QUEUED);
        if (has_times(each) && (!log->has_offset || offset < log->offset_ms))
            log->offset_ms = offset, log->has_offset = true;
    }
}

static void add_usage(gpurun_context *context, known_kernel *known, gpurun_activity *activity)
{
    if (!known->asked)
        known->usage = gpurun_usage_of(context, known->kernel, known->name);
    known->asked = true;
    int64_t local_bytes = activity->usage.local_bytes;
    activity->usage = known->usage;
    activity->usage.local_bytes = local_bytes;
    gpurun_usage_add_occupancy(context->info.device, activity->local, &activity->usage);
}

static void report(gpurun_context *context, pending_activity *entry)
{
    const activity_log *log = &context->log;
    gpurun_activity *activity = &entry->activity;
    activity->start_ms = activity->end_ms = entry->enqueued_ms;
    if (has_times(entry)) {
        activity->start_ms = event_ms(entry->event, CL_PROFILING_COMMAND_START) + log->offset_ms;
        activity->end_ms = event_ms(entry->event, CL_PROFILING_COMMAND_END) + log->offset_ms;
    }
    if (entry->kernel && log->observer.with_usage)
        add_usage(context, entry->kernel, activity);
    log->observer.take(log->observer.user, activity);
}

static void drain(gpurun_context *context, bool closing)
{
    activity_log *log = &context->log;
    align_clocks(log);
    for (pending_activity *entry; (entry = log->first) && (closing || has_ended(entry));) {
        if (has_ended(entry))
            report(context, entry);
        log->first = entry->next;
        log->pending--;
        clReleaseEvent(entry->event);
        free(entry);
    }
}

void gpurun_activity_close(gpurun_context *context)
{
    // The context's own two queues have finished, but rusticl may not yet have marked every event.
    for (pending_activity *each = context->log.first; each; each = each->next)
        if (each->activity.queue < 2)
            clWaitForEvents(1, &each->event);
    drain(context, true);
    for (known_kernel *known; (known = context->log.kernels);) {
        context->log.kernels = known->next;
        clReleaseKernel(known->kernel);
        free(known);
    }
}

static unsigned queue_number(gpurun_context *context, cl_event event)
{
    cl_command_queue queue = NULL, *known = context->log.queues;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    known[0] = context->info.queue;
    known[1] = context->transfer_queue;
    unsigned number = 0;
    while (number + 1 < NUMBERED_QUEUES && known[number] != queue && (number < 2 || known[number]))
        number++;
    known[number] = queue;
    return number;
}

cl_event *gpurun_activity_event(gpurun_context *context)
{
    return context->log.observer.take ? &context->log.latest : NULL;
}

// Watching is never worth a failure, so without memory the activity goes unreported.
static void add(gpurun_context *context, const gpurun_activity *activity, known_kernel *kernel,
                cl_event event)
{
    activity_log *log = &context->log;
    event = event ? event : log->latest;
    pending_activity *entry = event ? malloc(sizeof *entry) : NULL;
    if (entry && clRetainEvent(event) != CL_SUCCESS)
        RELEASE(free, entry);
    if (entry) {
        *entry = (pending_activity){*activity, event, gpurun_clock_ms(), kernel, NULL};
        entry->activity.device = context->info.device;
        entry->activity.queue = queue_number(context, event);
        *(log->first ? &log->last->next : &log->first) = entry;
        log->last = entry;
    }
    RELEASE(clReleaseEvent, log->latest);
    if (entry && ++log->pending % BATCH == 0)
        drain(context, false);
}

void gpurun_observe_transfer(gpurun_context *context, gpurun_activity_kind kind, uint64_t bytes,
                             cl_event event)
{
    if (context && context->log.observer.take)
        add(context, &(gpurun_activity){.kind = kind, .name = "", .bytes = bytes}, NULL, event);
}

static known_kernel *know_kernel(activity_log *log, cl_kernel kernel)
{
    known_kernel *known = log->kernels;
    while (known && known->kernel != kernel)
        known = known->next;
    if (known || !(known = calloc(1, sizeof *known)))
        return known;
    if (clRetainKernel(kernel) != CL_SUCCESS) {
        free(known);
        return NULL;
    }
    known->kernel = kernel;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof known->name, known->name, NULL);
    known->next = log->kernels;
    return log->kernels = known;
}

void gpurun_activity_kernel(gpurun_context *context, cl_kernel kernel, const size_t global[3],
                            const size_t local[3], cl_event event)
{
    if (!context->log.observer.take)
        return;
    known_kernel *known = know_kernel(&context->log, kernel);
    gpurun_activity activity = {.kind = GPURUN_ACTIVITY_KERNEL, .name = known ? known->name : ""};
    for (int d = 0; d < 3; d++) {
        activity.global[d] = larger(global[d], 1);
        activity.local[d] = larger(local[d], 1);
    }
    if (context->log.observer.with_usage) // this depends on the arguments of the moment
        activity.usage.local_bytes = gpurun_usage_ask(context, kernel, CL_KERNEL_LOCAL_MEM_SIZE);
    add(context, &activity, known, event);
}

void gpurun_activity_build(gpurun_context *context, const char *name, double start_ms)
{
    gpurun_activity activity = {
        .kind = GPURUN_ACTIVITY_BUILD,
        .name = name,
        .device = context->info.device,
        .start_ms = start_ms,
        .end_ms = gpurun_clock_ms(),
    };
    context->info.build_ms += activity.end_ms - start_ms;
    if (context->log.observer.take)
        context->log.observer.take(context->log.observer.user, &activity);
}
