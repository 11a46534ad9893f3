// What the kernels that build a tree share: the mesh, boxes, and the parts of the tree's buffer.
//
// The nodes are in two tiers. A subtree is small enough for one work-group, which goes through it
// level by level. One more group does the same for the top, in a launch of its own. So no group
// ever waits for another, or needs a fence.
#pragma once
#include "lib/lanes.cl"
#include "raytrace/tree.cl"

#define MESH_PARAMETERS                                                                            \
    const global float *restrict vertices, ulong vertices_offset,                                  \
        const global uint *restrict indices, ulong indices_offset, uint vertex_count, uint stride
#define THE_MESH                                                                                   \
    (mesh)                                                                                         \
    {                                                                                              \
        vertices + vertices_offset, indices + indices_offset, vertex_count, stride                 \
    }

typedef struct {
    const global float *vertices;
    const global uint *indices; // if INDEXED
    uint vertex_count, stride;
} mesh;

typedef struct {
    float3 a, b, c;
} triangle;

typedef struct {
    float3 low, high;
} box;

// Rows of the buffer, as src/raytrace/layout.h has them.
typedef struct {
    uint triangles;
    uint top_slots; // the subtrees' nodes come after this many
    uint notes, subtrees, order, quads;
    uint partials, keys, sorted_keys, merges, clusters[2];
    uint end;
} layout;

// What a node's parent and a refit need to know of it, and rays do not.
typedef struct {
    float4 low; // of its exact box. In w, the bits of the first slot of the node's level
    float4 high;
} note;

// Its nodes lie in the slots from `root` to `end`, level after level.
typedef struct {
    uint root, end, depth, unused;
} subtree;

// The top's one group is larger than the others, as nothing runs beside it.
#define TOP_KERNEL kernel __attribute__((reqd_work_group_size(TOP_GROUP_SIZE, 1, 1)))

#define PART(type, tree, row) ((global type *)((global float4 *)(tree) + (row)))

INLINE uint node_row(uint slot)
{
    return BVH_ROOT + slot * BVH_ROWS(bvh_node);
}

INLINE float3 load_vertex(mesh from, uint corner)
{
    uint index = INDEXED ? from.indices[corner] : corner;
    if (INDEXED && index >= from.vertex_count)
        return NAN;
    return vload3(0, from.vertices + (size_t)index * from.stride);
}

INLINE triangle load_triangle(mesh from, uint index)
{
    return (triangle){load_vertex(from, 3 * index), load_vertex(from, 3 * index + 1),
                      load_vertex(from, 3 * index + 2)};
}

INLINE triangle load_in_tree_space(mesh from, float4 shift, uint index)
{
    triangle world = load_triangle(from, index);
    return (triangle){bvh_to_tree_space(shift, world.a), bvh_to_tree_space(shift, world.b),
                      bvh_to_tree_space(shift, world.c)};
}

INLINE bool is_finite(triangle shape)
{
    return bvh_is_finite(shape.a) & bvh_is_finite(shape.b) & bvh_is_finite(shape.c);
}

// Good enough to decide where a triangle goes in the tree. can_be_hit in leaves.cl has the last
// word.
INLINE bool seems_to_have_area(triangle shape)
{
#pragma OPENCL FP_CONTRACT OFF
    float3 u = shape.b - shape.a, v = shape.c - shape.a;
    return is_finite(shape) && any(u * v.yzx != v * u.yzx);
}

#define EMPTY_BOX ((box){(float3)FLT_MAX, (float3)-FLT_MAX})

INLINE box unite(box a, box b)
{
    return (box){fmin(a.low, b.low), fmax(a.high, b.high)};
}

INLINE box box_of(triangle shape)
{
    return (box){fmin(fmin(shape.a, shape.b), shape.c), fmax(fmax(shape.a, shape.b), shape.c)};
}

INLINE float3 centre_of(box bounds)
{
    return 0.5f * bounds.low + 0.5f * bounds.high;
}

INLINE float largest(float3 vector)
{
    return fmax(fmax(vector.x, vector.y), vector.z);
}
