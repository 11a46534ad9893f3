// What a built tree is: a header, nodes of four children, and leaves of one or two triangles, in
// one buffer that is addressed in rows of 16 bytes.
//
// Rays wait for loads far more than they compute, so both kinds of record are small. A node takes
// five loads. Two triangles that share an edge take three.
//
// Everything is in the tree's own space: the mesh, moved and scaled so that no product of two
// coordinates overflows or vanishes. Both steps are exact.
#pragma once
#include "lib/base.cl"

// No tree is deeper than this, whatever the mesh: see split.cl.
#define BVH_MAX_DEPTH 24

// No float4 comes first: rusticl 22 would take a cast to rows for that member, and drop the row.
typedef struct {
    uint top_end;      // nodes before this one belong to no subtree
    uint subtrees;     // how many there are
    uint order_row;    // where the triangles' indices are, in the order of the leaves
    float unscale;     // 1 / shift.w
    float4 shift;      // tree space is (world - shift.xyz) * shift.w
    float4 centres[2]; // the bounds of the centres of the triangles' boxes
} bvh_header;

// For each axis, a word for each child: read as a float, it is the centre of the child's box,
// relative to `origin`. Its lower half, read as a bfloat16, is the box's reach to either side.
typedef struct {
    uint4 boxes[3];
    float4 origin;
    uint4 children;
} bvh_node;

// The triangles ABC and ACD. Each row holds one coordinate of all four corners, so that a ray can
// load them in its own order of axes. Corners that are absent, or must never be hit, are NaN.
typedef struct {
    float4 corners[3];
    // For each triangle: its index, and which of its corners here are the mesh's second (bits 0
    // and 1) and third (bits 2 and 3).
    uint2 triangles[2];
} bvh_quad;

#define BVH_ROWS(type) ((uint)sizeof(type) / 16)
#define BVH_ROOT BVH_ROWS(bvh_header)

// A child is the row of a node, or the row of a quad with these flags.
#define BVH_LEAF 0x80000000u
#define BVH_PAIR 1u  // the leaf has two triangles
#define BVH_APART 2u // which share no edge, so that the next quad has the second
#define BVH_NOTHING BVH_LEAF

INLINE bool bvh_is_node(uint child)
{
    return as_int(child) >= 0;
}

INLINE bool bvh_is_leaf(uint child)
{
    return child > BVH_NOTHING;
}

INLINE uint bvh_quad_row(uint leaf)
{
    return leaf & ~(BVH_LEAF | BVH_PAIR | BVH_APART);
}

INLINE bool bvh_is_finite(float3 vector)
{
    return (fabs(vector.x) < INFINITY) & (fabs(vector.y) < INFINITY) & (fabs(vector.z) < INFINITY);
}

INLINE float3 bvh_to_tree_space(float4 shift, float3 point)
{
    return (point - shift.xyz) * shift.w;
}
