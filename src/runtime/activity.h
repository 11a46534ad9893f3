// Keeps the events of a context's commands until they have ended, for its observer.
#ifndef GPURUN_RUNTIME_ACTIVITY_H
#define GPURUN_RUNTIME_ACTIVITY_H

#include <gpurun/activity.h>

enum { NUMBERED_QUEUES = 16 };

typedef struct {
    gpurun_observer observer;
    cl_event latest; // see gpurun_activity_event
    struct pending_activity *first, *last;
    unsigned pending;
    struct known_kernel *kernels;
    cl_command_queue queues[NUMBERED_QUEUES];
    bool has_offset;
    double offset_ms; // from the device's clock to the host's
} activity_log;

void gpurun_activity_open(gpurun_context *context);
// Reports what has ended, and drops the rest.
void gpurun_activity_close(gpurun_context *context);

// For a command whose event only an observer needs: where to put that, or NULL. The next of the two
// calls below takes it over, if its own `event` is NULL.
cl_event *gpurun_activity_event(gpurun_context *context);
void gpurun_activity_kernel(gpurun_context *context, cl_kernel kernel, const size_t global[3],
                            const size_t local[3], cl_event event);
// The other is gpurun_observe_transfer.

// It ends now, and adds to the context's time for builds.
void gpurun_activity_build(gpurun_context *context, const char *name, double start_ms);

#endif
