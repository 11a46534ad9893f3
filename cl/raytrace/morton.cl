// Gives each triangle a key, such that triangles that sort together lie together.
//
// The key is a Morton code: each bit says in which half of a cell the triangle's centre lies, and
// the cell is always halved along its longest side. The fast tree is read off these bits, so its
// first bits set the large triangles apart, which would otherwise bloat every box above them. The
// vast ones, such as walls, come first, as they are the likeliest to stop a ray.
#pragma once
#include "raytrace/build.cl"

#if CLUSTERED
typedef ulong key;
#else
typedef uint key;
#endif

// Of the mesh's size: the length of a large triangle's box, and the face of a vast one's.
#define LARGE_SHARE 0.25f
#define VAST_SHARE 0.03f

// The top 21 bits, with two zeros after each.
INLINE ulong spread(uint place)
{
    ulong bits = place >> 11;
    bits = (bits | bits << 32) & 0x001f00000000ffff;
    bits = (bits | bits << 16) & 0x001f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & 0x1249249249249249;
}

INLINE void put_longest_first(uint3 *place, float3 *cell)
{
    if ((*cell).y < (*cell).z)
        *place = (*place).xzy, *cell = (*cell).xzy;
    if ((*cell).x < (*cell).y)
        *place = (*place).yxz, *cell = (*cell).yxz;
    if ((*cell).y < (*cell).z)
        *place = (*place).xzy, *cell = (*cell).xzy;
}

// Appends `bits` to the code. `place` runs from 0 to 2^32 along each side of `cell`. Once the cell
// is nearly a cube, the axes simply take turns.
INLINE key interleave(uint3 place, float3 cell, key code, uint bits)
{
    put_longest_first(&place, &cell);
    for (; bits > 0 && cell.x > 2 * cell.z; bits--) {
        code = 2 * code + (place.x >> 31);
        place.x *= 2;
        cell.x *= 0.5f;
        put_longest_first(&place, &cell);
    }
    ulong turns = spread(place.x) << 2 | spread(place.y) << 1 | spread(place.z);
    return code << bits | (key)(turns >> (63 - bits));
}

INLINE key key_of(triangle shape, box centres)
{
    if (!seems_to_have_area(shape))
        return ~(key)0; // out of the way, but still there for a refit
    box bounds = box_of(shape);
    float3 cell = centres.high - centres.low;
    float3 share = (centre_of(bounds) - centres.low) / fmax(cell, 0x1p-100f);
    float3 size = (bounds.high - bounds.low) / largest(cell);
    bool is_large = largest(size) > LARGE_SHARE;
    bool is_vast = is_large && largest(size * size.yzx) > VAST_SHARE;
    key code = interleave(convert_uint3_sat(share * 0x1p32f), cell, 1, 8 * sizeof(key) - 1);
    return CLUSTERED ? code : code >> (is_vast ? 2 : is_large);
}

GROUP_KERNEL void make_keys(global bvh_header *restrict tree, layout rows, MESH_PARAMETERS)
{
    uint run = GROUP_SIZE == 1 ? CPU_RUN : GROUP_SIZE, first = get_group_id(0) * run;
    box centres = {tree->centres[0].xyz, tree->centres[1].xyz};
    float4 shift = tree->shift;
    for (uint i = first + item_id(); i < min(first + run, rows.triangles); i += GROUP_SIZE)
        PART(key, tree, rows.keys)[i] = key_of(load_in_tree_space(THE_MESH, shift, i), centres);
}
