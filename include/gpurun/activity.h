// Watching what contexts do: builds, transfers and kernels, on one clock.
#ifndef GPURUN_ACTIVITY_H
#define GPURUN_ACTIVITY_H

#include <gpurun/context.h>

typedef enum gpurun_activity_kind {
    GPURUN_ACTIVITY_BUILD,
    GPURUN_ACTIVITY_KERNEL,
    GPURUN_ACTIVITY_UPLOAD,
    GPURUN_ACTIVITY_DOWNLOAD,
    GPURUN_ACTIVITY_FILL,
} gpurun_activity_kind;

// What a launch takes of a compute unit. A figure that the driver does not tell is negative.
typedef struct gpurun_kernel_usage {
    int64_t registers;      // for each work-item
    int64_t spill_bytes;    // likewise: what is stored to memory for lack of registers
    int64_t private_bytes;  // likewise
    int64_t local_bytes;    // for each work-group, with the arguments
    double occupancy;       // the share of a unit's work-items that can be resident at once
    const char *limited_by; // "registers", "local memory", "groups" or "work-items"; or NULL
} gpurun_kernel_usage;

// Valid during the observer's call. Later releases add fields at the end.
typedef struct gpurun_activity {
    gpurun_activity_kind kind;
    const char *name; // of the kernel or the file; empty for a transfer
    const gpurun_device *device;
    unsigned queue;          // 0 computes, 1 does a stream's transfers, and the caller's own follow
    double start_ms, end_ms; // by gpurun_clock_ms
    uint64_t bytes;          // of a transfer
    size_t global[3], local[3]; // of a kernel
    gpurun_kernel_usage usage;  // likewise, if it was asked for
} gpurun_activity;

typedef struct gpurun_observer {
    // Called in the thread that uses the context, some time after the activity has ended: at the
    // latest when the context closes. It must not use that context.
    void (*take)(void *user, const gpurun_activity *activity);
    void *user;
    bool with_usage; // which may cost each kernel one more compilation
} gpurun_observer;

// Observes the contexts that the process opens from now on; NULL for none. The struct is copied.
GPURUN_API void gpurun_observe(const gpurun_observer *observer);

// Tells the context's observer, if it has one, of a transfer that you enqueued yourself.
GPURUN_API void gpurun_observe_transfer(gpurun_context *context, gpurun_activity_kind kind,
                                        uint64_t bytes, cl_event event);

#endif
