// raytrace with rays: (N, 6) or (N, 8) floats in, and (N, 4) doubles out.
#include "raytrace/ray_header.h"
#include "raytrace/tracing.h"
#include "workloads/input.h"

#include <string.h>

enum { HIT_COLUMNS = 4 };

static size_t floats_per_ray(const host_array *rays)
{
    return rays->shape.extent[rays->shape.rank - 1];
}

static gpurun_ray ray_at(const job *work, size_t index)
{
    const host_array *rays = &work->inputs[1];
    gpurun_ray ray = {.far = INFINITY};
    memcpy(&ray, (const float *)rays->data + index * floats_per_ray(rays),
           floats_per_ray(rays) * sizeof(float));
    return ray;
}

static bool load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    const char *path = option_text(given, "rays");
    host_array *rays = &inputs[1];
    if (!path)
        return ray_set_generate(given, devices, &inputs[0], rays);
    if (!array_load(path, 0, rays))
        return false;
    size_t floats = rays->shape.rank == 1 || rays->shape.rank == 2 ? floats_per_ray(rays) : 0;
    if ((floats != 6 && floats != 8) || (rays->is_text && rays->text_columns != floats))
        return fail_input("%s holds no rays: they have the shape (N, 6), origin and direction, or "
                          "(N, 8) with near and far",
                          path);
    if (!ray_header_check(path, rays) || !array_to_f32(rays))
        return false;
    for (size_t i = 0; floats == 8 && i < rays->count / 8; i++)
        if (((const float *)rays->data)[8 * i + 6] < 0)
            return fail_input("ray %zu of %s has a negative near; move its origin back instead", i,
                              path);
    return true;
}

static bool plan(job *work)
{
    tracing *self = work->state;
    const host_array *rays = &work->inputs[1];
    const char *set = option_text(work->given, "ray-set");
    self->rays = rays->count / floats_per_ray(rays);
    if (set)
        job_param(work, "ray_set", set);
    else
        job_file(work, "rays", option_text(work->given, "rays"));
    job_flag(work, "any_hit",
             option_text(work->given, "any-hit") || (set && strcmp(set, "occlusion") == 0));
    for (const option *each = camera_options; each->name; each++)
        job_option(work, each->name);
    job_add_output(work, GPURUN_F64, &(array_shape){2, {self->rays, HIT_COLUMNS}}, "output");
    work->outputs[0].device_bytes = self->rays * sizeof(gpurun_hit);
    work->millions = (double)self->rays / 1e6;
    work->count = self->rays;
    work->check_method =
        "hits lie on their rays and triangles; sampled rays against a plain tree on the CPU";
    return tree_plan(work, &self->tree,
                     (double)(rays->count * sizeof(float) + work->outputs[0].device_bytes)) &&
           job_requires_out_type(work, GPURUN_F64);
}

static bool takes_any_hit(const job *work)
{
    return cJSON_IsTrue(cJSON_GetObjectItem(work->params, "any_hit"));
}

// Others may time their own runs on this job's chunk, so the tree is built on first use.
static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    tracing *self = work->state;
    if (!self->tree.bvh.built && !tree_prepare(work, &self->tree, chunk->inputs[0]))
        return GPURUN_STOPPED;
    return gpurun_trace(work->context, &(gpurun_trace_args){
                                           .tree = &self->tree.bvh,
                                           .rays = chunk->inputs[1],
                                           .hits = chunk->outputs[0],
                                           .count = self->rays,
                                           .unbounded = floats_per_ray(&work->inputs[1]) == 6,
                                           .any_hit = takes_any_hit(work),
                                           .span = span,
                                       });
}

static bool prepare(job *work, gpurun_chunk *chunk)
{
    return tree_prepare(work, &((tracing *)work->state)->tree, chunk->inputs[0]);
}

static void widen(gpurun_hit hit, double *row)
{
    memcpy(row, (double[]){hit.t, hit.triangle, hit.u, hit.v}, HIT_COLUMNS * sizeof *row);
}

// The hits are half the size of their rows, so they widen in place from the last.
static bool fetch(job *work, const gpurun_chunk *chunk, size_t first, size_t count, void *elements)
{
    tracing *self = work->state;
    if (!succeeded(gpurun_download(work->context, chunk->outputs[0],
                                   first / HIT_COLUMNS * sizeof(gpurun_hit), elements,
                                   count / HIT_COLUMNS * sizeof(gpurun_hit))))
        return false;
    for (size_t i = count / HIT_COLUMNS; i-- > 0;) {
        gpurun_hit hit;
        memcpy(&hit, (const gpurun_hit *)elements + i, sizeof hit);
        self->hits += hit.triangle >= 0;
        widen(hit, (double *)elements + HIT_COLUMNS * i);
    }
    return true;
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    (void)output;
    const tracing *self = work->state;
    size_t spacing = self->rays / CHECKED_RAYS + 1;
    for (size_t i = 0; i < count / HIT_COLUMNS && !work->mismatch[0]; i++) {
        const double *row = (const double *)elements + HIT_COLUMNS * i;
        size_t index = first / HIT_COLUMNS + i;
        gpurun_ray ray = ray_at(work, index);
        gpurun_hit hit = {(float)row[0], (int32_t)row[1], (float)row[2], (float)row[3]};
        const char *fault = hit_fault(&self->reference, &ray, hit);
        if (!fault && random_at(0, index) % spacing == 0)
            fault = search_fault(&self->reference, &ray, hit, takes_any_hit(work));
        if (fault)
            job_mismatch(work, "ray %zu has t = %.9g and triangle %d, but %s", index, hit.t,
                         hit.triangle, fault);
    }
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    const tracing *self = work->state;
    for (size_t i = 0; i < self->rays; i++) {
        gpurun_ray ray = ray_at(work, i);
        widen(reference_trace(&self->reference, &ray, takes_any_hit(work)),
              (double *)outputs[0] + HIT_COLUMNS * i);
    }
    return true;
}

const workload hits_workload = {
    .load = load,
    .plan = plan,
    .prepare = prepare,
    .run = run,
    .fetch = fetch,
    .check = check,
    .run_on_cpu = run_on_cpu,
};
