// Lesson 6: overlapping transfers. A queue runs its commands in order, but a GPU has engines that
// upload, compute and download at the same time. So cut the data into chunks, and deal them out to
// two queues: one uploads its chunk while the other computes or downloads.
//
// That takes pinned host memory, which the copy engines reach on their own. A CPU has no such
// engines, and gains little.
#include "lesson.h"

enum { CHUNKS = 16, CHUNK_ITEMS = 1 << 20, COUNT = CHUNKS * CHUNK_ITEMS };
static const size_t chunk_bytes = CHUNK_ITEMS * sizeof(cl_uint);

static const char source[] = "kernel void square(global uint *numbers)\n"
                             "{\n"
                             "    numbers[get_global_id(0)] *= numbers[get_global_id(0)];\n"
                             "}\n";

// A queue has a buffer of its own, so its order alone keeps one chunk from overwriting another.
typedef struct {
    cl_command_queue queue;
    cl_mem buffer;
} track;

static void enqueue_chunk(gpurun_context *context, cl_kernel square, const track *own,
                          cl_uint *chunk)
{
    check_cl(clEnqueueWriteBuffer(own->queue, own->buffer, CL_FALSE, 0, chunk_bytes, chunk, 0, NULL,
                                  NULL));
    gpurun_launch_args launch = {
        .kernel = square,
        .args = (gpurun_arg[]){GPURUN_ARG(own->buffer)},
        .arg_count = 1,
        .global = {CHUNK_ITEMS},
        .queue = own->queue,
    };
    check(gpurun_launch(context, &launch));
    check_cl(clEnqueueReadBuffer(own->queue, own->buffer, CL_FALSE, 0, chunk_bytes, chunk, 0, NULL,
                                 NULL));
    check_cl(clFlush(own->queue)); // or the driver may sit on the commands until we wait
}

// Squares all the numbers in place, checks them, and returns the milliseconds.
static double square_all(gpurun_context *context, cl_kernel square, const track *tracks, int used,
                         cl_uint *numbers)
{
    for (cl_uint i = 0; i < COUNT; i++)
        numbers[i] = i;

    double start = gpurun_clock_ms();
    for (size_t chunk = 0; chunk < CHUNKS; chunk++)
        enqueue_chunk(context, square, &tracks[chunk % used], numbers + chunk * CHUNK_ITEMS);
    for (int i = 0; i < used; i++) {
        // rusticl 22.3 needs the marker, or it does not wait for commands that were flushed.
        check_cl(clEnqueueMarkerWithWaitList(tracks[i].queue, 0, NULL, NULL));
        check_cl(clFinish(tracks[i].queue));
    }
    double ms = gpurun_clock_ms() - start;

    for (cl_uint i = 0; i < COUNT; i++)
        require(numbers[i] == i * i, "a square is wrong");
    return ms;
}

int main(void)
{
    gpurun_context *context;
    check(gpurun_context_open(NULL, &context));
    cl_kernel square = build_kernel(context, source);
    gpurun_pinned numbers;
    check(gpurun_pinned_create(context, CHUNKS * chunk_bytes, &numbers));
    track tracks[2];
    for (int i = 0; i < 2; i++) {
        check(gpurun_queue_create(context, &tracks[i].queue));
        check(gpurun_buffer_create(context, chunk_bytes, &tracks[i].buffer));
    }

    square_all(context, square, tracks, 2,
               numbers.data); // drivers allocate and compile at first use
    double one = square_all(context, square, tracks, 1, numbers.data);
    double two = square_all(context, square, tracks, 2, numbers.data);
    printf("%s: %.2f ms on one queue, %.2f ms on two\n",
           gpurun_context_about(context)->device->name, one, two);

    for (int i = 0; i < 2; i++) {
        clReleaseMemObject(tracks[i].buffer);
        clReleaseCommandQueue(tracks[i].queue);
    }
    gpurun_pinned_release(context, &numbers);
    clReleaseKernel(square);
    gpurun_context_close(context);
    return EXIT_SUCCESS;
}
