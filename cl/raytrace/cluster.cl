// Builds a binary tree by locally-ordered clustering (Meister and Bittner 2018).
//
// The clusters stand in Morton order. Each looks at its few neighbours for the one with which it
// would make the smallest box, and two that choose each other merge. A group repeats that on a tile
// in local memory until KEEP clusters are left. The next launch does the same to what all groups
// left, until one tile holds them all.
//
//   TILE, KEEP, RADIUS
#pragma once
#include "raytrace/build.cl"

// An inner node of the binary tree. A child is another, or IS_TRIANGLE with a triangle's index.
typedef struct __attribute__((aligned(16))) {
    uint left, right;
    uint left_count;
    uint areas; // of the children's boxes, as two bfloat16
} merge;

#define IS_TRIANGLE 0x80000000u

// A box, with the bits of its node in low.w and of its number of triangles in high.w. With no
// triangles it is a gap.
typedef struct {
    float4 low, high;
} cluster;

typedef struct {
    float4 low[TILE], high[TILE];
    short choice[TILE];
    uint totals[WARPS];
} cluster_tile;

#define COLLECTIVE_NAME sum
#define COLLECTIVE_TYPE uint
#define COLLECTIVE_COMBINE(a, b) a + b
#define COLLECTIVE_IDENTITY 0
#include "lib/collectives.cl"

// Half the surface. Two clusters must agree on it to the bit, or they might never choose each
// other.
INLINE float area_of(float4 low, float4 high)
{
#pragma OPENCL FP_CONTRACT OFF
    float3 side = fmax(high.xyz - low.xyz, 0.0f);
    return side.x * (side.y + side.z) + side.y * side.z;
}

INLINE cluster cluster_of_triangle(mesh from, float4 shift, uint index)
{
    triangle shape = load_in_tree_space(from, shift, index);
    box bounds = box_of(shape);
    if (!seems_to_have_area(shape))
        bounds = EMPTY_BOX;
    return (cluster){(float4)(bounds.low, as_float(IS_TRIANGLE | index)),
                     (float4)(bounds.high, as_float(1))};
}

// Among equals, pairs are preferred that do not overlap, so that a row of them halves at once.
INLINE uint choose_partner(local cluster_tile *tile, uint count, uint me)
{
    float4 low = tile->low[me], high = tile->high[me];
    float least = INFINITY;
    uint partner = me;
    UNROLLED
    for (uint i = 0; i < 2 * RADIUS; i++) {
        uint distance = i / 2 + 1;
        uint other = (me / distance + i) % 2 ? me - distance : me + distance;
        uint safe = other < count ? other : me;
        float area = area_of(fmin(low, tile->low[safe]), fmax(high, tile->high[safe]));
        if (other < count && area < least)
            least = area, partner = other;
    }
    return partner;
}

// The child with the larger triangles goes left, where rays that take any hit look first.
INLINE cluster merge_clusters(cluster a, cluster b, global merge *merges, uint index)
{
    float a_area = area_of(a.low, a.high), b_area = area_of(b.low, b.high);
    uint a_node = as_uint(a.low.w), b_node = as_uint(b.low.w);
    uint a_count = as_uint(a.high.w), b_count = as_uint(b.high.w);
    uint areas = as_uint(a_area) >> 16 | (as_uint(b_area) & 0xffff0000);
    bool keep = a_area * b_count >= b_area * a_count;
    merges[index] = (merge){keep ? a_node : b_node, keep ? b_node : a_node,
                            keep ? a_count : b_count, keep ? areas : rotate(areas, 16u)};
    return (cluster){(float4)(fmin(a.low.xyz, b.low.xyz), as_float(index)),
                     (float4)(fmax(a.high.xyz, b.high.xyz), as_float(a_count + b_count))};
}

// One round of merging. Survivors only move down, to places that have been read. Returns their
// number.
INLINE uint merge_round(warp lanes, local cluster_tile *tile, uint count, global merge *merges,
                        uint first_merge)
{
    for (uint i = item_id(); i < count; i += GROUP_SIZE)
        tile->choice[i] = choose_partner(tile, count, i);
    group_sync();

    uint done = 0; // survivors in the lower half, and merges in the upper
    for (uint base = 0; base < count; base += GROUP_SIZE) {
        uint me = min(base + item_id(), count - 1), partner = tile->choice[me], total;
        bool is_real = me == base + item_id(), is_mutual = tile->choice[partner] == me;
        bool survives = is_real && !(is_mutual && partner < me);
        bool leads = is_real && is_mutual && partner > me;
        uint other = leads ? partner : me;
        cluster mine = {tile->low[me], tile->high[me]},
                theirs = {tile->low[other], tile->high[other]};
        uint before = done + sum_group_scan(lanes, tile->totals, survives | leads << 16, &total);
        if (leads)
            mine = merge_clusters(mine, theirs, merges, first_merge + (before >> 16));
        if (survives)
            tile->low[before & 0xffff] = mine.low, tile->high[before & 0xffff] = mine.high;
        done += total;
    }
    group_sync();
    return done & 0xffff;
}

// With no `input` row, the clusters are the sorted triangles.
GROUP_KERNEL void cluster_tiles(global bvh_header *restrict tree, layout rows, MESH_PARAMETERS,
                                uint input, uint input_count, uint output, uint first_merge)
{
    DECLARE_LANES(lanes);
    local cluster_tile tile;
    uint first = get_group_id(0) * TILE, end = min(first + TILE, input_count), count = 0;
    for (uint base = first; base < end; base += GROUP_SIZE) {
        uint at = min(base + item_id(), end - 1), total;
        cluster mine;
        if (input)
            mine = PART(cluster, tree, input)[at];
        else
            mine = cluster_of_triangle(THE_MESH, tree->shift, PART(uint, tree, rows.order)[at]);
        bool is_real = at == base + item_id() && as_uint(mine.high.w) != 0;
        uint place = count + sum_group_scan(lanes, tile.totals, is_real, &total);
        if (is_real)
            tile.low[place] = mine.low, tile.high[place] = mine.high;
        count += total;
    }
    group_sync();

    uint keep = get_num_groups(0) == 1 ? 1 : KEEP, merged_from = first_merge + first + count;
    while (count > keep)
        count =
            merge_round(lanes, &tile, count, PART(merge, tree, rows.merges), merged_from - count);

    for (uint i = item_id(); i < keep; i += GROUP_SIZE) {
        cluster left = {(float4)0, (float4)0};
        if (i < count)
            left = (cluster){tile.low[i], tile.high[i]};
        PART(cluster, tree, output)[get_group_id(0) * KEEP + i] = left;
    }
}
