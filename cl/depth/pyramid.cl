// From the caller's images to each level's colours and features. A layer that is larger than its
// image repeats the image's edge.
#pragma once
#include "depth/features.cl"

INLINE float grey_of(uchar4 colour)
{
    return 0.299f * colour.x + 0.587f * colour.y + 0.114f * colour.z;
}

INLINE uchar rounded(float value)
{
    return (uchar)(int)(value + 0.5f);
}

// Also files the layer's `view`: three rows of its projection, then its width and height.
SIZED_KERNEL void take_image(MATCHER_ARGS, const global uchar *bytes, ulong offset, int channels,
                             int layer, float16 view)
{
    if (get_global_id(0) == 0)
        PLACE(float16, 0)[layer] = view;
    int width = view.sc, height = view.sd, next = channels >= 3;
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, at.pitch, at.rows);
        const global uchar *from =
            bytes + offset + (min(p.y, height - 1) * width + min(p.x, width - 1)) * channels;
        if (p.x < at.pitch && p.y < at.rows)
            PLACE(uchar4, at.colours)
        [index_of(at, p.x, p.y, layer)] = (uchar4)(from[0], from[next], from[2 * next], 0);
    }
}

// Filters with 1 3 3 1 both ways.
SIZED_KERNEL void halve(MATCHER_ARGS)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, at.pitch, at.rows);
        if (p.x >= at.pitch || p.y >= at.rows)
            continue;
        const global uchar4 *finer =
            PLACE(uchar4, at.other_colours) + p.side * at.other_rows * at.other_pitch;
        int4 sum = 32;
        for (int dy = -1; dy <= 2; dy++)
            for (int dx = -1; dx <= 2; dx++) {
                int x = clamp(2 * p.x + dx, 0, at.other_pitch - 1);
                int y = clamp(2 * p.y + dy, 0, at.other_rows - 1);
                sum += convert_int4(finer[y * at.other_pitch + x]) * (dx & 2 ? 1 : 3) *
                       (dy & 2 ? 1 : 3);
            }
        PLACE(uchar4, at.colours)[index_of(at, p.x, p.y, p.side)] = convert_uchar4(sum >> 6);
    }
}

INLINE float grey_near(const global uchar4 *colours, level at, pixel p, int dx, int dy)
{
    return grey_of(colours[index_of(at, clamp(p.x + dx, 0, at.pitch - 1),
                                    clamp(p.y + dy, 0, at.rows - 1), p.side)]);
}

// A difference of grey levels as a byte. Like a census bit, it saturates, so that faint texture
// counts nearly as much as a strong edge, and a change of exposure counts little.
INLINE uchar squashed(float difference, float knee)
{
    return rounded(127.5f + 127.5f * difference / (fabs(difference) + knee));
}

INLINE uchar4 features_for(const global uchar4 *colours, level at, pixel p)
{
#define GREY(dx, dy) grey_near(colours, at, p, dx, dy)
#if RECTIFIED
    uchar4 colour = colours[index_of(at, p.x, p.y, p.side)];
    float left = GREY(-1, 0), right = GREY(1, 0), above = GREY(0, -1), below = GREY(0, 1);
    float diagonals = GREY(1, -1) - GREY(-1, -1) + GREY(1, 1) - GREY(-1, 1);
    float across = 0.75f * (right - left) + 0.125f * diagonals;
    float spot = grey_of(colour) - (left + right + above + below) / 4;
    // Two of the bytes carry some of the colour too.
    float warmth = 0.11f * (colour.x - colour.z);
    float purple = 0.2f * (colour.x + colour.z - 2 * colour.y);
    return (uchar4)(rounded(clamp(grey_of(colour) + warmth, 0.0f, 255.0f)), squashed(across, 6),
                    squashed(below - above, 2.4f), squashed(spot + purple, 7));
#else
    // Without a sampler, one load then gets all that an interpolation needs.
    return (uchar4)(rounded(GREY(0, 0)), rounded(GREY(1, 0)), rounded(GREY(0, 1)),
                    rounded(GREY(1, 1)));
#endif
#undef GREY
}

// All levels use one texture in turn, and fill all of it so that it clamps as the level would.
SIZED_KERNEL void describe(MATCHER_ARGS, NEW_FEATURES, int width, int height)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, width, height);
        pixel nearest = {min(p.x, at.pitch - 1), min(p.y, at.rows - 1), p.side};
        if (p.x < width && p.y < height)
            store_features(features, at, p, features_for(PLACE(uchar4, at.colours), at, nearest));
    }
}
