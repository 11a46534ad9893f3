// Allocates device memory, pinned host memory and the context's scratch.
#include "runtime/context.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

static gpurun_status create(gpurun_context *context, cl_mem_flags flags, size_t size,
                            const void *host, cl_mem *buffer)
{
    if (!context || !buffer)
        return INVALID("creating a buffer needs a context and a place for the buffer");
    *buffer = NULL;
    const gpurun_context_info *info = &context->info;
    // The memory limit stands for device memory, which host memory does not use up.
    bool on_host = flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR);
    uint64_t limit = on_host ? info->device->max_allocation_bytes : info->max_allocation_bytes;
    if (size > limit)
        return FAIL(GPURUN_OUT_OF_MEMORY,
                    "a buffer of %zu bytes is past the allocation limit of %s, %" PRIu64 " bytes",
                    size, info->device->name, limit);
    cl_int code;
    *buffer = clCreateBuffer(info->context, flags, larger(size, 1), (void *)host, &code);
    return CL_STATUS(code, "allocating %zu bytes on %s", size, info->device->name);
}

gpurun_status gpurun_buffer_create(gpurun_context *context, size_t size, cl_mem *buffer)
{
    return create(context, CL_MEM_READ_WRITE, size, NULL, buffer);
}

gpurun_status gpurun_buffer_from_host(gpurun_context *context, const void *data, size_t size,
                                      cl_mem *buffer)
{
    if (context && data && size && context->info.device->shares_host_memory)
        return create(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size, data, buffer);
    TRY(create(context, CL_MEM_READ_ONLY, size, NULL, buffer));
    gpurun_status status = gpurun_upload(context, *buffer, 0, data, size);
    if (status != GPURUN_OK)
        RELEASE(clReleaseMemObject, *buffer);
    return status;
}

gpurun_status gpurun_fill(gpurun_context *context, cl_mem buffer, size_t offset, size_t size,
                          uint8_t byte)
{
    if (!context)
        return INVALID("gpurun_fill needs a context");
    // Drivers fill one pattern at a time, so take the widest that fits.
    uint8_t pattern[16];
    memset(pattern, byte, sizeof pattern);
    size_t bits = offset | size | sizeof pattern;
    if (size)
        TRY_CL(clEnqueueFillBuffer(context->info.queue, buffer, pattern, bits & -bits, offset, size,
                                   0, NULL, gpurun_activity_event(context)),
               "filling %zu bytes", size);
    gpurun_observe_transfer(context, GPURUN_ACTIVITY_FILL, size, NULL);
    return GPURUN_OK;
}

gpurun_status gpurun_pinned_create(gpurun_context *context, size_t size, gpurun_pinned *pinned)
{
    if (!pinned)
        return INVALID("gpurun_pinned_create needs a place for the memory");
    *pinned = (gpurun_pinned){0};
    TRY(create(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &pinned->buffer));
    cl_int code;
    pinned->data =
        clEnqueueMapBuffer(context->info.queue, pinned->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                           0, larger(size, 1), 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        RELEASE(clReleaseMemObject, pinned->buffer);
    return gpurun_waited(context, CL_STATUS(code, "mapping %zu bytes of pinned memory", size));
}

void gpurun_pinned_release(gpurun_context *context, gpurun_pinned *pinned)
{
    if (!context || !pinned || !pinned->buffer)
        return;
    clEnqueueUnmapMemObject(context->info.queue, pinned->buffer, pinned->data, 0, NULL, NULL);
    clReleaseMemObject(pinned->buffer);
    *pinned = (gpurun_pinned){0};
}

static gpurun_status create_scratch(gpurun_context *context, scratch_kind kind, size_t size,
                                    cl_mem *buffer)
{
    TRY(gpurun_buffer_create(context, size, buffer));
    bool starts_zeroed = kind == SCRATCH_COUNTERS || kind == SCRATCH_MAIL;
    gpurun_status status = starts_zeroed ? gpurun_fill(context, *buffer, 0, size, 0) : GPURUN_OK;
    if (status != GPURUN_OK)
        RELEASE(clReleaseMemObject, *buffer);
    return status;
}

gpurun_status gpurun_scratch(gpurun_context *context, scratch_kind kind, size_t size,
                             cl_mem *buffer)
{
    cl_mem *kept = &context->scratch[kind].buffer;
    if (!*kept || context->scratch[kind].size < size) {
        // OpenCL keeps the old buffer alive for the commands that still use it.
        RELEASE(clReleaseMemObject, *kept);
        TRY(create_scratch(context, kind, size, kept));
        context->scratch[kind].size = size;
    }
    *buffer = *kept;
    return GPURUN_OK;
}

gpurun_status gpurun_mailboxes(gpurun_context *context, size_t words, cl_mem *buffer, cl_uint *tag)
{
    enum { TAGS = 1 << 22 };           // MAIL_TAG_BITS in cl/lib/mail.cl
    if (++context->mail_tag == TAGS) { // start again, in cleared memory
        context->mail_tag = 1;
        RELEASE(clReleaseMemObject, context->scratch[SCRATCH_MAIL].buffer);
    }
    *tag = context->mail_tag;
    return gpurun_scratch(context, SCRATCH_MAIL, words * sizeof(cl_ulong), buffer);
}

void gpurun_context_trim(gpurun_context *context)
{
    for (int kind = 0; context && kind < SCRATCH_KINDS; kind++)
        RELEASE(clReleaseMemObject, context->scratch[kind].buffer);
}
