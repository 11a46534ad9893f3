// The PatchMatch search that rectified pairs and calibrated views share.
#ifndef GPURUN_MATCHER_H
#define GPURUN_MATCHER_H

#include "depth/operands.h"

enum { MAX_LEVELS = 9 };

// As in cl/depth/level.cl.
typedef struct {
    cl_int width, height;
    cl_int pitch, rows;
    cl_int layers;
    cl_int shrink, stride;
    cl_uint colours, planes, guides;
    cl_uint other_colours, other_planes;
    cl_int other_pitch, other_rows;
    cl_uint first_group, seed, pass;
    cl_float least, most;
    cl_float slope;
    cl_float smoothness, step;
} level;

typedef struct {
    const gpurun_image *image;
    // Three rows that take the reference's (x, y, 1, disparity) to this image. Pairs need none.
    cl_float16 projection;
} layer;

typedef struct {
    // Set by the caller.
    gpurun_context *context;
    bool rectified;
    layer layers[GPURUN_MAX_SOURCES + 1]; // the reference first
    unsigned layer_count;
    float least, most, slope;
    uint64_t seed;
    gpurun_span *span;

    library_program *program;
    unsigned group_size, tile_width, tile_height;
    bool textures;
    cl_mem memory, features;
    level levels[MAX_LEVELS]; // the finest first
    unsigned level_count;
} matcher;

// Leaves a plane for each pixel in levels[0].
gpurun_status gpurun_matcher_search(matcher *self);

typedef struct {
    const char *kernel;
    unsigned width, height, layers; // of the grid of cells
    const gpurun_arg *args;         // after those that all kernels take
    unsigned arg_count;
} matcher_launch;

gpurun_status gpurun_matcher_launch(matcher *self, level at, const matcher_launch *launch);

// Lets the neighbours see the disparities of the first `sides` layers.
gpurun_status gpurun_matcher_publish(matcher *self, level at, unsigned sides, bool renew_trust);

#endif
