// The search: each pixel tries its own plane, the best of four arms of neighbours, two variations
// and one plane at random, and keeps the one with the least energy.
#pragma once
#include "depth/cost.cl"
#include "depth/pyramid.cl"

// The slopes of a surface that is turned well away from the camera. A pair has no focal length to
// tell them from; its floors are steep, and its walls seldom are.
INLINE float2 typical_slopes(level at, float disparity)
{
    return RECTIFIED ? (float2)(0.07f, 1) : (float2)(at.slope * disparity);
}

// Uniform in inverse depth, and more often facing the camera than not.
INLINE float4 random_plane(level at, private uint *random)
{
    float disparity = mix(at.least, at.most, 0.5f + 0.5f * random_next(random));
    float2 turn = random_pair(random);
    return (float4)(PAIR_OR_VIEWS(0.55f, 2.3f) * typical_slopes(at, disparity) * turn * fabs(turn),
                    disparity, NO_MATCH);
}

INLINE float4 shaken(level at, float4 plane, float shift, float tilt, private uint *random)
{
    plane.xy += tilt * typical_slopes(at, plane.z) * random_pair(random);
    plane.z += shift * random_next(random);
    return plane;
}

// Starts a level: at random if it is the coarsest, and else from the one above.
SIZED_KERNEL void start(MATCHER_ARGS)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, at.width, at.height);
        if (!is_inside(at, p.x, p.y))
            continue;
        uint random = random_start(at, p);
        float4 plane = random_plane(at, &random);
        if (at.other_pitch) {
            int parent = (p.side * at.other_rows + p.y / 2) * at.other_pitch + p.x / 2;
            plane = PLACE(float4, at.other_planes)[parent];
            plane.z *= 2;
            plane = moved(plane, p.x % 2 - 0.5f, p.y % 2 - 0.5f);
            plane.z = clamp(plane.z, at.least, at.most);
        }
        PLACE(float4, at.planes)[index_of(at, p.x, p.y, p.side)] = plane;
    }
}

// The column of a pair's other image that a disparity leads to.
INLINE int matched_column(pixel p, float disparity)
{
    return (int)(p.x + 1.5f + direction_of(p.side) * disparity) - 1;
}

INLINE uchar trust_in(MATCHER_ARGS, pixel p, float4 plane)
{
#if RECTIFIED
    int x = matched_column(p, plane.z);
    float other = PLACE(float4, at.planes)[nearest_index(at, x, p.y, 1 - p.side)].z;
    if (!is_inside(at, x, p.y) || fabs(other - plane.z) > AGREE_WITHIN)
        return UNTRUSTED;
#endif
    return UNTRUSTED + 1 + rounded((254 - UNTRUSTED) * fmax(0, 1 - DISTRUST * plane.w));
}

// Copies the disparities to the guides.
SIZED_KERNEL void publish(MATCHER_ARGS, int renew_trust)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, at.width, at.height);
        if (!is_inside(at, p.x, p.y))
            continue;
        int index = index_of(at, p.x, p.y, p.side);
        float4 plane = PLACE(float4, at.planes)[index];
        global guide *place = PLACE(guide, at.guides) + index;
        guide made = {PLACE(uchar4, at.colours)[index], plane.z};
        made.colour.w = renew_trust ? trust_in(memory, at, p, plane) : place->colour.w;
        *place = made;
    }
}

// The most promising plane along one arm: one that matched well, at a like colour, and that the
// pixel does not hold already. All of an arm lies on the board's other colour.
INLINE float4 best_along(MATCHER_ARGS, pixel p, uchar4 centre, float4 own, int2 way)
{
    float4 best = own;
    float least = INFINITY;
    OVER_REGISTERS
    for (int i = 0; i < 3; i++) {
        int2 offset = way * (i == 0 ? 1 : i == 1 ? 3 : 11);
        if (way.x && way.y)
            offset.x -= way.x;
        int x = p.x + offset.x, y = p.y + offset.y;
        if (!is_inside(at, x, y))
            continue;
        int index = index_of(at, x, y, p.side);
        float4 plane = moved(PLACE(float4, at.planes)[index], -offset.x, -offset.y);
        uchar4 colour = PLACE(guide, at.guides)[index].colour;
        float doubt = plane.w + 0.004f * colour_distance(centre, colour) +
                      (colour.w == UNTRUSTED ? 0.2f : 0) +
                      (fabs(plane.z - own.z) < 0.11f ? 0.2f : 0);
        if (doubt < least) {
            least = doubt;
            best = plane;
        }
    }
    return best;
}

// The cross is upright and diagonal in turn.
INLINE float16 neighbours_planes(MATCHER_ARGS, pixel p, uchar4 centre, float4 own)
{
    float4 arms[4];
    int2 way = (int2)(1, at.pass >> 1 & 1);
    OVER_REGISTERS
    for (int i = 0; i < 4; i++, way = (int2)(-way.y, way.x))
        arms[i] = best_along(memory, at, p, centre, own, way);
    return (float16)(arms[0], arms[1], arms[2], arms[3]);
}

// The steps of refinement shrink from round to round, and differ between pixels.
INLINE float16 variations(level at, pixel p, float4 own)
{
    uint random = random_start(at, p);
    float size = at.step * native_exp2(-0.8f * (1 + random_next(&random)));
    float4 near = shaken(at, own, SMALL_STEP * size, SMALL_TILT * size, &random);
    float4 far = shaken(at, own, BIG_STEP * size, BIG_TILT * size, &random);
    return (float16)(own, near, far, random_plane(at, &random));
}

INLINE float8 within(float8 value, float8 limit)
{
    return lesser(greater(value, -limit), limit);
}

// Keeps the planes in range, and short of edge-on.
INLINE planes8 side_by_side(level at, float16 low, float16 high)
{
    float8 disparity = lesser(greater((float8)(low.s26ae, high.s26ae), at.least), at.most);
    float8 steepest = 8 * at.slope * disparity;
    return (planes8){within((float8)(low.s048c, high.s048c), RECTIFIED ? 0.7f : steepest),
                     within((float8)(low.s159d, high.s159d), RECTIFIED ? 2.0f : steepest),
                     disparity};
}

// The first of equals wins, and that is the pixel's own.
INLINE float4 lowest(planes8 planes, float8 cost, float8 energy)
{
#define PLANE(i) (float4)(planes.slope_x.i, planes.slope_y.i, planes.disparity.i, cost.i)
#define TRY(i) best = energy.i < least ? PLANE(i) : best, least = fmin(least, energy.i)
    float4 best = PLANE(s0);
    float least = energy.s0;
    TRY(s1), TRY(s2), TRY(s3), TRY(s4), TRY(s5), TRY(s6), TRY(s7);
#undef TRY
#undef PLANE
    return best;
}

// A point may lie behind what the pair's other image sees, but not in front of it.
INLINE float8 hiding(MATCHER_ARGS, pixel p, float8 disparity)
{
    const global guide *row = PLACE(guide, at.guides) + index_of(at, 0, p.y, 1 - p.side);
#define SEEN(i) row[clamp(matched_column(p, disparity.i), 0, at.width - 1)].disparity
    float8 seen =
        (float8)(SEEN(s0), SEEN(s1), SEEN(s2), SEEN(s3), SEEN(s4), SEEN(s5), SEEN(s6), SEEN(s7));
#undef SEEN
    return 0.23f * lesser(greater(disparity - seen, 0), 0.46f);
}

INLINE pixel cell_on_board(level at, uint cell)
{
    pixel p = cell_in_grid(at, cell, (at.width + 1) / 2, at.height);
    p.x = 2 * p.x + ((p.y ^ at.pass) & 1);
    return p;
}

// One colour of the board.
SIZED_KERNEL void improve(MATCHER_ARGS, FEATURES)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_on_board(at, cell);
        if (!is_inside(at, p.x, p.y))
            continue;
        int index = index_of(at, p.x, p.y, p.side);
        uchar4 centre = PLACE(guide, at.guides)[index].colour;
        float4 own = PLACE(float4, at.planes)[index];
        planes8 planes =
            side_by_side(at, variations(at, p, own), neighbours_planes(memory, at, p, centre, own));
        float8 cost = matching_cost(memory, at, features, p, centre, planes), prior = 0;
        if (at.smoothness > 0) {
            prior = roughness(memory, at, p, centre, planes);
            if (RECTIFIED)
                prior += hiding(memory, at, p, planes.disparity);
        }
        PLACE(float4, at.planes)[index] = lowest(planes, cost, cost + at.smoothness * prior);
    }
}
