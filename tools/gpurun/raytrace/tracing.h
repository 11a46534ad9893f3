// The raytrace command has two halves: rays to hits, and pictures. Each is a workload of its own,
// on this state.
#ifndef CLI_RAYTRACE_TRACING_H
#define CLI_RAYTRACE_TRACING_H

#include "raytrace/camera.h"
#include "raytrace/device_tree.h"
#include "raytrace/reference.h"

// Searching the CPU's tree is slow, so that part of a check takes about this many rays.
enum { CHECKED_RAYS = 4096 };

typedef enum { MODE_AO, MODE_DEPTH, MODE_NORMALS, MODE_COST } picture_mode;

// As `pixel` in cl/raytrace/picture.cl.
typedef struct {
    gpurun_hit hit;
    float value;
    uint32_t rays;
} film_pixel;

typedef struct {
    picture_mode mode;
    camera view;
    box bounds;
    uint64_t samples, frames;
    double radius;

    cl_kernel render, deform;
    cl_mem moved_buffer;
    double frame_ms;

    // Of the last frame, once it is fetched.
    host_array film, moved;
    const host_array *mesh;
    float nearest, farthest;
} picture;

typedef struct {
    device_tree tree;
    reference_tree reference;
    size_t rays, hits;
    picture shot;
} tracing;

extern const workload hits_workload, picture_workload;

// Generates the rays that --ray-set names.
bool ray_set_generate(const arguments *given, const selection *devices, const host_array *mesh,
                      host_array *rays);

static inline size_t picture_pixels(const picture *shot)
{
    return shot->view.width * shot->view.height;
}

// Pixels are counted row by row.
static inline gpurun_ray picture_ray(const picture *shot, size_t pixel)
{
    return camera_ray(&shot->view, pixel % shot->view.width, pixel / shot->view.width);
}

void picture_shade(const picture *shot, size_t pixel, uint8_t rgb[3]);
// Adds how many nodes and leaves the rays visited, and how far the lanes of a warp diverged.
void picture_describe_cost(const picture *shot, unsigned lanes, cJSON *result);

// Calls job_mismatch on what is wrong with the film.
void picture_check(job *work, const picture *shot, const reference_tree *reference);
// The share of `count` occlusion rays from a hit that are free, on the CPU.
double picture_free_share(const picture *shot, const reference_tree *reference,
                          const gpurun_ray *ray, gpurun_hit hit, size_t count, uint64_t seed);

#endif
