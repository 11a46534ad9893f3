// The bvh command: times a build, stage by stage, and a refit.
#include "raytrace/device_tree.h"
#include "raytrace/reference.h"
#include "report/report.h"

static const option options[] = {QUALITY_OPTION, {0}};

typedef struct {
    device_tree tree;
    double stage_ms[GPURUN_BVH_STAGES], refit_ms;
} state;

static bool load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    return mesh_input(given, devices, &inputs[0]);
}

static bool plan(job *work)
{
    state *self = work->state;
    size_t count = mesh_count(&work->inputs[0]);
    job_add_output(work, GPURUN_U32, &(array_shape){1, {count}}, "output");
    work->millions = (double)count / 1e6;
    work->check_method = "a walk of the whole tree: every triangle once, inside every box above it";
    return tree_plan(work, &self->tree, (double)count * sizeof(uint32_t)) &&
           job_requires_out_type(work, GPURUN_U32);
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    return tree_build(work, &((state *)work->state)->tree, chunk->inputs[0], span, NULL);
}

static bool fetch(job *work, const gpurun_chunk *chunk, size_t first, size_t count, void *elements)
{
    (void)chunk;
    cl_mem tree = ((const state *)work->state)->tree.bvh.buffer;
    size_t offset;
    return tree_order_offset(work->context, tree, &offset) &&
           succeeded(gpurun_download(work->context, tree, offset + first * sizeof(uint32_t),
                                     elements, count * sizeof(uint32_t)));
}

// The leaves are filled from this order, so the walk of the tree proves it a permutation.
static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    (void)output;
    for (size_t i = 0; i < count; i++)
        if (((const uint32_t *)elements)[i] >= mesh_count(&work->inputs[0]))
            job_mismatch(work, "place %zu in the tree's order holds no triangle", first + i);
}

// In runs of their own, because each stage's events slow the whole.
static bool time_stages(job *work, state *self, cl_mem corners)
{
    gpurun_span spans[GPURUN_BVH_STAGES + 1] = {0};
    bool done = succeeded(tree_build(work, &self->tree, corners, NULL, spans)) &&
                succeeded(tree_refit(work, &self->tree, corners, &spans[GPURUN_BVH_STAGES])) &&
                succeeded(gpurun_span_ms(&spans[GPURUN_BVH_STAGES], &self->refit_ms));
    for (int i = 0; done && i < GPURUN_BVH_STAGES; i++)
        done = succeeded(gpurun_span_ms(&spans[i], &self->stage_ms[i]));
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        gpurun_span_release(&spans[i]);
    return done;
}

static bool inspect(job *work, const gpurun_chunk *chunk, bool checked)
{
    state *self = work->state;
    return time_stages(work, self, chunk->inputs[0]) &&
           tree_inspect(work, &self->tree, &work->inputs[0], checked);
}

static void describe(const job *work, cJSON *result)
{
    static const char *const names[GPURUN_BVH_STAGES] = {"bounds", "codes", "sort", "hierarchy",
                                                         "boxes"};
    const state *self = work->state;
    cJSON *tree = tree_describe(work, &self->tree, result);
    cJSON *stages = cJSON_AddObjectToObject(tree, "stages_ms");
    for (int i = 0; i < GPURUN_BVH_STAGES; i++)
        cJSON_AddItemToObject(stages, names[i], json_figure(self->stage_ms[i]));
    cJSON_AddItemToObject(tree, "refit_ms", json_figure(self->refit_ms));
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    (void)outputs;
    reference_tree tree;
    bool done = reference_build(&work->inputs[0], &tree);
    reference_release(&tree);
    return done;
}

static void release(job *work)
{
    tree_release(&((state *)work->state)->tree);
}

static const workload bvh_workload = {
    .files = 1,
    .gpu_count = 1 << 22,
    .cpu_count = 1 << 18,
    .unit = "Mtri/s",
    .state_size = sizeof(state),
    .load = load,
    .plan = plan,
    .run = run,
    .fetch = fetch,
    .check = check,
    .inspect = inspect,
    .describe = describe,
    .run_on_cpu = run_on_cpu,
    .release = release,
};

const command bvh_command = {
    .name = "bvh",
    .operands = "[MESH]",
    .summary = "Build a bounding volume hierarchy over a mesh",
    .examples = "gpurun bvh bunny.obj --quality=fast\n"
                "gpurun bvh --size=8M\n"
                "gpurun bvh scan.ply --output=order.npy\n",
    .options = {options, selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &bvh_workload,
};
