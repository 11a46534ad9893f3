// A context: one device, one in-order queue to compute on, and the kernels and scratch memory that
// go with them. Use a context from one thread at a time; separate contexts are independent.
#ifndef GPURUN_CONTEXT_H
#define GPURUN_CONTEXT_H

#include <gpurun/device.h>

typedef struct gpurun_context gpurun_context;

typedef enum gpurun_schedule {
    GPURUN_SCHEDULE_AUTO,
    GPURUN_SCHEDULE_GPU, // many work-items on neighbouring elements
    GPURUN_SCHEDULE_CPU, // few work-items, each with a long run of vectors
} gpurun_schedule;

// Zero is the default for every field. The strings are copied.
typedef struct gpurun_context_args {
    const char *device;   // see gpurun_device_select
    const char *platform; // likewise
    // Compute on this in-order queue instead of selecting a device. The context retains it.
    cl_command_queue queue;

    const char *path; // one of the device's paths, to use less than the device has
    gpurun_schedule schedule;
    unsigned lanes;         // a power of two up to 64; above 1 it implies the GPU schedule
    uint64_t memory_limit;  // plan as if the device had only this many bytes
    const char *kernel_dir; // read the library's .cl files from here instead of its own copy
    // "NAME=VALUE,..", overriding the algorithms' tuning parameters. It takes the place of the
    // device's tuning file, and "defaults" does only that.
    const char *tuning;
} gpurun_context_args;

// What a context settled on. It owns the handles.
typedef struct gpurun_context_info {
    const gpurun_device *device;
    cl_context context;
    cl_command_queue queue;
    const char *path;
    const char *capabilities; // their names, separated by spaces
    gpurun_schedule schedule; // never AUTO
    unsigned lanes;
    uint64_t memory_bytes;         // the device's, within the memory limit
    uint64_t max_allocation_bytes; // likewise
    double build_ms;               // time spent so far compiling or loading programs
    const char *tuning;            // the parameters in force, given or stored; empty for none
    const char *tuning_file;       // where this device's are stored; NULL if nowhere
    const char *tuning_state;      // of that file: "absent", "current", "stale" or "broken"
    const char *stored_tuning;     // its parameters if it is current; otherwise empty
} gpurun_context_info;

// `args` may be NULL.
GPURUN_API gpurun_status gpurun_context_open(const gpurun_context_args *args,
                                             gpurun_context **context);

// Waits for the context's queues, then frees it. NULL is fine.
GPURUN_API void gpurun_context_close(gpurun_context *context);

GPURUN_API const gpurun_context_info *gpurun_context_about(const gpurun_context *context);

// Waits for everything enqueued on the compute queue.
GPURUN_API gpurun_status gpurun_finish(gpurun_context *context);

// Gives back the scratch memory that the algorithms keep between calls.
GPURUN_API void gpurun_context_trim(gpurun_context *context);

// Fails if `tuning` named a parameter that no call so far has used, which is likely a typing error.
GPURUN_API gpurun_status gpurun_context_check_tuning(const gpurun_context *context);

// Fails if `tuning` is malformed, or names a parameter that no algorithm has. It needs no device.
GPURUN_API gpurun_status gpurun_tuning_check(const char *tuning);

// Replaces the tuning file of the context's device, path, schedule and lanes, which contexts opened
// later then use. The caller answers for the values at every size and type. NULL removes the file.
GPURUN_API gpurun_status gpurun_tuning_store(const gpurun_context *context, const char *tuning);

// A further in-order queue with profiling, for the caller to release.
GPURUN_API gpurun_status gpurun_queue_create(gpurun_context *context, cl_command_queue *queue);

#endif
