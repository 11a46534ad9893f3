// Two sets of buffers take turns. While the compute queue works on one chunk, the transfer queue
// drains the chunk before it and then fills in the chunk after it.
#include "runtime/context.h"
#include "runtime/numbers.h"
#include "runtime/transfer.h"

#include <inttypes.h>
#include <unistd.h>

// Chunks that do not all fit gain nothing from being larger, and a device that shares host memory
// takes its buffers from the host.
#define CHUNK_BYTES (128 * MIB)

typedef struct {
    gpurun_chunk chunk;
    gpurun_span computed;
} slot;

typedef struct {
    gpurun_context *context;
    const gpurun_stream_args *args;
    unsigned inputs, outputs;
    size_t chunk_items;
    slot slots[2];
    gpurun_stream_times times;
    unsigned draining; // the output that `consume` is being given
} stream;

static unsigned count_arrays(const size_t item_sizes[GPURUN_STREAM_ARRAYS])
{
    unsigned count = 0;
    while (count < GPURUN_STREAM_ARRAYS && item_sizes[count])
        count++;
    return count;
}

static gpurun_status plan_chunks(stream *work)
{
    const gpurun_stream_args *args = work->args;
    const gpurun_context_info *info = &work->context->info;
    size_t item_bytes = 0, widest = 1;
    for (unsigned i = 0; i < work->inputs + work->outputs; i++) {
        size_t size = i < work->inputs ? args->input_item_sizes[i]
                                       : args->output_item_sizes[i - work->inputs];
        item_bytes += size;
        widest = larger(widest, size);
    }
    if (item_bytes == 0)
        return INVALID("a stream needs at least one array");

    // Leave an eighth for the driver and for scratch memory.
    size_t fitting = (info->memory_bytes - info->memory_bytes / 8) / item_bytes;
    size_t most = smaller(info->max_allocation_bytes / widest,
                          args->max_chunk_items ? args->max_chunk_items : SIZE_MAX);
    work->chunk_items = args->count;
    if (args->count <= smaller(fitting, most))
        return GPURUN_OK;

    work->chunk_items = smaller(smaller(fitting / 2, most), larger(CHUNK_BYTES / item_bytes, 1));
    if (work->chunk_items > 4096) // so that every chunk is as well aligned as the first
        work->chunk_items -= work->chunk_items % 4096;
    if (work->chunk_items == 0)
        return INVALID("%" PRIu64 " bytes of device memory cannot hold two items of %zu bytes",
                       info->memory_bytes, item_bytes);
    return GPURUN_OK;
}

// Drivers read host memory in place only from the start of a page.
static gpurun_status wrap_input(stream *work, gpurun_chunk *chunk, unsigned i, const char *data)
{
    size_t item_size = work->args->input_item_sizes[i], size = chunk->count * item_size;
    size_t lead = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
    if (lead % item_size != 0 || size + lead > work->context->info.device->max_allocation_bytes)
        lead = 0;
    chunk->input_offsets[i] = lead / item_size;
    RELEASE(clReleaseMemObject, chunk->inputs[i]);
    return gpurun_buffer_from_host(work->context, data - lead, size + lead, &chunk->inputs[i]);
}

static gpurun_status load_input(stream *work, gpurun_chunk *chunk, unsigned i)
{
    gpurun_context *context = work->context;
    size_t item_size = work->args->input_item_sizes[i];
    const char *data = work->args->inputs[i];
    if (chunk->count && context->info.device->shares_host_memory)
        return wrap_input(work, chunk, i, data + chunk->first * item_size);
    if (!chunk->inputs[i])
        TRY(gpurun_buffer_create(context, work->chunk_items * item_size, &chunk->inputs[i]));
    transfer to = {context->transfer_queue, chunk->inputs[i], 0, chunk->count * item_size};
    return to.size ? gpurun_transfer_write(context, to, data + chunk->first * item_size)
                   : GPURUN_OK;
}

static gpurun_status start_chunk(stream *work, slot *place, size_t first)
{
    const gpurun_stream_args *args = work->args;
    gpurun_context *context = work->context;
    gpurun_chunk *chunk = &place->chunk;
    chunk->first = first;
    chunk->count = smaller(work->chunk_items, args->count - first);

    double start = gpurun_clock_ms();
    for (unsigned i = 0; i < work->inputs; i++)
        TRY(load_input(work, chunk, i));
    work->times.upload_ms += gpurun_clock_ms() - start;
    for (unsigned i = 0; i < work->outputs; i++)
        if (!chunk->outputs[i])
            TRY(gpurun_buffer_create(context, work->chunk_items * args->output_item_sizes[i],
                                     &chunk->outputs[i]));

    TRY(args->compute(args->user, chunk));
    TRY(gpurun_span_mark(context->info.queue, &place->computed));
    TRY_CL(clFlush(context->info.queue), "starting the work on a chunk");
    work->times.chunks++;
    return GPURUN_OK;
}

static gpurun_status hand_over(void *user, const void *data, size_t size)
{
    stream *work = user;
    const gpurun_stream_args *args = work->args;
    double start = gpurun_clock_ms();
    gpurun_status status = args->consume(args->user, work->draining, data,
                                         size / args->output_item_sizes[work->draining]);
    work->times.download_ms -= gpurun_clock_ms() - start;
    return status;
}

static gpurun_status finish_chunk(stream *work, slot *place)
{
    TRY_CL(clWaitForEvents(1, &place->computed.last), "waiting for the work on a chunk");
    gpurun_span_release(&place->computed);
    double start = gpurun_clock_ms();
    for (work->draining = 0; work->draining < work->outputs; work->draining++) {
        size_t item_size = work->args->output_item_sizes[work->draining];
        transfer from = {work->context->transfer_queue, place->chunk.outputs[work->draining], 0,
                         place->chunk.count * item_size};
        TRY(gpurun_transfer_read(work->context, from, (transfer_sink){hand_over, work, item_size}));
    }
    work->times.download_ms += work->outputs ? gpurun_clock_ms() - start : 0;
    return GPURUN_OK;
}

static gpurun_status run_chunks(stream *work)
{
    size_t chunks = work->args->count ? divide_up(work->args->count, work->chunk_items) : 1;
    for (size_t i = 0; i < chunks; i++) {
        TRY(start_chunk(work, &work->slots[i % 2], i * work->chunk_items));
        if (i > 0)
            TRY(finish_chunk(work, &work->slots[(i - 1) % 2]));
    }
    return finish_chunk(work, &work->slots[(chunks - 1) % 2]);
}

static void release_slot(slot *place)
{
    gpurun_span_release(&place->computed);
    for (int i = 0; i < GPURUN_STREAM_ARRAYS; i++) {
        RELEASE(clReleaseMemObject, place->chunk.inputs[i]);
        RELEASE(clReleaseMemObject, place->chunk.outputs[i]);
    }
}

gpurun_status gpurun_stream(gpurun_context *context, const gpurun_stream_args *args)
{
    if (!context || !args || !args->compute)
        return INVALID("gpurun_stream needs a context and a compute function");
    stream work = {
        .context = context,
        .args = args,
        .inputs = count_arrays(args->input_item_sizes),
        .outputs = count_arrays(args->output_item_sizes),
    };
    if (work.outputs && !args->consume)
        return INVALID("a stream with outputs needs a consume function");
    for (unsigned i = 0; i < work.inputs; i++)
        if (args->count && !args->inputs[i])
            return INVALID("input %u of the stream has no data", i);
    TRY(plan_chunks(&work));
    if (!context->transfer_queue)
        TRY(gpurun_queue_create(context, &context->transfer_queue));

    gpurun_status status = run_chunks(&work);
    if (status != GPURUN_OK) // the device may still be reading the caller's memory
        clFinish(context->info.queue);
    release_slot(&work.slots[0]);
    release_slot(&work.slots[1]);
    if (args->times)
        *args->times = work.times;
    return gpurun_waited(context, status);
}
