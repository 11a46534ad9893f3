// Walks a tree that a device built, as cl/raytrace/tree.cl describes it.
#ifndef CLI_RAYTRACE_TREE_CHECK_H
#define CLI_RAYTRACE_TREE_CHECK_H

#include "raytrace/mesh.h"

typedef struct {
    char fault[160]; // empty for a valid tree
    size_t nodes, leaves, depth;
    size_t unhittable; // triangles
    size_t used_bytes; // in the nodes and leaves that rays can reach
    // The nodes and leaves that a random ray through the root's box meets, if nothing stops it.
    double sah_nodes, sah_leaves;
} tree_findings;

// A valid tree holds each triangle once, with the mesh's own corners, inside every box above it,
// and is no deeper than a ray's stack allows. False only if memory ran out.
bool tree_walk(const void *tree, size_t bytes, const host_array *mesh, tree_findings *found);

// Where the triangles' indices lie in the order of the leaves, in bytes.
bool tree_order_offset(gpurun_context *context, cl_mem tree, size_t *offset);

#endif
