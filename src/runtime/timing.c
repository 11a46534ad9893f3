#include "runtime/context.h"

#include <time.h>

gpurun_status gpurun_span_extend(gpurun_span *span, cl_event event)
{
    if (!span)
        return GPURUN_OK;
    RELEASE(clReleaseEvent, span->last);
    span->last = event;
    if (!span->first) {
        TRY_CL(clRetainEvent(event), "starting a span");
        span->first = event;
    }
    return GPURUN_OK;
}

gpurun_status gpurun_span_mark(cl_command_queue queue, gpurun_span *span)
{
    if (!span)
        return GPURUN_OK;
    cl_event event;
    TRY_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event), "enqueueing a marker");
    return gpurun_span_extend(span, event);
}

gpurun_status gpurun_span_ms(const gpurun_span *span, double *ms)
{
    if (!span || !span->first || !span->last || !ms)
        return INVALID("gpurun_span_ms needs a span that holds work, and a place for the time");
    cl_ulong start, end;
    TRY_CL(clWaitForEvents(1, &span->last), "waiting for the device");
    TRY_CL(clGetEventProfilingInfo(span->first, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                   NULL),
           "reading when a command started");
    TRY_CL(clGetEventProfilingInfo(span->last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL),
           "reading when a command ended");
    *ms = end > start ? (double)(end - start) / 1e6 : 0;
    return GPURUN_OK;
}

void gpurun_span_release(gpurun_span *span)
{
    if (!span)
        return;
    RELEASE(clReleaseEvent, span->first);
    RELEASE(clReleaseEvent, span->last);
}

double gpurun_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
