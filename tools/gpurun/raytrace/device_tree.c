#include "raytrace/device_tree.h"

#include "report/report.h"

// The mesh, the tree, and the most that the sort takes.
static double peak_bytes(const job *work)
{
    size_t count = mesh_count(&work->inputs[0]);
    return (double)(count * (sizeof(triangle) + 14) + gpurun_bvh_bytes(count) + (4 << 20));
}

bool tree_plan(job *work, device_tree *tree, double other_bytes)
{
    int choice = GPURUN_BVH_BEST;
    if (!option_choice(work->given, "quality", &choice))
        return false;
    tree->quality = choice;
    job_param(work, "quality", choice == GPURUN_BVH_BEST ? "best" : "fast");
    mesh_name_job(work);

    const gpurun_context_info *info = gpurun_context_about(work->context);
    size_t count = mesh_count(&work->inputs[0]), bytes = gpurun_bvh_bytes(count);
    if (bytes > info->max_allocation_bytes)
        return fail_input(
            "the tree of %zu triangles takes %zu bytes, and a buffer on %s at most %.0f", count,
            bytes, info->device->name, (double)info->max_allocation_bytes);
    return peak_bytes(work) + other_bytes <= (double)info->memory_bytes ||
           fail_input("%s needs %.0f bytes on the device at once, and %s has %.0f",
                      work->given->command->name, peak_bytes(work) + other_bytes,
                      info->device->name, (double)info->memory_bytes);
}

static gpurun_bvh_args args_for(const job *work, device_tree *tree, cl_mem corners,
                                gpurun_span *span)
{
    return (gpurun_bvh_args){
        .mesh = {.vertices = corners, .triangle_count = mesh_count(&work->inputs[0])},
        .tree = &tree->bvh,
        .quality = tree->quality,
        .span = span,
    };
}

gpurun_status tree_build(const job *work, device_tree *tree, cl_mem corners, gpurun_span *span,
                         gpurun_span *stages)
{
    gpurun_bvh_args args = args_for(work, tree, corners, span);
    args.stages = stages;
    gpurun_status status = GPURUN_OK;
    if (!tree->bvh.buffer)
        status = gpurun_buffer_create(work->context, gpurun_bvh_bytes(args.mesh.triangle_count),
                                      &tree->bvh.buffer);
    return status == GPURUN_OK ? gpurun_bvh_build(work->context, &args) : status;
}

gpurun_status tree_refit(const job *work, device_tree *tree, cl_mem corners, gpurun_span *span)
{
    gpurun_bvh_args args = args_for(work, tree, corners, span);
    return gpurun_bvh_refit(work->context, &args);
}

bool tree_prepare(job *work, device_tree *tree, cl_mem corners)
{
    gpurun_span span = {0};
    double ms = 0;
    bool done = succeeded(tree_build(work, tree, corners, &span, NULL)) &&
                succeeded(gpurun_span_ms(&span, &ms));
    gpurun_span_release(&span);
    cJSON_AddItemToObject(work->times, "bvh", json_figure(ms));
    return done;
}

// Mapped, so that a device that shares the host's memory makes no copy.
bool tree_inspect(job *work, device_tree *tree, const host_array *mesh, bool checked)
{
    cl_command_queue queue = gpurun_context_about(work->context)->queue;
    size_t bytes = gpurun_bvh_bytes(mesh_count(mesh));
    cl_int code;
    void *copy = clEnqueueMapBuffer(queue, tree->bvh.buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0,
                                    NULL, NULL, &code);
    if (code != CL_SUCCESS)
        return fail(EXIT_DEVICE_FAILED, "cannot read the tree back: %s",
                    gpurun_cl_error_name(code));
    tree->walked = tree_walk(copy, bytes, mesh, &tree->found);
    clEnqueueUnmapMemObject(queue, tree->bvh.buffer, copy, 0, NULL, NULL);
    if (checked && tree->found.fault[0])
        job_mismatch(work, "%s", tree->found.fault);
    return tree->walked;
}

cJSON *tree_describe(const job *work, const device_tree *tree, cJSON *result)
{
    const tree_findings *found = &tree->found;
    size_t count = mesh_count(&work->inputs[0]);
    cJSON *item = cJSON_AddObjectToObject(result, "bvh");
    cJSON_AddItemToObject(item, "triangles", json_count(count));
    cJSON *memory = cJSON_AddObjectToObject(item, "memory_bytes");
    cJSON_AddItemToObject(memory, "tree", json_count(gpurun_bvh_bytes(count)));
    cJSON_AddItemToObject(memory, "peak", json_count((uint64_t)peak_bytes(work)));
    if (!tree->walked || found->fault[0])
        return item;
    cJSON_AddItemToObject(memory, "traversed", json_count(found->used_bytes));
    cJSON_AddItemToObject(item, "never_hit", json_count(found->unhittable));
    cJSON_AddItemToObject(item, "nodes", json_count(found->nodes));
    cJSON_AddItemToObject(item, "leaves", json_count(found->leaves));
    cJSON_AddItemToObject(item, "depth", json_count(found->depth));
    cJSON_AddItemToObject(item, "sah_cost", json_figure(found->sah_nodes + found->sah_leaves));
    return item;
}

void tree_release(device_tree *tree)
{
    release_buffers(&tree->bvh.buffer, 1);
}
