// Copies a leaf's triangles from the mesh into the tree: as one quad if they share an edge.
#pragma once
#include "raytrace/build.cl"

#define NO_CORNER 3u

INLINE float3 corner_of(triangle shape, uint corner)
{
    // With ?: the compiler would index the triangle, and so keep it in memory.
    return select(select(shape.c, shape.b, (uint3)corner == 1), shape.a, (uint3)corner == 0);
}

INLINE uint find_corner(triangle shape, float3 point)
{
    return all(shape.a == point)   ? 0
           : all(shape.b == point) ? 1
           : all(shape.c == point) ? 2
                                   : NO_CORNER;
}

// For bvh_quad.triangles, from which corners of the mesh's triangle stand second and third here.
INLINE uint name_corners(uint second, uint third)
{
    return (second == 1 ? 1 : third == 1 ? 2 : 0) | (second == 2 ? 1 : third == 2 ? 2 : 0) << 2;
}

INLINE void store_quad(global bvh_quad *quad, triangle first, float3 d, uint4 names)
{
    quad->corners[0] = (float4)(first.a.x, first.b.x, first.c.x, d.x);
    quad->corners[1] = (float4)(first.a.y, first.b.y, first.c.y, d.y);
    quad->corners[2] = (float4)(first.a.z, first.b.z, first.c.z, d.z);
    *(global uint4 *)quad->triangles = names;
}

INLINE void store_alone(global bvh_quad *quad, triangle shape, uint index)
{
    store_quad(quad, shape, NAN, (uint4)(index, name_corners(1, 2), 0, 0));
}

// The first triangle is turned so that the shared edge runs from C to A.
INLINE bool store_together(global bvh_quad *quad, triangle first, triangle second, uint2 indices)
{
    uint3 shared = (uint3)(find_corner(second, first.a), find_corner(second, first.b),
                           find_corner(second, first.c));
    if ((shared.x == NO_CORNER) + (shared.y == NO_CORNER) + (shared.z == NO_CORNER) > 1)
        return false;
    uint b = shared.x == NO_CORNER ? 0 : shared.y == NO_CORNER ? 1 : 2;
    uint a = b == 0 ? 2 : b - 1, c = b == 2 ? 0 : b + 1;
    uint2 ends = b == 0 ? shared.zy : b == 1 ? shared.xz : shared.yx;
    uint d = 3 - ends.x - ends.y;
    store_quad(quad, (triangle){corner_of(first, a), corner_of(first, b), corner_of(first, c)},
               corner_of(second, d),
               (uint4)(indices.x, name_corners(b, c), indices.y, name_corners(ends.y, d)));
    return true;
}

#define LEAST_AREA 0x1p-122f // below this, products underflow

// What rounding takes from a - b (Knuth).
INLINE float2 lost_in_difference(float2 a, float2 b)
{
    float2 rounded = a - b, a_part = rounded + b;
    return (a - a_part) + ((a_part - rounded) - b);
}

// Of a triangle seen along an axis, with what rounding loses put back.
INLINE bool outline_has_area(float2 a, float2 b, float2 c)
{
#pragma OPENCL FP_CONTRACT OFF
    float2 u = b - a, v = (c - a).yx, products = u * v;
    float2 lost =
        fma(u, v, -products) + (lost_in_difference(b, a) * v + u * lost_in_difference(c, a).yx);
    return fabs((products.x - products.y) + (lost.x - lost.y)) >
           0x1p-43f * fabs(products.x) + LEAST_AREA;
}

// A sliver's cross product may round to zero, and it must still close its gap. A line's may round
// to more. So the few that come close get a second look.
INLINE bool can_be_hit(triangle shape)
{
    float3 u = shape.b - shape.a, v = shape.c - shape.a, left = u * v.yzx;
    bool has_area = any(fabs(left - v * u.yzx) > 0x1p-21f * fabs(left) + LEAST_AREA);
    NOT_UNROLLED
    for (uint axis = 0; axis < 3 && !has_area; axis++) {
        has_area = outline_has_area(shape.a.xy, shape.b.xy, shape.c.xy);
        shape = (triangle){shape.a.yzx, shape.b.yzx, shape.c.yzx};
    }
    return has_area && is_finite(shape);
}

INLINE triangle load_for_rays(mesh from, float4 shift, uint index)
{
    triangle shape = load_in_tree_space(from, shift, index);
    if (!can_be_hit(shape))
        shape = (triangle){(float3)NAN, (float3)NAN, (float3)NAN};
    return shape;
}

// Returns the leaf, with BVH_APART as it now is.
INLINE uint fill_leaf(global bvh_header *tree, layout rows, mesh from, float4 shift, uint leaf)
{
    global bvh_quad *quad = PART(bvh_quad, tree, bvh_quad_row(leaf));
    uint place = (bvh_quad_row(leaf) - rows.quads) / BVH_ROWS(bvh_quad);
    const global uint *order = PART(uint, tree, rows.order) + place;
    uint2 indices = (uint2)(order[0], order[leaf & BVH_PAIR]);
    triangle first = load_for_rays(from, shift, indices.x),
             second = load_for_rays(from, shift, indices.y);
    if (leaf & BVH_PAIR && store_together(quad, first, second, indices))
        return leaf & ~BVH_APART;
    store_alone(quad, first, indices.x);
    if (!(leaf & BVH_PAIR))
        return leaf;
    store_alone(quad + 1, second, indices.y);
    return leaf | BVH_APART;
}

// fmin and fmax pass over the corners that are NaN.
INLINE box box_of_quad(const global bvh_quad *quad)
{
    float4 x = quad->corners[0], y = quad->corners[1], z = quad->corners[2];
    box bounds = box_of(
        (triangle){(float3)(x.x, y.x, z.x), (float3)(x.y, y.y, z.y), (float3)(x.z, y.z, z.z)});
    return unite(bounds, (box){(float3)(x.w, y.w, z.w), (float3)(x.w, y.w, z.w)});
}

INLINE box box_of_leaf(global bvh_header *tree, uint leaf)
{
    const global bvh_quad *quad = PART(bvh_quad, tree, bvh_quad_row(leaf));
    box bounds = unite(EMPTY_BOX, box_of_quad(quad));
    if (leaf & BVH_APART)
        bounds = unite(bounds, box_of_quad(quad + 1));
    return bounds;
}
