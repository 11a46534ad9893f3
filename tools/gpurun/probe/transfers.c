// The probe of transfers. Data makes round trips: up, through a kernel that inverts it, and down.
#define CL_TARGET_OPENCL_VERSION 200 // for shared virtual memory, on devices that have it
#include "probe/catalogue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PAGEABLE, PINNED, SHARED } route;

static const char *const curve_names[][2] = {
    {"upload, pageable", "download, pageable"},
    {"upload, pinned", "download, pinned"},
    {"upload, SVM", "download, SVM"},
};

typedef struct {
    laboratory *lab;
    cl_kernel invert, invert_shared;
    cl_mem buffers[2];
    uint32_t *pageable;
    gpurun_pinned pinned;
    void *shared; // NULL without shared virtual memory
    size_t size;  // of the transfers under way
    uint32_t seed;
} endpoints;

static uint32_t *host_words(const endpoints *ends, route way)
{
    return way == PINNED ? ends->pinned.data : ends->pageable;
}

// Coarse-grained memory moves when it is mapped and unmapped, and in between the host copies.
static cl_int move_shared(const endpoints *ends, bool up)
{
    cl_command_queue queue = ends->lab->info->queue;
    cl_int code = clEnqueueSVMMap(queue, CL_TRUE, up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
                                  ends->shared, ends->size, 0, NULL, NULL);
    if (code != CL_SUCCESS)
        return code;
    memcpy(up ? ends->shared : ends->pageable, up ? ends->pageable : ends->shared, ends->size);
    return clEnqueueSVMUnmap(queue, ends->shared, 0, NULL, NULL);
}

// Waits for a command that was enqueued at `start`, and keeps the fastest time.
static void finish_timed(laboratory *lab, double start, cl_int code, double *fastest)
{
    if (lab_try_cl(lab, code, "copying memory"))
        lab_try(lab, gpurun_finish(lab->context));
    *fastest = fmin(*fastest, gpurun_clock_ms() - start);
}

static void move(const endpoints *ends, route way, bool up, cl_mem buffer, double *fastest)
{
    cl_command_queue queue = ends->lab->info->queue;
    void *host = host_words(ends, way);
    double start = gpurun_clock_ms();
    cl_int code;
    if (way == SHARED)
        code = move_shared(ends, up);
    else if (up)
        code = clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, ends->size, host, 0, NULL, NULL);
    else
        code = clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, ends->size, host, 0, NULL, NULL);
    finish_timed(ends->lab, start, code, fastest);
}

static void invert_on_device(const endpoints *ends, route way)
{
    laboratory *lab = ends->lab;
    cl_kernel kernel = way == SHARED ? ends->invert_shared : ends->invert;
    cl_int code = way == SHARED ? clSetKernelArgSVMPointer(kernel, 0, ends->shared)
                                : clSetKernelArg(kernel, 0, sizeof(cl_mem), ends->buffers);
    gpurun_launch_args launch = {.kernel = kernel, .global = {ends->size / 4}};
    if (lab_try_cl(lab, code, "setting a kernel's argument") &&
        lab_try(lab, gpurun_launch(lab->context, &launch)))
        lab_try(lab, gpurun_finish(lab->context));
}

// On the pinned route, the data comes down from a copy that the device has made. An odd number of
// trips leaves the words inverted.
static void plot_round_trips(endpoints *ends, route way)
{
    laboratory *lab = ends->lab;
    uint32_t *words = host_words(ends, way), seed = ++ends->seed;
    for (size_t i = 0; i < ends->size / 4; i++)
        words[i] = seed + i;
    double up = INFINITY, down = INFINITY, across = INFINITY;
    for (int trip = 0; trip < (ends->size > 4 * MIB ? 3 : 9) && lab_running(lab); trip++) {
        move(ends, way, true, ends->buffers[0], &up);
        invert_on_device(ends, way);
        double start = gpurun_clock_ms();
        if (way == PINNED)
            finish_timed(lab, start,
                         clEnqueueCopyBuffer(lab->info->queue, ends->buffers[0], ends->buffers[1],
                                             0, 0, ends->size, 0, NULL, NULL),
                         &across);
        move(ends, way, false, ends->buffers[way == PINNED], &down);
    }
    for (uint32_t i = 0; i < ends->size / 4 && lab_running(lab); i++)
        if (words[i] != ~(seed + i))
            lab_stop(lab, LAB_FAILED, "word %u of a %s is %u, not %u", i, curve_names[way][1],
                     words[i], ~(seed + i));

    double size = (double)ends->size;
    lab_plot(lab, curve_names[way][0], size, size / up / 1e6);
    lab_plot(lab, curve_names[way][1], size, size / down / 1e6);
    if (way == PINNED)
        lab_plot(lab, "on the device", size, size / across / 1e6);
}

// A driver from before OpenCL 2.0 refuses the question.
static void *allocate_shared(const laboratory *lab, size_t size)
{
    cl_device_svm_capabilities kinds = 0;
    clGetDeviceInfo(lab->device->id, CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL);
    return kinds ? clSVMAlloc(lab->info->context, CL_MEM_READ_WRITE, size, 0) : NULL;
}

static void measure_transfers(laboratory *lab)
{
    size_t largest = (size_t)fmin((double)lab_large_size(lab), 256 * MIB);
    cl_program program = lab_build(lab, "commands", lab_wide_group(lab), NULL);
    endpoints ends = {.lab = lab,
                      .invert = lab_kernel(lab, program, "invert"),
                      .invert_shared = lab_kernel(lab, program, "invert"),
                      .buffers = {lab_buffer(lab, largest), lab_buffer(lab, largest)},
                      .pageable = malloc(largest)};
    if (!ends.pageable)
        lab_stop(lab, LAB_FAILED, "the host is out of memory");
    else if (lab_running(lab) &&
             lab_try(lab, gpurun_pinned_create(lab->context, largest, &ends.pinned)))
        ends.shared = allocate_shared(lab, largest);

    for (ends.size = 4 * KIB; ends.size <= largest; ends.size *= 4)
        for (route way = PAGEABLE; way <= (ends.shared ? SHARED : PINNED); way++)
            if (lab_running(lab) && ends.pageable)
                plot_round_trips(&ends, way);

    gpurun_finish(lab->context);
    if (ends.shared)
        clSVMFree(lab->info->context, ends.shared);
    gpurun_pinned_release(lab->context, &ends.pinned);
    free(ends.pageable);
}

static void conclude_transfers(laboratory *lab)
{
    static const char *const routes[] = {"pageable", "pinned", "SVM"};
    curve_point across = curve_last(lab_curve(lab, "on the device"));
    lab_say(lab, "GB/s up and down at %s:", size_text(across.x).text);
    for (route way = PAGEABLE; way <= SHARED; way++) {
        const curve *up = lab_curve(lab, curve_names[way][0]);
        if (up->count == 0)
            lab_say(lab, " the device has no SVM;");
        else
            lab_say(lab, " %s %s and %s;", routes[way], figure_text(curve_last(up).y).text,
                    figure_text(curve_last(lab_curve(lab, curve_names[way][1])).y).text);
    }
    lab_say(lab, " on the device %s", figure_text(across.y).text);
}

const probe transfers_probe = {
    .name = "transfers",
    .title = "Transfers by size and kind of memory",
    .x = {"size", "bytes", "log"},
    .y = {"bandwidth", "GB/s"},
    .measure = measure_transfers,
    .conclude = conclude_transfers,
};
