// One level of the pyramid, as every kernel of the matcher sees it.
//
// The images are layers of one size. A rectified pair has two layers and solves both, each against
// the other; calibrated views solve layer 0 against the rest.
//
// A plane in space is an affine function from the pixel to its inverse depth. Inverse depth is
// scaled to move a match by about a pixel for each unit, and is then called disparity in both uses.
#pragma once
#include "depth/settings.cl"
#include "lib/base.cl"

// As in src/depth/matcher.h. Places are in the scratch buffer, in units of 16 bytes.
typedef struct {
    int width, height; // of the solved layers
    int pitch, rows;   // of all layers
    int layers;
    int shrink; // pixels of the images along one of this level's
    int stride; // between the samples of a view's small window
    uint colours, planes, guides;
    uint other_colours, other_planes; // of the level that this one is made from
    int other_pitch, other_rows;
    uint first_group, seed;
    uint pass;         // two to a round: red, then black
    float least, most; // disparity
    float slope;       // a typical one, for each unit of disparity
    float smoothness;  // the weight of the wide window
    float step;        // of refinement
} level;

// A plane is a float4: the slopes along x and y, the disparity at its pixel, and its matching cost.
#define NO_MATCH 1.0f

// What a pixel's neighbours read of it: a copy, so that no pass reads what it writes.
typedef struct __attribute__((aligned(8))) {
    uchar4 colour; // and, last, how far to trust the disparity
    float disparity;
} guide;

// The trust in a pixel on which a pair's two sides disagree. All others have more.
#define UNTRUSTED 1

typedef struct {
    int x, y, side;
} pixel;

#define MATCHER_ARGS global uint4 *memory, level at
#define PLACE(type, place) ((global type *)(memory + (place)))

INLINE int index_of(level at, int x, int y, int side)
{
    return (side * at.rows + y) * at.pitch + x;
}

INLINE bool is_inside(level at, int x, int y)
{
    return (uint)x < (uint)at.width && (uint)y < (uint)at.height;
}

INLINE int nearest_index(level at, int x, int y, int side)
{
    return index_of(at, clamp(x, 0, at.width - 1), clamp(y, 0, at.height - 1), side);
}

// The way in which a disparity moves a pixel of a rectified pair.
INLINE float direction_of(int side)
{
    return side ? 1.0f : -1.0f;
}

// The same plane, as held by a pixel that lies (dx, dy) further on.
INLINE float4 moved(float4 plane, float dx, float dy)
{
    plane.z += plane.x * dx + plane.y * dy;
    return plane;
}

// A CPU needs several instructions to treat NaN as fmin and fmax do. These give b for NaN in a.
INLINE float8 lesser(float8 a, float8 b)
{
    return GPURUN_IS_CPU ? (a < b ? a : b) : fmin(a, b);
}

INLINE float8 greater(float8 a, float8 b)
{
    return GPURUN_IS_CPU ? (a > b ? a : b) : fmax(a, b);
}

INLINE float colour_distance(uchar4 a, uchar4 b)
{
    uchar4 apart = abs_diff(a, b);
    return apart.x + apart.y + apart.z;
}

// A group takes a tile of cells, which are pixels, or pairs of them in a checkerboard pass.
#define TILE_HEIGHT (TILE_CELLS / TILE_WIDTH)
#define FOR_EACH_CELL(cell) for (uint cell = get_local_id(0); cell < TILE_CELLS; cell += GROUP_SIZE)

INLINE pixel cell_in_grid(level at, uint cell, uint width, uint height)
{
    uint across = (width + TILE_WIDTH - 1) / TILE_WIDTH;
    uint down = (height + TILE_HEIGHT - 1) / TILE_HEIGHT;
    uint tile = at.first_group + (uint)get_group_id(0), row = tile / across;
    // A sampler serves four work-items at once, and is fastest if they read near each other.
    uint quad = cell / 4;
    uint x = quad % (TILE_WIDTH / 2) * 2 + cell % 2, y = quad / (TILE_WIDTH / 2) * 2 + cell / 2 % 2;
    return (pixel){tile % across * TILE_WIDTH + x, row % down * TILE_HEIGHT + y, row / down};
}

// Each pixel of each pass has its own sequence, so the order of the work does not matter.
INLINE uint random_start(level at, pixel p)
{
    return at.seed + (uint)index_of(at, p.x, p.y, p.side) * 0x9e3779b9u;
}

// Between -1 and 1.
INLINE float random_next(private uint *state)
{
    uint bits = *state += 0x632be5abu;
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return (int)(bits ^ bits >> 16) * 0x1p-31f;
}

INLINE float2 random_pair(private uint *state)
{
    float first = random_next(state);
    return (float2)(first, random_next(state));
}
