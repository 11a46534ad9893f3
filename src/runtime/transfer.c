// A copy engine only reaches pinned memory, and a driver that is handed ordinary memory is several
// times slower. So large copies go through two pinned buffers in turn: the host fills or drains one
// while the engine moves the other.
#include "runtime/transfer.h"

#include "runtime/context.h"
#include "runtime/numbers.h"

#include <string.h>

// Pinning costs time by the byte, and a piece this size already hides the cost of a command.
#define PIECE_BYTES (4 * MIB)

// A stream's `consume` may make transfers of its own while the staging buffers hold its data.
static bool uses_staging(const gpurun_context *context, size_t size)
{
    return size > PIECE_BYTES && !context->info.device->shares_host_memory &&
           !context->staging_busy;
}

static gpurun_status make_staging(gpurun_context *context)
{
    for (int i = 0; i < STAGING_BUFFERS; i++)
        if (!context->staging[i].buffer)
            TRY(gpurun_pinned_create(context, PIECE_BYTES, &context->staging[i]));
    return GPURUN_OK;
}

// If it is the wait itself that fails, the copy goes on, so its event is kept for `settle`.
static gpurun_status wait_for(cl_event *event)
{
    if (*event)
        TRY_CL(clWaitForEvents(1, event), "waiting for a transfer");
    RELEASE(clReleaseEvent, *event);
    return GPURUN_OK;
}

// No copy may still be using a staging buffer when a transfer returns, even after an error.
static gpurun_status settle(gpurun_status status, cl_event pending[STAGING_BUFFERS])
{
    for (int i = 0; i < STAGING_BUFFERS; i++) {
        if (status == GPURUN_OK)
            status = wait_for(&pending[i]);
        if (pending[i])
            clWaitForEvents(1, &pending[i]);
        RELEASE(clReleaseEvent, pending[i]);
    }
    return status;
}

static gpurun_status write_pieces(gpurun_context *context, transfer to, const char *data,
                                  cl_event pending[STAGING_BUFFERS])
{
    for (size_t done = 0, turn = 0; done < to.size; done += PIECE_BYTES, turn ^= 1) {
        size_t size = smaller(PIECE_BYTES, to.size - done);
        void *staging = context->staging[turn].data;
        TRY(wait_for(&pending[turn]));
        memcpy(staging, data + done, size);
        TRY_CL(clEnqueueWriteBuffer(to.queue, to.buffer, CL_FALSE, to.offset + done, size, staging,
                                    0, NULL, &pending[turn]),
               "uploading %zu bytes", to.size);
        gpurun_observe_transfer(context, GPURUN_ACTIVITY_UPLOAD, size, pending[turn]);
        TRY_CL(clFlush(to.queue), "starting an upload");
    }
    return GPURUN_OK;
}

gpurun_status gpurun_transfer_write(gpurun_context *context, transfer to, const void *data)
{
    if (to.size == 0)
        return GPURUN_OK;
    if (!uses_staging(context, to.size)) {
        TRY_CL(clEnqueueWriteBuffer(to.queue, to.buffer, CL_TRUE, to.offset, to.size, data, 0, NULL,
                                    gpurun_activity_event(context)),
               "uploading %zu bytes", to.size);
        gpurun_observe_transfer(context, GPURUN_ACTIVITY_UPLOAD, to.size, NULL);
        // A blocking write only promises that the data was taken, not that it has arrived.
        TRY_CL(clFinish(to.queue), "waiting for an upload");
        return GPURUN_OK;
    }
    TRY(make_staging(context));
    cl_event pending[STAGING_BUFFERS] = {0};
    return settle(write_pieces(context, to, data, pending), pending);
}

static gpurun_status read_pieces(gpurun_context *context, transfer from, transfer_sink sink,
                                 cl_event pending[STAGING_BUFFERS])
{
    size_t step = PIECE_BYTES - PIECE_BYTES % sink.item_size;
    size_t pieces = divide_up(from.size, step);
    for (size_t next = 0; next <= pieces; next++) {
        if (next < pieces) {
            size_t size = smaller(step, from.size - next * step);
            TRY_CL(clEnqueueReadBuffer(from.queue, from.buffer, CL_FALSE, from.offset + next * step,
                                       size, context->staging[next % 2].data, 0, NULL,
                                       &pending[next % 2]),
                   "downloading %zu bytes", from.size);
            gpurun_observe_transfer(context, GPURUN_ACTIVITY_DOWNLOAD, size, pending[next % 2]);
            TRY_CL(clFlush(from.queue), "starting a download");
        }
        if (next > 0) {
            size_t arrived = next - 1;
            TRY(wait_for(&pending[arrived % 2]));
            TRY(sink.take(sink.user, context->staging[arrived % 2].data,
                          smaller(step, from.size - arrived * step)));
        }
    }
    return GPURUN_OK;
}

// With shared memory, mapping copies nothing.
static gpurun_status read_mapped(gpurun_context *context, transfer from, transfer_sink sink)
{
    cl_int code;
    void *data = clEnqueueMapBuffer(from.queue, from.buffer, CL_TRUE, CL_MAP_READ, from.offset,
                                    from.size, 0, NULL, gpurun_activity_event(context), &code);
    TRY(CL_STATUS(code, "mapping %zu bytes", from.size));
    gpurun_observe_transfer(context, GPURUN_ACTIVITY_DOWNLOAD, from.size, NULL);
    gpurun_status status = sink.take(sink.user, data, from.size);
    code = clEnqueueUnmapMemObject(from.queue, from.buffer, data, 0, NULL, NULL);
    code = code == CL_SUCCESS ? clFinish(from.queue) : code;
    return status != GPURUN_OK ? status : CL_STATUS(code, "unmapping %zu bytes", from.size);
}

gpurun_status gpurun_transfer_read(gpurun_context *context, transfer from, transfer_sink sink)
{
    if (from.size == 0)
        return GPURUN_OK;
    if (!uses_staging(context, from.size) || sink.item_size > PIECE_BYTES)
        return read_mapped(context, from, sink);
    TRY(make_staging(context));
    cl_event pending[STAGING_BUFFERS] = {0};
    context->staging_busy = true;
    gpurun_status status = settle(read_pieces(context, from, sink, pending), pending);
    context->staging_busy = false;
    return status;
}

gpurun_status gpurun_upload(gpurun_context *context, cl_mem buffer, size_t offset, const void *data,
                            size_t size)
{
    if (!context || (size && (!buffer || !data)))
        return INVALID("gpurun_upload needs a context, a buffer and data");
    transfer to = {context->info.queue, buffer, offset, size};
    return gpurun_waited(context, gpurun_transfer_write(context, to, data));
}

static gpurun_status append(void *user, const void *data, size_t size)
{
    void **end = user;
    *end = mempcpy(*end, data, size);
    return GPURUN_OK;
}

static gpurun_status download(gpurun_context *context, transfer from, void *data)
{
    if (uses_staging(context, from.size))
        return gpurun_transfer_read(context, from, (transfer_sink){append, &data, 1});
    if (from.size)
        TRY_CL(clEnqueueReadBuffer(from.queue, from.buffer, CL_TRUE, from.offset, from.size, data,
                                   0, NULL, gpurun_activity_event(context)),
               "downloading %zu bytes", from.size);
    gpurun_observe_transfer(context, GPURUN_ACTIVITY_DOWNLOAD, from.size, NULL);
    return GPURUN_OK;
}

gpurun_status gpurun_download(gpurun_context *context, cl_mem buffer, size_t offset, void *data,
                              size_t size)
{
    if (!context || (size && (!buffer || !data)))
        return INVALID("gpurun_download needs a context, a buffer and a place for the data");
    transfer from = {context->info.queue, buffer, offset, size};
    return gpurun_waited(context, download(context, from, data));
}
