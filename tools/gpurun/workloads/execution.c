#include "workloads/execution.h"

#include <stdlib.h>
#include <string.h>

// Device memory that an output takes on a device that shares the host's.
#define SHARED_CHUNK_BYTES ((size_t)128 << 20)

// The chunk as the workload sees it: a summary is not streamed, but has a buffer of its own.
static gpurun_chunk current_chunk(const execution *run)
{
    gpurun_chunk chunk = *run->chunk;
    if (run->work->summary)
        chunk.outputs[0] = run->summary;
    return chunk;
}

static gpurun_status run_chunk(void *user, gpurun_span *span)
{
    execution *run = user;
    gpurun_chunk chunk = current_chunk(run);
    gpurun_carry carry = {
        .position = chunk.first,
        .in = run->carries[run->chunks_started % 2],
        .out = run->carries[1 - run->chunks_started % 2],
    };
    return job_kind(run->work)->run(run->work, &chunk, carry, span);
}

// A kernel that writes nothing must not pass on an earlier run's output.
static gpurun_status poison_outputs(void *user)
{
    const execution *run = user;
    gpurun_chunk chunk = current_chunk(run);
    size_t count = run->work->summary ? 1 : chunk.count;
    for (unsigned i = 0; run->checked && i < run->work->output_count; i++) {
        const job_output *output = &run->work->outputs[i];
        size_t size = run->work->shaped.rank ? output_device_bytes(output)
                                             : count * gpurun_type_size(output->type);
        gpurun_status status = gpurun_fill(run->work->context, chunk.outputs[i], 0, size, 0xa5);
        if (status != GPURUN_OK)
            return status;
    }
    return GPURUN_OK;
}

static gpurun_status compute(void *user, const gpurun_chunk *chunk)
{
    execution *run = user;
    if (chunk->first > 0)
        progress_show(&run->progress, (double)chunk->first / (double)run->work->count, "");
    run->chunk = chunk;
    double share = chunk->count ? (double)chunk->count / (double)run->work->count : 1;
    gpurun_status status = stopwatch_run(&run->watch, share, run_chunk, poison_outputs, run);
    run->chunks_started++;
    return status;
}

static void keep_preview(received_output *output, const char *elements, size_t count, size_t size)
{
    for (size_t i = 0; i < count && output->received + i < PREVIEW; i++)
        memcpy(output->first + (output->received + i) * size, elements + i * size, size);
    size_t fresh = count < PREVIEW ? count : PREVIEW;
    memmove(output->last, output->last + fresh * size, (PREVIEW - fresh) * size);
    memcpy(output->last + (PREVIEW - fresh) * size, elements + (count - fresh) * size,
           fresh * size);
}

static gpurun_status consume(void *user, unsigned index, const void *elements, size_t count)
{
    execution *run = user;
    received_output *output = &run->outputs[index];
    if (run->checked && !run->work->mismatch[0])
        job_kind(run->work)->check(run->work, index, elements, output->received, count);
    keep_preview(output, elements, count, gpurun_type_size(run->work->outputs[index].type));
    output->received += count;
    bool saved = !output->writer || array_writer_append(output->writer, elements, count);
    return saved && failure_status() == EXIT_DONE ? GPURUN_OK : GPURUN_STOPPED;
}

static gpurun_status stream_job(execution *run)
{
    const job *work = run->work;
    gpurun_stream_args args = {
        .count = work->count,
        .compute = compute,
        .consume = consume,
        .user = run,
        .times = &run->transfers,
    };
    for (unsigned i = 0; i < work->input_count; i++) {
        args.inputs[i] = work->inputs[i].data;
        args.input_item_sizes[i] = gpurun_type_size(work->inputs[i].type);
    }
    for (unsigned i = 0; i < work->output_count && !work->summary; i++)
        args.output_item_sizes[i] = gpurun_type_size(work->outputs[i].type);

    bool shares_memory = gpurun_context_about(work->context)->device->shares_host_memory;
    if (shares_memory && work->given->file_count && !work->whole && !work->summary)
        args.max_chunk_items = SHARED_CHUNK_BYTES / gpurun_type_size(work->outputs[0].type);
    return gpurun_stream(work->context, &args);
}

// For a summary, and for the outputs of a shaped job. A stream downloads its own.
static bool fetch_output(execution *run, unsigned index, cl_mem buffer)
{
    enum { PIECE_BYTES = 16 << 20 };
    job *work = run->work;
    const workload *kind = job_kind(work);
    const job_output *output = &work->outputs[index];
    size_t size = gpurun_type_size(output->type), total = shape_count(&output->shape) * size;
    void *piece = malloc(PIECE_BYTES);
    bool done = piece || fail_no_memory();
    for (size_t at = 0; done && at < total; at += PIECE_BYTES) {
        size_t length = total - at < PIECE_BYTES ? total - at : PIECE_BYTES;
        double start = gpurun_clock_ms();
        done = kind->fetch ? kind->fetch(work, run->chunk, at / size, length / size, piece)
                           : succeeded(gpurun_download(work->context, buffer, at, piece, length));
        run->transfers.download_ms += gpurun_clock_ms() - start;
        done = done && succeeded(consume(run, index, piece, length / size));
    }
    free(piece);
    return done;
}

static bool run_shaped_job(execution *run)
{
    const gpurun_context_info *info = gpurun_context_about(run->work->context);
    if (job_bytes(run->work) > (double)info->memory_bytes)
        return fail_input("%s needs its %.0f bytes on the device at once, and %s has %.0f",
                          run->work->given->command->name, job_bytes(run->work), info->device->name,
                          (double)info->memory_bytes);
    gpurun_chunk chunk;
    run->transfers.chunks = 1;
    bool done = job_upload(run->work, &chunk, &run->transfers.upload_ms) &&
                succeeded(compute(run, &chunk)) && succeeded(gpurun_finish(run->work->context));
    for (unsigned i = 0; done && i < run->work->output_count; i++)
        done = fetch_output(run, i, chunk.outputs[i]);
    if (done && job_kind(run->work)->inspect)
        done = job_kind(run->work)->inspect(run->work, &chunk, run->checked);
    chunk_release(&chunk);
    return done;
}

static bool prepare(execution *run)
{
    const job *work = run->work;
    for (unsigned i = 0; i < work->output_count; i++) {
        const job_output *output = &work->outputs[i];
        if (output->path &&
            !array_writer_open(output->path, output->type, &output->shape, &run->outputs[i].writer))
            return false;
    }
    progress_show(&run->progress, 0, "");
    return succeeded(gpurun_buffer_create(work->context, sizeof(uint64_t), &run->summary)) &&
           succeeded(gpurun_buffer_create(work->context, GPURUN_CARRY_BYTES, &run->carries[0])) &&
           succeeded(gpurun_buffer_create(work->context, GPURUN_CARRY_BYTES, &run->carries[1]));
}

static void clean_up(execution *run)
{
    progress_end(&run->progress);
    stopwatch_release(&run->watch);
    release_buffers((cl_mem[]){run->summary, run->carries[0], run->carries[1]}, 3);
    for (int i = 0; i < JOB_ARRAYS; i++)
        array_writer_close(run->outputs[i].writer);
}

static bool run_job(execution *run)
{
    if (run->work->conduct)
        return run->work->conduct(run);
    return run->work->shaped.rank ? run_shaped_job(run) : succeeded(stream_job(run));
}

bool execute(execution *run)
{
    const job *work = run->work;
    bool done = prepare(run) && (!run->checked || job_prepare_check(run->work)) && run_job(run) &&
                succeeded(stopwatch_collect(&run->watch)) &&
                (!work->summary || fetch_output(run, 0, run->summary)) &&
                succeeded(gpurun_context_check_tuning(work->context));
    array_writer *writers[JOB_ARRAYS];
    for (int i = 0; i < JOB_ARRAYS; i++)
        writers[i] = run->outputs[i].writer;
    done = done && (work->mismatch[0] || array_writers_commit(writers, JOB_ARRAYS));
    clean_up(run);
    return done;
}
