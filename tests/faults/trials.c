#include "trials.h"

#include "depth/scene.h"
#include "runtime/context.h"
#include "runtime/numbers.h"
#include "samples.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    COUNT = 70000,        // several tiles of each array algorithm
    LONG_COUNT = 2200000, // three pieces of a staged transfer
    SIDE = 128,
    SQUARE_BYTES = 4 * SIDE * SIDE,
    TRIANGLES = 300,
    RAYS = 64,
    WIDTH = 8,
    HEIGHT = 6,
    PIXELS = WIDTH * HEIGHT,
};

struct workspace {
    gpurun_context *context;
    cl_mem input, output;
    gpurun_bvh tree;
    gpurun_span span;
    float *results;
    size_t consumed;
};

// Whole numbers below 200, so that sums of them are exact in any order. They are aligned as a
// device's own buffers are, because other kernels would be compiled for them otherwise.
static _Alignas(4096) float numbers[LONG_COUNT];

static gpurun_status add(workspace *w)
{
    return gpurun_add(w->context, &(gpurun_add_args){w->input, w->input, w->output, .count = COUNT,
                                                     .type = GPURUN_F32, .span = &w->span});
}

static gpurun_status reduce(workspace *w)
{
    return gpurun_reduce(w->context, &(gpurun_reduce_args){w->input, w->output, .count = COUNT,
                                                           .type = GPURUN_I32, .span = &w->span});
}

static gpurun_status scan(workspace *w)
{
    return gpurun_scan(w->context, &(gpurun_scan_args){w->input, w->output, .count = COUNT,
                                                       .type = GPURUN_F32, .span = &w->span});
}

static gpurun_status sort_by(workspace *w, gpurun_sort_method method)
{
    return gpurun_sort(w->context,
                       &(gpurun_sort_args){w->input, w->output, .count = COUNT, .type = GPURUN_U32,
                                           .method = method, .span = &w->span});
}

static gpurun_status radix_sort(workspace *w)
{
    return sort_by(w, GPURUN_SORT_RADIX);
}

static gpurun_status merge_sort(workspace *w)
{
    return sort_by(w, GPURUN_SORT_MERGE);
}

static gpurun_status transpose(workspace *w)
{
    return gpurun_transpose(
        w->context, &(gpurun_transpose_args){w->input, w->output, .rows = SIDE, .columns = SIDE,
                                             .type = GPURUN_F32, .span = &w->span});
}

static gpurun_status matmul(workspace *w)
{
    return gpurun_matmul(w->context, &(gpurun_matmul_args){.a = {w->input},
                                                           .b = {w->input},
                                                           .c = {w->output},
                                                           .m = 40,
                                                           .n = 40,
                                                           .k = 400,
                                                           .precision = GPURUN_PRECISION_F32,
                                                           .span = &w->span});
}

static gpurun_status quantize(workspace *w)
{
    gpurun_quantize_args args = {
        w->input,        w->output,       w->output,       .scales_offset = SIDE * SIDE / 4,
        .rows = SIDE,    .columns = SIDE, .block_rows = 1, .type = GPURUN_F32,
        .span = &w->span};
    TRY(gpurun_quantize(w->context, &args));
    args.values = w->output, args.values_offset = SIDE * SIDE;
    return gpurun_dequantize(w->context, &args);
}

// The tree is built over one soup of triangles, and then fitted to another.
static gpurun_status trace_rays(workspace *w)
{
    TRY(gpurun_buffer_create(w->context, gpurun_bvh_bytes(TRIANGLES), &w->tree.buffer));
    gpurun_bvh_args args = {{w->input, .triangle_count = TRIANGLES}, &w->tree, .span = &w->span};
    TRY(gpurun_bvh_build(w->context, &args));
    args.mesh.vertices_offset = 9 * TRIANGLES;
    TRY(gpurun_bvh_refit(w->context, &args));
    return gpurun_trace(w->context, &(gpurun_trace_args){&w->tree, w->input, w->output,
                                                         .count = RAYS, .span = &w->span});
}

static gpurun_image picture(const workspace *w, size_t which)
{
    return (gpurun_image){w->input, which * 4 * PIXELS, WIDTH, HEIGHT, 4};
}

static gpurun_status disparity(workspace *w)
{
    return gpurun_disparity(w->context,
                            &(gpurun_disparity_args){picture(w, 0), picture(w, 1), 0, 3,
                                                     .disparity = w->output, .span = &w->span});
}

static gpurun_status depth_and_points(workspace *w)
{
    gpurun_view own = {scene_view_camera(0, 3, WIDTH, HEIGHT), picture(w, 0), .map = w->output};
    gpurun_view other = {scene_view_camera(1, 3, WIDTH, HEIGHT), picture(w, 1), .map = w->output};
    TRY(gpurun_depth_map(w->context,
                         &(gpurun_depth_map_args){own, &other, 1, 1, 50, .span = &w->span}));
    other.camera = own.camera; // which agrees with it everywhere
    return gpurun_fuse(w->context, &(gpurun_fuse_args){own, &other, 1, .points = w->output,
                                                       .points_offset = PIXELS, .span = &w->span});
}

static gpurun_status users_kernel(workspace *w)
{
    gpurun_signature signature;
    gpurun_program_args program = {.source =
                                       "typedef float real;\n"
                                       "kernel void twice(const global real *x, global float *y)\n"
                                       "{ y[get_global_id(0)] = 2 * x[get_global_id(0)]; }\n"};
    gpurun_launch_args launch = {.args =
                                     (gpurun_arg[]){GPURUN_ARG(w->input), GPURUN_ARG(w->output)},
                                 .arg_count = 2,
                                 .global = {SIDE},
                                 .span = &w->span};
    TRY(gpurun_kernel_build(w->context, &program, NULL, &launch.kernel, &signature));
    gpurun_status status = gpurun_launch(w->context, &launch);
    clReleaseKernel(launch.kernel);
    assert_int_equal(signature.parameters[0].type, GPURUN_F32);
    return status;
}

static gpurun_status add_chunk(void *user, const gpurun_chunk *chunk)
{
    workspace *w = user;
    size_t offset = chunk->input_offsets[0];
    return gpurun_add(w->context,
                      &(gpurun_add_args){chunk->inputs[0], chunk->inputs[0], chunk->outputs[0],
                                         offset, offset, 0, chunk->count, GPURUN_F32, &w->span});
}

static gpurun_status take_chunk(void *user, unsigned output, const void *items, size_t count)
{
    workspace *w = user;
    memcpy(w->results + w->consumed + output, items, count * sizeof *w->results);
    w->consumed += count;
    return GPURUN_OK;
}

static gpurun_status stream(workspace *w)
{
    TRY(gpurun_stream(w->context, &(gpurun_stream_args){COUNT,
                                                        {numbers},
                                                        {sizeof *numbers},
                                                        {sizeof *w->results},
                                                        COUNT / 2,
                                                        add_chunk,
                                                        take_chunk,
                                                        .user = w}));
    for (size_t i = 0; i < COUNT; i++)
        expect(w->results[i] == 2 * numbers[i], "item %zu of the stream is wrong", i);
    return gpurun_upload(w->context, w->output, 0, w->results + COUNT - 1, sizeof *w->results);
}

static gpurun_status long_copy(workspace *w)
{
    TRY(gpurun_upload(w->context, w->output, 0, numbers, sizeof numbers));
    return gpurun_span_mark(w->context->info.queue, &w->span);
}

const trial trials[] = {
    {"add", add, 4 * COUNT, 4 * COUNT, false},
    {"reduce", reduce, 4 * COUNT, 8, false},
    {"scan", scan, 4 * COUNT, 4 * COUNT, false},
    {"radix sort", radix_sort, 4 * COUNT, 4 * COUNT, false},
    {"merge sort", merge_sort, 4 * COUNT, 4 * COUNT, false},
    {"transpose", transpose, SQUARE_BYTES, SQUARE_BYTES, false},
    {"matmul", matmul, 4 * 40 * 400, 4 * 40 * 40, false},
    {"quantize", quantize, SQUARE_BYTES, 2 * SQUARE_BYTES, false},
    {"rays", trace_rays, 2 * 36 * TRIANGLES, RAYS * sizeof(gpurun_hit), false},
    {"disparity", disparity, 8 * PIXELS, 4 * PIXELS, true},
    {"depth", depth_and_points, 8 * PIXELS, 2 * sizeof(gpurun_point) * PIXELS, true},
    {"user's kernel", users_kernel, 4 * SIDE, 4 * SIDE, false},
    {"stream", stream, 4, 4, false},
    {"long copy", long_copy, 4, sizeof numbers, false},
    {0},
};

const trial *trial_named(const char *name)
{
    const trial *found = trials;
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    assert_non_null(found->name);
    return found;
}

static void make_numbers(void)
{
    uint64_t seed = 0;
    for (size_t i = 0; i < LONG_COUNT; i++)
        numbers[i] = (float)(random_next(&seed) % 200);
}

static gpurun_status run_in(workspace *w, const trial *which, uint64_t *digest)
{
    enum { POISON = 0xa5 };
    TRY(gpurun_buffer_from_host(w->context, numbers, which->input_bytes, &w->input));
    TRY(gpurun_buffer_create(w->context, which->output_bytes, &w->output));
    TRY(gpurun_fill(w->context, w->output, 0, which->output_bytes, POISON));
    TRY(which->enqueue(w));
    memset(w->results, POISON, which->output_bytes);
    uint64_t untouched = XXH3_64bits(w->results, which->output_bytes);
    TRY(gpurun_download(w->context, w->output, 0, w->results, which->output_bytes));
    *digest = XXH3_64bits(w->results, which->output_bytes);
    expect(*digest != untouched, "%s wrote nothing", which->name);
    double ms;
    return gpurun_span_ms(&w->span, &ms);
}

gpurun_status trial_run(const trial *which, gpurun_context *context, uint64_t *digest)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_numbers);
    workspace w = {context, .results = allocate(larger(which->output_bytes, 4 * COUNT))};
    gpurun_status status = run_in(&w, which, digest);
    gpurun_span_release(&w.span);
    RELEASE(clReleaseMemObject, w.input);
    RELEASE(clReleaseMemObject, w.output);
    RELEASE(clReleaseMemObject, w.tree.buffer);
    free(w.results);
    return status;
}

uint64_t trial_digest(const trial *which, gpurun_context *context)
{
    uint64_t digest = 0;
    assert_ok(trial_run(which, context, &digest));
    return digest;
}
