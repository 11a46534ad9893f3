// PatchMatch stereo on a checkerboard.
//
// Every pixel holds a slanted plane, at first a random one. Some are nearly right by luck, and
// spread: a pixel tries its neighbours' planes and keeps the best. Red pixels read only black ones
// and the reverse, so half of the image is updated at once, with no race and no second copy.
//
// A plane's energy is its matching cost in a small window, plus how far it passes from the like-
// coloured pixels of a wide one. The small window keeps edges sharp and is all that touches the
// other images. The wide one carries planes across blank areas, for a load and a few additions.
//
//   pyramid.cl    halves the images, and turns them into features
//   cost.cl       the two windows
//   search.cl     candidates, and the pass over one colour
//   holes.cl      for a pair: fills what the left-right check rejected
#include "depth/search.cl"

#if RECTIFIED
#include "depth/holes.cl"
#else

// `frame` has the rows of a matrix from a plane's coefficients to its normal in the world, and
// last the depth at a disparity of 1.
SIZED_KERNEL void give_map(MATCHER_ARGS, float16 frame, global float *map, ulong map_offset,
                           global float *costs, ulong costs_offset)
{
    FOR_EACH_CELL (cell) {
        pixel p = cell_in_grid(at, cell, at.width, at.height);
        if (!is_inside(at, p.x, p.y))
            continue;
        float4 plane = PLACE(float4, at.planes)[index_of(at, p.x, p.y, 0)];
        float3 at_origin = moved(plane, -p.x, -p.y).xyz;
        float3 normal = (float3)(dot(frame.s012, at_origin), dot(frame.s456, at_origin),
                                 dot(frame.s89a, at_origin));
        float4 found = (float4)(normalize(normal), frame.sc / plane.z);
        int index = p.y * at.width + p.x;
        vstore4(plane.w < WORST_MATCH ? found : 0, index, map + map_offset);
        if (costs)
            costs[costs_offset + index] = fmin(plane.w, NO_MATCH);
    }
}

#endif
