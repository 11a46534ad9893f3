// How well eight planes suit a pixel. All eight go through a window together, so that what depends
// only on the window's pixel is worked out once, and on a CPU they are one vector.
//
// A pixel of a window counts the more, the nearer its colour is to the centre's, since it then
// probably lies on the same surface.
#pragma once
#include "depth/features.cl"

typedef struct {
    float8 slope_x, slope_y, disparity;
} planes8;

typedef struct {
    int dx, dy;
    float weight;
    guide guide;
} neighbour;

INLINE neighbour neighbour_at(MATCHER_ARGS, pixel p, uchar4 centre, int dx, int dy, float falloff)
{
    guide seen = PLACE(guide, at.guides)[nearest_index(at, p.x + dx, p.y + dy, p.side)];
    float likeness = native_recip(1 + falloff * colour_distance(centre, seen.colour));
    likeness *= likeness;
    return (neighbour){dx, dy, is_inside(at, p.x + dx, p.y + dy) ? likeness * likeness : 0, seen};
}

INLINE float8 disparities_at(planes8 planes, neighbour n)
{
    return planes.disparity + planes.slope_y * (float)n.dy + planes.slope_x * (float)n.dx;
}

// Five by five samples.
// clang-format off
#define FOR_WINDOW(column, row)                                                                    \
    NOT_UNROLLED for (int row = -2; row <= 2; row++)                                               \
        OVER_REGISTERS for (int column = -2; column <= 2; column++)
// clang-format on

#if RECTIFIED

// The weighted mean of the features' differences, capped so that an outlier does little harm.
INLINE float8 matching_cost(MATCHER_ARGS, FEATURES, pixel p, uchar4 centre, planes8 planes)
{
    float8 sum = 0;
    float weights = 0;
    FOR_WINDOW (dx, dy) {
        neighbour n = neighbour_at(memory, at, p, centre, dx, dy, MATCH_FALLOFF);
        float4 own = features_of(features, at, p.x + dx, p.y + dy, p.side);
        float8 x = p.x + dx + 0.5f + direction_of(p.side) * disparities_at(planes, n);
        features8 other = features_in_row(features, at, x, p.y + dy, 1 - p.side);
        float8 shape = 4 * fabs(other.across - own.y) + 1.6f * fabs(other.down - own.z) +
                       fabs(other.spot - own.w);
        float8 shade = 6 * fabs(other.grey - own.x);
        sum += n.weight * (0.75f * lesser(shape, 1) + 0.25f * lesser(shade, 1));
        weights += n.weight;
    }
    return sum * native_recip(weights);
}

#else

// Weighted sums of the reference's window.
typedef struct {
    float weights, mean, variance;
} moments;

INLINE moments own_moments(MATCHER_ARGS, FEATURES, pixel p, uchar4 centre)
{
    float weights = 0, sum = 0, squares = 0;
    FOR_WINDOW (column, row) {
        neighbour n =
            neighbour_at(memory, at, p, centre, column * at.stride, row * at.stride, MATCH_FALLOFF);
        float grey = features_of(features, at, p.x + n.dx, p.y + n.dy, 0).x;
        weights += n.weight;
        sum += n.weight * grey;
        squares += n.weight * grey * grey;
    }
    float mean = sum / weights;
    return (moments){weights, mean, squares / weights - mean * mean};
}

// A GPU's quick reciprocal is good to the last bit or two. A CPU's may have only twelve.
INLINE float8 reciprocal(float8 value)
{
    return GPURUN_IS_CPU ? 1 / value : native_recip(value);
}

// One coordinate of the source's pixel, from a row of its projection.
INLINE float8 projected(float4 row, float x, float y, float8 disparity)
{
    return row.x * x + row.y * y + row.z + row.w * disparity;
}

// One less the correlation of the window with its image under each plane's homography. NOISE keeps
// faint windows from matching well.
INLINE float8 cost_in_view(MATCHER_ARGS, FEATURES, pixel p, uchar4 centre, planes8 planes,
                           moments own, int layer)
{
    // As take_image filed it, and scaled to this level.
    float16 view = PLACE(float16, 0)[layer];
    float scale = 1.0f / at.shrink;
    view *= (float16)(1, 1, scale, 1, 1, 1, scale, 1, at.shrink, at.shrink, 1, at.shrink, scale,
                      scale, 1, 1);
    float8 sum = 0, squares = 0, products = 0;
    FOR_WINDOW (column, row) {
        neighbour n =
            neighbour_at(memory, at, p, centre, column * at.stride, row * at.stride, MATCH_FALLOFF);
        float x = p.x + n.dx + 0.5f, y = p.y + n.dy + 0.5f;
        float8 disparity = disparities_at(planes, n);
        float8 nearness = reciprocal(projected(view.s89ab, x, y, disparity));
        float8 grey = grey_at(features, at, projected(view.s0123, x, y, disparity) * nearness,
                              projected(view.s4567, x, y, disparity) * nearness, layer);
        float own_grey = features_of(features, at, p.x + n.dx, p.y + n.dy, 0).x;
        sum += n.weight * grey;
        squares += n.weight * grey * grey;
        products += n.weight * (own_grey - own.mean) * grey;
    }
    float share = 1 / own.weights;
    float8 mean = sum * share, variance = squares * share - mean * mean;
    float noise = NOISE * NOISE / (255 * 255);
    float8 cost = 1 - products * share * native_rsqrt((own.variance + noise) * (variance + noise));

    float8 x = projected(view.s0123, p.x + 0.5f, p.y + 0.5f, planes.disparity);
    float8 y = projected(view.s4567, p.x + 0.5f, p.y + 0.5f, planes.disparity);
    float8 z = projected(view.s89ab, p.x + 0.5f, p.y + 0.5f, planes.disparity);
    int8 seen = (x > 0) & (x < view.sc * z) & (y > 0) & (y < view.sd * z);
    return seen ? greater(lesser(cost, NO_MATCH), 0) : NO_MATCH;
}

// Noise and compression leave little of a dark window that is real, so it needs more contrast.
INLINE bool is_blank(moments own)
{
    float least = (1 + 13 * fmax(0, 1 - own.mean * (255.0f / 70))) / 255;
    return own.variance < least * least;
}

// Taken over the three best views, since others may have something in the way.
INLINE float8 matching_cost(MATCHER_ARGS, FEATURES, pixel p, uchar4 centre, planes8 planes)
{
    moments own = own_moments(memory, at, features, p, centre);
    if (is_blank(own))
        return NO_MATCH;
    float8 first = NO_MATCH, second = NO_MATCH, third = NO_MATCH;
    for (int layer = 1; layer < at.layers; layer++) {
        float8 cost = cost_in_view(memory, at, features, p, centre, planes, own, layer);
        third = lesser(third, greater(second, cost));
        second = lesser(second, greater(first, cost));
        first = lesser(first, cost);
    }
    float second_share = at.layers > 2 ? 0.7f : 0, third_share = at.layers > 3 ? 0.4f : 0;
    return (first + second_share * second + third_share * third) / (1 + second_share + third_share);
}

#endif

// How far the planes pass from trusted neighbours: a weighted mean of capped distances.
typedef struct {
    float8 sum;
    float weights;
} misses;

// A tally starts with this weight, so that a few unlike neighbours have little say.
#define FIRST_WEIGHT 0.055f

INLINE misses add_miss(misses so_far, planes8 planes, neighbour n, float cap)
{
    float weight = n.weight * n.guide.colour.w * (1.0f / 255);
    so_far.sum += weight * lesser(fabs(disparities_at(planes, n) - n.guide.disparity), cap);
    so_far.weights += weight;
    return so_far;
}

// A sunflower's spiral, which spreads few samples evenly.
constant char WIDE_WINDOW[][2] = {
    {4, 0},  {-4, 3},   {1, -6},   {4, 6},   {-8, -1},   {7, -5},  {-2, 9},  {-4, -9},
    {10, 3}, {-10, 4},  {5, -10},  {3, 11},  {-10, -6},  {12, -3}, {-7, 10}, {-2, -13},
    {10, 9}, {-14, 1},  {10, -10}, {-1, 15}, {-10, -11}, {15, 2},  {-13, 9}, {3, -15},
    {8, 14}, {-16, -5}, {15, -7},  {-7, 16}, {-6, -16},  {15, 8},  {-17, 5}, {10, -15},
};

INLINE float8 roughness(MATCHER_ARGS, pixel p, uchar4 centre, planes8 planes)
{
    misses all = {0, FIRST_WEIGHT};
    OVER_REGISTERS
    for (int i = 0; i < sizeof WIDE_WINDOW / sizeof *WIDE_WINDOW; i++) {
        int shrink = PAIR_OR_VIEWS(1, 2);
        int dx = WIDE_WINDOW[i][0] / shrink, dy = WIDE_WINDOW[i][1] / shrink;
        all = add_miss(all, planes, neighbour_at(memory, at, p, centre, dx, dy, WIDE_FALLOFF),
                       WIDE_CAP);
    }
    return all.sum * native_recip(all.weights);
}
