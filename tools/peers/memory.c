// The memory's own rate, which bounds an algorithm that passes over its data once. On a GPU that is
// the driver's copy. On a CPU, all cores copy, or only read if the work writes nothing.
#include "parallel.h"
#include "peer.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const task *work;
    bool on_host, reads_only;
    char *copy;
    volatile uint64_t sink[MAX_PARTS];
} bandwidth;

static void *open_memory(const task *work)
{
    bool on_host = strcmp(work->opencl->device->type, "cpu") == 0;
    bool reads_only = work->output_bytes[0] < work->input_bytes[0];
    if (task_has(work, "sort") || task_has(work, "matmul") || (reads_only && !on_host))
        return NULL;
    bandwidth *self = malloc(sizeof *self);
    char *copy = on_host && !reads_only ? malloc(work->input_bytes[0]) : NULL;
    if (self)
        *self = (bandwidth){work, on_host, reads_only, .copy = copy};
    else
        free(copy);
    return self;
}

static void close_memory(void *state)
{
    free(((bandwidth *)state)->copy);
    free(state);
}

VECTORISED static void move_part(void *state, part mine)
{
    bandwidth *self = state;
    const char *input = self->work->host_inputs[0];
    if (!self->reads_only) {
        memcpy(self->copy + mine.first, input + mine.first, mine.end - mine.first);
        return;
    }
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (size_t i = mine.first / 8; i < mine.end / 8; i++)
        bits |= ((const uint64_t *)input)[i];
    self->sink[mine.number] = bits;
}

static void copy_on_device(const task *work, cl_event *event)
{
    clEnqueueCopyBuffer(work->opencl->queue, work->inputs[0], work->outputs[0], 0, 0,
                        work->input_bytes[0], 0, NULL, event);
}

static void enqueue(void *state)
{
    bandwidth *self = state;
    if (self->on_host)
        parallel_for(self->work->input_bytes[0], move_part, self);
    else
        copy_on_device(self->work, NULL);
}

static void wait_for_copy(void *state)
{
    clFinish(((bandwidth *)state)->work->opencl->queue);
}

static double device_ms(void *state)
{
    bandwidth *self = state;
    double ms = 0, start = gpurun_clock_ms();
    if (self->on_host) {
        enqueue(self);
        return gpurun_clock_ms() - start;
    }
    cl_event event = NULL;
    copy_on_device(self->work, &event);
    gpurun_span_ms(&(gpurun_span){event, event}, &ms);
    clReleaseEvent(event);
    return ms;
}

static double bytes_moved(void *state)
{
    const bandwidth *self = state;
    return (double)self->work->input_bytes[0] * (self->reads_only ? 1 : 2);
}

const peer memory_peer = {
    .name = "memory",
    .open = open_memory,
    .close = close_memory,
    .enqueue = enqueue,
    .wait = wait_for_copy,
    .device_ms = device_ms,
    .bytes_moved = bytes_moved,
};
