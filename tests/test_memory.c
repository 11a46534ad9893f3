// Buffers, transfers and streams, as on a device that shares the host's memory and one that does
// not.
#include "samples.h"
#include "shapes.h"

#include "runtime/context.h"

#include <string.h>

enum { MEBI = 1 << 20 };

// Any device can take either route, so the context's own record of it is simply changed.
static gpurun_context *open_sharing(bool shares, uint64_t memory_limit)
{
    note_case("%s memory, limit %ju", shares ? "shared" : "separate", (uintmax_t)memory_limit);
    gpurun_context *context = open_context(.memory_limit = memory_limit);
    context->device.about.shares_host_memory = shares;
    return context;
}

TEST(copies_there_and_back)
{
    // Either side of one staging buffer, and enough to use both again.
    static const size_t sizes[] = {0, 1, 4099, 4 * MEBI, 4 * MEBI + 1, 8 * MEBI, 13 * MEBI + 7};
    sample words = sample_random(GPURUN_U64, 2 * MEBI, VALUES_ORDINARY, 1);
    for (int shares = 0; shares < 2; shares++) {
        gpurun_context *context = open_sharing(shares, 0);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            sample bytes = {GPURUN_U8, sizes[i], (char *)words.data + i};
            device_sample copy = device_copy(context, bytes, 3 * i);
            sample part = sample_zeros(GPURUN_U8, sizes[i]);
            assert_ok(gpurun_download(context, copy.buffer, copy.offset, part.data, part.count));
            sample all = device_collect(&copy);
            assert_samples_equal(part, bytes);
            assert_samples_equal(all, bytes);
            sample_free(&part);
            sample_free(&all);
        }
        assert_int_equal(context->staging[0].buffer != NULL, !shares);
        gpurun_context_close(context);
    }
    sample_free(&words);
}

TEST(reports_a_copy_past_the_end)
{
    sample data = sample_zeros(GPURUN_U8, 10 * MEBI);
    for (int shares = 0; shares < 2; shares++) {
        gpurun_context *context = open_sharing(shares, 0);
        cl_mem buffer;
        assert_ok(gpurun_buffer_create(context, data.count, &buffer));
        assert_fails(GPURUN_DEVICE_FAILED, "CL_INVALID_VALUE",
                     gpurun_upload(context, buffer, 1, data.data, data.count));
        assert_contains(gpurun_last_error(), "uploading");
        assert_fails(GPURUN_DEVICE_FAILED, "downloading",
                     gpurun_download(context, buffer, 1, data.data, data.count));
        assert_ok(gpurun_upload(context, buffer, 0, data.data, data.count));
        clReleaseMemObject(buffer);
        gpurun_context_close(context);
    }
    sample_free(&data);
}

TEST(reads_host_memory_in_place_only_if_shared)
{
    static const _Alignas(4096) char text[4096] = "in place";
    for (int shares = 0; shares < 2; shares++) {
        gpurun_context *context = open_sharing(shares, 0);
        cl_mem buffer;
        void *host;
        char got[sizeof text];
        assert_ok(gpurun_buffer_from_host(context, text, sizeof text, &buffer));
        clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
        assert_ptr_equal(host, shares ? text : NULL);
        assert_ok(gpurun_download(context, buffer, 0, got, sizeof got));
        assert_memory_equal(got, text, sizeof text);
        clReleaseMemObject(buffer);
        gpurun_context_close(context);
    }
}

TEST(fills_any_range_and_reads_it_into_pinned_memory)
{
    gpurun_context *context = default_context();
    gpurun_pinned pinned;
    cl_mem buffer;
    assert_ok(gpurun_pinned_create(context, 32, &pinned));
    assert_ok(gpurun_buffer_create(context, 32, &buffer));
    assert_ok(gpurun_fill(context, buffer, 0, 32, '.'));
    assert_ok(gpurun_fill(context, buffer, 1, 3, 'a'));
    assert_ok(gpurun_fill(context, buffer, 8, 16, 'b'));
    assert_ok(gpurun_fill(context, buffer, 30, 0, 'c'));
    assert_ok(gpurun_download(context, buffer, 0, pinned.data, 32));
    assert_memory_equal(pinned.data, ".aaa....bbbbbbbbbbbbbbbb........", 32);
    gpurun_pinned_release(context, &pinned);
    assert_null(pinned.data);
    gpurun_pinned_release(context, &pinned);
    clReleaseMemObject(buffer);
}

TEST(keeps_to_the_memory_limit)
{
    gpurun_context *context = open_context(.memory_limit = 4096);
    cl_mem buffer;
    assert_fails(GPURUN_OUT_OF_MEMORY, "4096 bytes", gpurun_buffer_create(context, 4097, &buffer));
    assert_null(buffer);
    gpurun_context_close(context);
}

// A stream that copies its two inputs, of different item sizes, to its two outputs.
typedef struct {
    gpurun_context *context;
    size_t item_sizes[2];
    const char *inputs[2];
    size_t computed, consumed[2];
    size_t stop_at; // `consume` stops the stream past this item, unless it is 0
} echo;

static gpurun_status copy_chunk(void *user, const gpurun_chunk *chunk)
{
    echo *work = user;
    assert_int_equal(chunk->first, work->computed);
    work->computed += chunk->count;
    for (int i = 0; i < 2 && chunk->count; i++) {
        size_t size = work->item_sizes[i];
        assert_int_equal(clEnqueueCopyBuffer(work->context->info.queue, chunk->inputs[i],
                                             chunk->outputs[i], chunk->input_offsets[i] * size, 0,
                                             chunk->count * size, 0, NULL, NULL),
                         CL_SUCCESS);
    }
    return GPURUN_OK;
}

static gpurun_status compare_items(void *user, unsigned output, const void *items, size_t count)
{
    echo *work = user;
    size_t size = work->item_sizes[output], first = work->consumed[output];
    expect(memcmp(items, work->inputs[output] + first * size, count * size) == 0,
           "output %u differs among the %zu items from %zu", output, count, first);
    work->consumed[output] += count;
    return work->stop_at && first + count > work->stop_at ? GPURUN_STOPPED : GPURUN_OK;
}

// Gives the number of chunks. `args` has the count and any limit.
static size_t run_echo(echo work, gpurun_stream_args args)
{
    sample data = sample_random(GPURUN_U64, 2 * args.count + 8, VALUES_ORDINARY, 2);
    gpurun_stream_times times;
    for (int i = 0; i < 2; i++) {
        args.inputs[i] = work.inputs[i] = sample_at(data, 1 + 2 * i);
        args.input_item_sizes[i] = args.output_item_sizes[i] = work.item_sizes[i] = i ? 12 : 2;
    }
    args.compute = copy_chunk;
    args.consume = compare_items;
    args.user = &work;
    args.times = &times;
    assert_int_equal(gpurun_stream(work.context, &args), work.stop_at ? GPURUN_STOPPED : GPURUN_OK);
    for (int i = 0; i < 2 && !work.stop_at; i++)
        assert_int_equal(work.consumed[i], args.count);
    sample_free(&data);
    gpurun_context_close(work.context);
    return times.chunks;
}

#define CHUNKS(limit, stop, ...)                                                                   \
    run_echo((echo){open_sharing(shares, limit), .stop_at = (stop)},                               \
             (gpurun_stream_args){__VA_ARGS__})

TEST(streams_in_chunks)
{
    for (int shares = 0; shares < 2; shares++) {
        assert_int_equal(CHUNKS(0, 0, .count = 0), 1);
        assert_int_equal(CHUNKS(0, 0, .count = 1000003), 1);
        assert_int_equal(CHUNKS(0, 0, .count = 1001, .max_chunk_items = 100), 11);
        assert_int_equal(CHUNKS(0, 0, .count = 1200007, .max_chunk_items = 409600), 3);
        assert_true(CHUNKS(65536, 0, .count = 100003) >= 100003 * 2 * 28 / 65536);
    }
}

TEST(stops_when_a_callback_asks)
{
    for (int shares = 0; shares < 2; shares++) // one more chunk is under way by then
        assert_int_equal(CHUNKS(0, 150, .count = 1001, .max_chunk_items = 100), 3);
}

TEST(refuses_a_stream_that_cannot_run)
{
    gpurun_context *context = open_context(.memory_limit = 64);
#define STREAM(...)                                                                                \
    gpurun_stream(context, &(gpurun_stream_args){.compute = copy_chunk, .count = 9, __VA_ARGS__})
    assert_fails(GPURUN_INVALID, "at least one array", STREAM(.user = NULL));
    assert_fails(GPURUN_INVALID, "input 0", STREAM(.input_item_sizes = {4}));
    assert_fails(GPURUN_INVALID, "consume", STREAM(.output_item_sizes = {4}));
    assert_fails(GPURUN_INVALID, "cannot hold two items",
                 STREAM(.output_item_sizes = {40}, .consume = compare_items));
    gpurun_context_close(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_there_and_back),
        cmocka_unit_test(reports_a_copy_past_the_end),
        cmocka_unit_test(reads_host_memory_in_place_only_if_shared),
        cmocka_unit_test(fills_any_range_and_reads_it_into_pinned_memory),
        cmocka_unit_test(keeps_to_the_memory_limit),
        cmocka_unit_test(streams_in_chunks),
        cmocka_unit_test(stops_when_a_callback_asks),
        cmocka_unit_test(refuses_a_stream_that_cannot_run),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
