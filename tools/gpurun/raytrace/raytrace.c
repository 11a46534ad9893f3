// The raytrace command: its options, and which half of it they call for.
#include "raytrace/tracing.h"
#include "report/report.h"

static const option options[] = {
    {"rays", "FILE", "trace these, (N, 6) or (N, 8), and give hits instead of a picture"},
    {"ray-set", "primary|occlusion",
     "the same for the camera's rays, or 8 from each of their hits"},
    {"any-hit", NULL, "with rays: stop at the first hit found"},
    {"mode", "ao|depth|normals|cost", "the picture (default ao, ambient occlusion)"},
    {"samples", "N", "occlusion rays for each pixel (default 16)"},
    {"radius", "R", "how far they reach (default: an eighth of the mesh's diagonal)"},
    {"frames", "N", "deform the mesh, rebuild and render N times, and report the frame rate"},
    {"refit", NULL, "with --frames: refit the tree instead of rebuilding it"},
    QUALITY_OPTION,
    {0},
};

static const workload *half_of(const arguments *given)
{
    return option_text(given, "rays") || option_text(given, "ray-set") ? &hits_workload
                                                                       : &picture_workload;
}

// `names` ends with NULL.
static bool refuse(const arguments *given, const char *const *names, const char *reason)
{
    for (; *names; names++)
        if (option_text(given, *names))
            return fail_input("--%s %s", *names, reason);
    return true;
}

static bool check_options(const arguments *given)
{
    if (half_of(given) == &picture_workload)
        return refuse(given, (const char *[]){"any-hit", NULL}, "needs --rays");
    return refuse(given, (const char *[]){"mode", "samples", "radius", "frames", "refit", NULL},
                  "is for pictures, not for rays") &&
           (!option_text(given, "rays") ||
            refuse(given, (const char *[]){"ray-set", "eye", "target", "fov", "resolution", NULL},
                   "cannot go with --rays"));
}

static bool load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    return check_options(given) && mesh_input(given, devices, &inputs[0]) &&
           (!half_of(given)->load || half_of(given)->load(given, devices, inputs));
}

// One CPU core is timed on tracing alone, as the device is.
static bool plan(job *work)
{
    tracing *self = work->state;
    return half_of(work->given)->plan(work) &&
           (!option_text(work->given, "cpu") ||
            reference_build(&work->inputs[0], &self->reference));
}

static bool prepare_check(job *work)
{
    tracing *self = work->state;
    return self->reference.nodes || self->shot.frames ||
           reference_build(&work->inputs[0], &self->reference);
}

static bool prepare(job *work, gpurun_chunk *chunk)
{
    return half_of(work->given)->prepare(work, chunk);
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    return half_of(work->given)->run(work, chunk, carry, span);
}

static bool fetch(job *work, const gpurun_chunk *chunk, size_t first, size_t count, void *elements)
{
    return half_of(work->given)->fetch(work, chunk, first, count, elements);
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    half_of(work->given)->check(work, output, elements, first, count);
}

static bool inspect(job *work, const gpurun_chunk *chunk, bool checked)
{
    (void)chunk;
    tracing *self = work->state;
    return !checked || tree_inspect(work, &self->tree,
                                    self->shot.mesh ? self->shot.mesh : &work->inputs[0], true);
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    return half_of(work->given)->run_on_cpu(work, outputs);
}

static void describe(const job *work, cJSON *result)
{
    const tracing *self = work->state;
    cJSON_AddItemToObject(result, "rays", json_count(self->rays));
    cJSON_AddItemToObject(result, "hits", json_count(self->hits));
    tree_describe(work, &self->tree, result);
    if (half_of(work->given)->describe)
        half_of(work->given)->describe(work, result);
}

static void release(job *work)
{
    tracing *self = work->state;
    picture_workload.release(work);
    reference_release(&self->reference);
    tree_release(&self->tree);
}

static const workload raytrace_workload = {
    .files = 1,
    .gpu_count = 1 << 20,
    .cpu_count = 1 << 17,
    .unit = "Mray/s",
    .state_size = sizeof(tracing),
    .load = load,
    .plan = plan,
    .prepare = prepare,
    .run = run,
    .fetch = fetch,
    .prepare_check = prepare_check,
    .check = check,
    .inspect = inspect,
    .run_on_cpu = run_on_cpu,
    .describe = describe,
    .release = release,
};

const command raytrace_command = {
    .name = "raytrace",
    .operands = "[MESH]",
    .summary = "Render a picture of a mesh, or find what rays hit",
    .examples =
        "gpurun raytrace bunny.obj --output=bunny.png\n"
        "gpurun raytrace room.ply --eye=0,1.6,4 --target=0,1,0 --mode=cost --output=cost.png\n"
        "gpurun raytrace city.glb --rays=rays.npy --output=hits.npy\n"
        "gpurun raytrace --size=1M --frames=100 --quality=fast --mode=normals\n",
    .options = {options, camera_options, selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &raytrace_workload,
};
