// Where the parts of a tree lie in its buffer, in rows of 16 bytes. It depends on the number of
// triangles alone.
#ifndef GPURUN_RAYTRACE_LAYOUT_H
#define GPURUN_RAYTRACE_LAYOUT_H

#include "array/operand.h"

#include <gpurun/raytrace.h>

enum {
    ROW_BYTES = 16,
    // The limits of the tuning parameters that the layout makes room for.
    MOST_RUNS = 1024,
    LEAST_SUBTREE = 256,
    LEAST_TILE = 64,
    MOST_TILE = 2048,
    TILE_SHRINKAGE = 8, // a tile of clusters leaves at most one in this many
};

// As `layout` in cl/raytrace/build.cl.
typedef struct {
    cl_uint triangles;
    cl_uint top_slots;
    cl_uint notes, subtrees, order, quads, partials;
    // These are done with before the quads are written, and lie in their place.
    cl_uint keys, sorted_keys, merges, clusters[2];
    cl_uint end;
} tree_layout;

tree_layout gpurun_tree_layout(size_t triangles);

// Checks that the buffer can hold a tree of that many triangles, and describes it as bytes.
gpurun_status gpurun_tree_operand(const gpurun_bvh *tree, size_t triangles, operand *bytes);

#endif
