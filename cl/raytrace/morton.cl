// Gives each triangle a key, such that triangles that sort together lie together.
//
// The key is a Morton code: each bit says in which half of a cell the triangle's centre lies, and
// the cell is always halved along its longest side. The fast tree is read off these bits, so its
// first bit sets the large triangles apart, which would otherwise bloat every box above them.
#pragma once
#include "raytrace/build.cl"

#if CLUSTERED
typedef ulong key;
#else
typedef uint key;
#endif

#ifndef LARGE_SHARE
#define LARGE_SHARE 0.125f
#endif

// `place` runs from 0 to 2^32 along each side of `cell`.
INLINE key interleave(uint3 place, float3 cell, key code, uint bits)
{
    for (uint i = 0; i < bits; i++) {
        if (cell.x >= cell.y && cell.x >= cell.z)
            code = 2 * code + (place.x >> 31), place.x *= 2, cell.x *= 0.5f;
        else if (cell.y >= cell.z)
            code = 2 * code + (place.y >> 31), place.y *= 2, cell.y *= 0.5f;
        else
            code = 2 * code + (place.z >> 31), place.z *= 2, cell.z *= 0.5f;
    }
    return code;
}

INLINE key key_of(triangle shape, box centres)
{
    if (!can_be_hit(shape))
        return ~(key)0; // out of the way, but still there for a refit
    box bounds = box_of(shape);
    float3 cell = centres.high - centres.low;
    float3 share = (centre_of(bounds) - centres.low) / fmax(cell, 0x1p-100f);
    bool is_small = CLUSTERED || largest(bounds.high - bounds.low) < LARGE_SHARE * largest(cell);
    return interleave(convert_uint3_sat(share * 0x1p32f), cell, is_small, 8 * sizeof(key) - 1);
}

GROUP_KERNEL void make_keys(global bvh_header *restrict tree, layout rows, MESH_PARAMETERS)
{
    uint run = GROUP_SIZE == 1 ? CPU_RUN : GROUP_SIZE, first = get_group_id(0) * run;
    box centres = {tree->centres[0].xyz, tree->centres[1].xyz};
    float4 shift = tree->shift;
    for (uint i = first + item_id(); i < min(first + run, rows.triangles); i += GROUP_SIZE)
        PART(key, tree, rows.keys)[i] = key_of(load_in_tree_space(THE_MESH, shift, i), centres);
}
