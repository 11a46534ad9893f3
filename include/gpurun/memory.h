// Buffers, and moving data to and from them. Offsets and sizes here are in bytes.
#ifndef GPURUN_MEMORY_H
#define GPURUN_MEMORY_H

#include <gpurun/context.h>

// The caller releases the buffer with clReleaseMemObject. A size of zero is fine.
GPURUN_API gpurun_status gpurun_buffer_create(gpurun_context *context, size_t size, cl_mem *buffer);

// A read-only buffer with the given contents. A device that shares host memory reads `data` where
// it lies, so keep it unchanged until the buffer is released and the work on it is done.
GPURUN_API gpurun_status gpurun_buffer_from_host(gpurun_context *context, const void *data,
                                                 size_t size, cl_mem *buffer);

// Enqueues setting each of `size` bytes to `byte`, without waiting.
GPURUN_API gpurun_status gpurun_fill(gpurun_context *context, cl_mem buffer, size_t offset,
                                     size_t size, uint8_t byte);

// Host memory that the device's copy engine reaches at full speed, for transfers of your own.
typedef struct gpurun_pinned {
    void *data;
    cl_mem buffer;
} gpurun_pinned;

GPURUN_API gpurun_status gpurun_pinned_create(gpurun_context *context, size_t size,
                                              gpurun_pinned *pinned);
// A zeroed one is fine.
GPURUN_API void gpurun_pinned_release(gpurun_context *context, gpurun_pinned *pinned);

// Both run after the work already on the context's queue, and return when the copy is complete.
// Large copies go through pinned memory.
GPURUN_API gpurun_status gpurun_upload(gpurun_context *context, cl_mem buffer, size_t offset,
                                       const void *data, size_t size);
GPURUN_API gpurun_status gpurun_download(gpurun_context *context, cl_mem buffer, size_t offset,
                                         void *data, size_t size);

enum { GPURUN_STREAM_ARRAYS = 4 };

// Items `first` to `first + count` of each array of a stream.
typedef struct gpurun_chunk {
    size_t first, count;
    cl_mem inputs[GPURUN_STREAM_ARRAYS];
    size_t input_offsets[GPURUN_STREAM_ARRAYS]; // in items
    cl_mem outputs[GPURUN_STREAM_ARRAYS];
} gpurun_chunk;

typedef struct gpurun_stream_times {
    size_t chunks;
    double upload_ms, download_ms; // by the host's clock, without the time in `consume`
} gpurun_stream_times;

// Arrays of `count` items each. A list of arrays ends at the first item size of zero.
typedef struct gpurun_stream_args {
    size_t count;
    const void *inputs[GPURUN_STREAM_ARRAYS];
    size_t input_item_sizes[GPURUN_STREAM_ARRAYS];
    size_t output_item_sizes[GPURUN_STREAM_ARRAYS];
    size_t max_chunk_items; // by default, as many as fit the device

    // Enqueues the work for one chunk on the context's queue. Chunks come in order, and there is at
    // least one.
    gpurun_status (*compute)(void *user, const gpurun_chunk *chunk);
    // Takes the next `count` items of one output. They are valid until it returns.
    gpurun_status (*consume)(void *user, unsigned output, const void *items, size_t count);
    void *user;

    gpurun_stream_times *times; // optional
} gpurun_stream_args;

// Passes host arrays of any size through the device, and returns when all is consumed. Arrays that
// fit go as one chunk; otherwise each chunk's transfers overlap its neighbours' computation. A
// callback that returns anything but GPURUN_OK ends the stream with that status.
GPURUN_API gpurun_status gpurun_stream(gpurun_context *context, const gpurun_stream_args *args);

#endif
