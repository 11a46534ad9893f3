// Finishes a pair's left image. A pixel on which the two sides disagree is mostly one that
// something nearer hides, so it takes the farther of the trusted planes beside it. Then every pixel
// takes the plane that its like-coloured neighbours vote for: a weighted median that keeps slants.
#pragma once
#include "depth/search.cl"

INLINE bool is_trusted(MATCHER_ARGS, int x, int y)
{
    return PLACE(guide, at.guides)[index_of(at, x, y, 0)].colour.w != UNTRUSTED;
}

// Nothing hides more pixels than it has disparity.
INLINE float4 trusted_along(MATCHER_ARGS, pixel p, int way)
{
    int reach = (int)(fabs(at.least) + fabs(at.most)) + 64;
    for (int x = p.x + way; is_inside(at, x, p.y) && reach-- > 0; x += way)
        if (is_trusted(memory, at, x, p.y))
            return moved(PLACE(float4, at.planes)[index_of(at, x, p.y, 0)], p.x - x, 0);
    return INFINITY;
}

SIZED_KERNEL void fill_holes(MATCHER_ARGS, global float *matches, ulong matches_offset,
                             global uchar *filled, ulong filled_offset)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, at.width, at.height);
        if (!is_inside(at, p.x, p.y))
            continue;
        int index = index_of(at, p.x, p.y, 0);
        global float4 *own = PLACE(float4, at.planes) + index;
        bool trusted = is_trusted(memory, at, p.x, p.y);
        if (matches)
            vstore4((float4)((*own).xyz, fmin((*own).w, NO_MATCH)), index,
                    matches + matches_offset);
        if (filled)
            filled[filled_offset + index] = trusted ? 0 : 255;
        if (trusted)
            continue;
        float4 left = trusted_along(memory, at, p, -1), right = trusted_along(memory, at, p, 1);
        float4 farther = left.z < right.z ? left : right;
        if (farther.z < INFINITY)
            *own = (float4)(farther.xy, clamp(farther.z, at.least, at.most), NO_MATCH);
    }
}

INLINE float8 near_roughness(MATCHER_ARGS, pixel p, uchar4 centre, planes8 planes)
{
    misses all = {0, FIRST_WEIGHT};
    FOR_WINDOW (dx, dy) {
        all = add_miss(all, planes, neighbour_at(memory, at, p, centre, dx, dy, VOTE_FALLOFF),
                       VOTE_CAP);
    }
    return all.sum * native_recip(all.weights);
}

// One colour of the board. Each vote overwrites the output, and the last one stands.
SIZED_KERNEL void vote(MATCHER_ARGS, global float *disparity, ulong offset)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_on_board(at, cell);
        if (!is_inside(at, p.x, p.y))
            continue;
        int index = index_of(at, p.x, p.y, 0);
        uchar4 centre = PLACE(guide, at.guides)[index].colour;
        float4 own = PLACE(float4, at.planes)[index];
        planes8 planes = side_by_side(at, (float16)(own, own, own, own),
                                      neighbours_planes(memory, at, p, centre, own));
        float loyalty = centre.w == UNTRUSTED ? 0.045f : 0.095f;
        float8 energy = near_roughness(memory, at, p, centre, planes) +
                        loyalty * lesser(fabs(planes.disparity - own.z), 1);
        float4 best = lowest(planes, own.w, energy);
        PLACE(float4, at.planes)[index] = best;
        disparity[offset + index] = best.z;
    }
}
