// Rays to measure with: one for each pixel, tile by tile, or eight from each point that those hit.
#include "raytrace/tracing.h"
#include "workloads/driver.h"
#include "workloads/input.h"

enum { BOUNCES = 8 };

static bool allocate_rays(size_t count, host_array *rays)
{
    return array_allocate(GPURUN_F32,
                          &(array_shape){2, {count, sizeof(gpurun_ray) / sizeof(float)}}, rays);
}

static bool make_primary(const camera *view, host_array *rays)
{
    if (!allocate_rays(view->width * view->height, rays))
        return false;
    gpurun_ray *next = rays->mapping;
    for (size_t item = 0, x, y; item < camera_items(view); item++)
        if (camera_pixel_of(view, item, &x, &y))
            *next++ = camera_ray(view, x, y);
    return true;
}

static bool find_hits(gpurun_context *context, const host_array *mesh, const host_array *rays,
                      host_array *hits)
{
    gpurun_bvh tree = {0};
    gpurun_bvh_args build = {.mesh.triangle_count = mesh_count(mesh), .tree = &tree};
    gpurun_trace_args trace = {.tree = &tree, .count = rays->shape.extent[0]};
    size_t hit_bytes = trace.count * sizeof(gpurun_hit);
    bool done = array_allocate(GPURUN_U8, &(array_shape){1, {hit_bytes}}, hits) &&
                succeeded(gpurun_buffer_from_host(context, mesh->data, mesh->count * sizeof(float),
                                                  &build.mesh.vertices)) &&
                succeeded(gpurun_buffer_from_host(context, rays->data, rays->count * sizeof(float),
                                                  &trace.rays)) &&
                succeeded(gpurun_buffer_create(context, gpurun_bvh_bytes(mesh_count(mesh)),
                                               &tree.buffer)) &&
                succeeded(gpurun_buffer_create(context, hit_bytes, &trace.hits)) &&
                succeeded(gpurun_bvh_build(context, &build)) &&
                succeeded(gpurun_trace(context, &trace)) &&
                succeeded(gpurun_download(context, trace.hits, 0, hits->mapping, hit_bytes));
    release_buffers((cl_mem[]){build.mesh.vertices, trace.rays, tree.buffer, trace.hits}, 4);
    return done;
}

static bool make_bounces(const host_array *mesh, const host_array *primary, const gpurun_hit *hits,
                         host_array *rays)
{
    size_t count = 0;
    for (size_t i = 0; i < primary->shape.extent[0]; i++)
        count += (size_t)hits[i].triangle < mesh_count(mesh);
    if (!allocate_rays(BOUNCES * count, rays))
        return false;
    gpurun_ray *next = rays->mapping;
    for (size_t i = 0; i < primary->shape.extent[0]; i++)
        for (size_t j = 0; j < BOUNCES && (size_t)hits[i].triangle < mesh_count(mesh); j++)
            *next++ = bounce_ray(mesh->data, (const gpurun_ray *)primary->data + i, hits[i], false,
                                 random_at(1, BOUNCES * i + j));
    return true;
}

bool ray_set_generate(const arguments *given, const selection *devices, const host_array *mesh,
                      host_array *rays)
{
    int occlusion = 0;
    camera view;
    box bounds = mesh_bounds(mesh);
    if (!option_choice(given, "ray-set", &occlusion) || !camera_read(given, &bounds, &view))
        return false;
    if (!occlusion)
        return make_primary(&view, rays);
    // On the first device, so that all devices are timed on the same rays.
    host_array primary = {0}, hits = {0};
    gpurun_context *context = NULL;
    bool done = make_primary(&view, &primary) &&
                workload_open_context(given, devices->devices[0]->index, &context) &&
                find_hits(context, mesh, &primary, &hits) &&
                make_bounces(mesh, &primary, hits.data, rays);
    gpurun_context_close(context);
    array_free(&primary);
    array_free(&hits);
    return done;
}
