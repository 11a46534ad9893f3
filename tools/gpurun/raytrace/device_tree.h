// The tree of a job's mesh, which both commands build, check and report alike.
#ifndef CLI_RAYTRACE_DEVICE_TREE_H
#define CLI_RAYTRACE_DEVICE_TREE_H

#include "raytrace/tree_check.h"

typedef struct {
    gpurun_bvh bvh;
    gpurun_bvh_quality quality;
    bool walked;
    tree_findings found;
} device_tree;

// clang-format off
#define QUALITY_OPTION {"quality", "best|fast", "the tree: best for tracing (default), or fastest to build"}
// clang-format on

// Reads --quality, and refuses a mesh that does not fit the device beside `other_bytes`.
bool tree_plan(job *work, device_tree *tree, double other_bytes);

// The first build allocates the tree.
gpurun_status tree_build(const job *work, device_tree *tree, cl_mem corners, gpurun_span *span,
                         gpurun_span *stages);
gpurun_status tree_refit(const job *work, device_tree *tree, cl_mem corners, gpurun_span *span);
// Builds, and reports the time as "bvh".
bool tree_prepare(job *work, device_tree *tree, cl_mem corners);

// Walks the tree for its figures. If `checked`, a fault in it is the job's mismatch.
bool tree_inspect(job *work, device_tree *tree, const host_array *mesh, bool checked);
// Adds "bvh" to the result, and returns it.
cJSON *tree_describe(const job *work, const device_tree *tree, cJSON *result);
void tree_release(device_tree *tree);

#endif
