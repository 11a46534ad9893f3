// Measures the mesh, and chooses the tree's space. Each group reduces a run of triangles, and then
// one group reduces the groups' results.
#pragma once
#include "raytrace/build.cl"

typedef struct {
    box corners, centres;
} extent;

INLINE extent unite_extents(extent a, extent b)
{
    return (extent){unite(a.corners, b.corners), unite(a.centres, b.centres)};
}

#define EMPTY_EXTENT ((extent){EMPTY_BOX, EMPTY_BOX})

#define COLLECTIVE_NAME least
#define COLLECTIVE_TYPE float4
#define COLLECTIVE_COMBINE(a, b) fmin(a, b)
#define COLLECTIVE_IDENTITY FLT_MAX
#include "lib/collectives.cl"

// Twelve numbers, as three vectors of minima.
INLINE extent reduce_extents(warp lanes, local float4 *totals, extent mine)
{
    float3 last = -mine.centres.high;
    float4 rows[3] = {(float4)(mine.corners.low, last.x), (float4)(-mine.corners.high, last.y),
                      (float4)(mine.centres.low, last.z)};
    OVER_REGISTERS
    for (uint i = 0; i < 3; i++)
        rows[i] = least_group_reduce(lanes, totals, rows[i]);
    return (extent){{rows[0].xyz, -rows[1].xyz},
                    {rows[2].xyz, -(float3)(rows[0].w, rows[1].w, rows[2].w)}};
}

GROUP_KERNEL void measure_runs(global bvh_header *restrict tree, layout rows, MESH_PARAMETERS)
{
    DECLARE_LANES(lanes);
    local float4 totals[WARPS];
    uint run = rows.triangles / get_num_groups(0) + 1, first = get_group_id(0) * run;
    extent mine = EMPTY_EXTENT;
    for (uint i = first + item_id(); i < min(first + run, rows.triangles); i += GROUP_SIZE) {
        triangle shape = load_triangle(THE_MESH, i);
        box bounds = box_of(shape);
        if (is_finite(shape))
            mine = unite_extents(mine, (extent){bounds, {centre_of(bounds), centre_of(bounds)}});
    }
    mine = reduce_extents(lanes, totals, mine);
    if (item_id() == 0)
        PART(extent, tree, rows.partials)[get_group_id(0)] = mine;
}

// A subtraction is exact if neither number is more than twice the other. So a mesh that lies far
// from zero, for its size, can be moved there.
INLINE float3 choose_shift(box bounds)
{
    float3 nearest = clamp((float3)0, bounds.low, fmax(bounds.low, bounds.high));
    float3 farthest = fmax(fabs(bounds.low), fabs(bounds.high));
    return select((float3)0, nearest,
                  (0.5f * farthest <= fabs(nearest)) & (bounds.low <= bounds.high));
}

GROUP_KERNEL void choose_space(global bvh_header *tree, layout rows, uint runs)
{
    DECLARE_LANES(lanes);
    local float4 totals[WARPS];
    extent whole = EMPTY_EXTENT;
    for (uint i = item_id(); i < runs; i += GROUP_SIZE)
        whole = unite_extents(whole, PART(extent, tree, rows.partials)[i]);
    whole = reduce_extents(lanes, totals, whole);
    if (item_id() != 0)
        return;

    // The largest coordinate comes to about 2^16.
    float3 shift = choose_shift(whole.corners);
    float size = largest(fmax(fabs(whole.corners.low - shift), fabs(whole.corners.high - shift)));
    int exponent = max((as_int(size) >> 23) - 127 - 16, -126);
    float4 space = (float4)(shift, as_float((127 - exponent) << 23));
    tree->shift = space;
    tree->unscale = as_float((127 + exponent) << 23);
    tree->centres[0] = (float4)(bvh_to_tree_space(space, whole.centres.low), 0);
    tree->centres[1] = (float4)(bvh_to_tree_space(space, whole.centres.high), 0);
}
