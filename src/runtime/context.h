// The inside of a context, and what it offers to the algorithms.
#ifndef GPURUN_RUNTIME_CONTEXT_H
#define GPURUN_RUNTIME_CONTEXT_H

#include "runtime/activity.h"
#include "runtime/error.h"
#include "runtime/target.h"
#include "runtime/tuning.h"

#include <gpurun/runtime.h>

// OpenCL's release functions refuse NULL, and some drivers crash on it.
#define RELEASE(release, object)                                                                   \
    do {                                                                                           \
        if (object)                                                                                \
            release(object);                                                                       \
        (object) = NULL;                                                                           \
    } while (0)

typedef enum {
    SCRATCH_DESCRIPTORS, // of matrices, for a copy engine
    SCRATCH_SMALL,       // partial results and tables
    SCRATCH_LARGE,       // a second copy of the data
    SCRATCH_LARGE_2,     // and of the data that goes with it
    SCRATCH_COUNTERS,    // zero between calls: a kernel that counts in it also resets it
    SCRATCH_MAIL,        // see gpurun_mailboxes
    SCRATCH_KINDS,
} scratch_kind;

enum { STAGING_BUFFERS = 2 };

struct gpurun_context {
    gpurun_context_info info;
    device_record device;
    kernel_target target;
    char capability_names[128];
    char *kernel_dir;
    tuning_overrides tuning;
    char *tuning_file, *given_tuning;
    char stored_tuning[TUNING_TEXT_SIZE];
    activity_log log;

    const struct matrix_unit *matrix_units[8]; // by precision, once tested
    struct library_program *programs;
    struct {
        cl_mem buffer;
        size_t size;
    } scratch[SCRATCH_KINDS];
    cl_uint mail_tag;

    // Both are made on first use.
    cl_command_queue transfer_queue;
    gpurun_pinned staging[STAGING_BUFFERS];
    bool staging_busy;
};

// A context for a target that is already chosen. With no `queue`, it makes its own.
gpurun_status gpurun_context_open_for(const device_record *device, const kernel_target *target,
                                      cl_command_queue queue, gpurun_context **context);

static inline bool gpurun_can(const gpurun_context *context, capability wanted)
{
    return context->target.capabilities & wanted;
}

// At least `size` bytes, owned by the context, and valid until the next request for this kind. The
// queue is in order, so successive calls can share them.
gpurun_status gpurun_scratch(gpurun_context *context, scratch_kind kind, size_t size,
                             cl_mem *buffer);

// Scratch for cl/lib/mail.cl, and a tag that no word in it has yet.
gpurun_status gpurun_mailboxes(gpurun_context *context, size_t words, cl_mem *buffer, cl_uint *tag);

// Passes on the status of something that waited for the device. A failure may mean that kernels
// before it never ran, and left counters uncleared, so the scratch memory is then given up.
static inline gpurun_status gpurun_waited(gpurun_context *context, gpurun_status status)
{
    if (status != GPURUN_OK)
        gpurun_context_trim(context);
    return status;
}

// Takes over the event of a command that was just enqueued.
gpurun_status gpurun_span_extend(gpurun_span *span, cl_event event);
// Gives a span something to time when there was no work.
gpurun_status gpurun_span_mark(cl_command_queue queue, gpurun_span *span);

#endif
