// Lesson 4: how a fragment shader's dFdx and dFdy work. Pixels are shaded in quads of 2 x 2, whose
// four items are lanes of one warp. A derivative is then the difference from a neighbour's value,
// which a shuffle fetches, however costly that value was to compute.
//
//   gpurun run 4_derivatives.json --lanes=32
#include "lib/lanes.cl"

#if LANES < 4
#error "a quad needs four lanes: add --lanes=32"
#endif

// Within a quad, bit 0 of the lane's number is x, and bit 1 is y.
INLINE float difference(warp lanes, float value, uint bit)
{
    float low = lane_shuffle_float(lanes, value, lane_id() & ~bit);
    float high = lane_shuffle_float(lanes, value, lane_id() | bit);
    return high - low;
}

#define dFdx(value) difference(lanes, value, 1)
#define dFdy(value) difference(lanes, value, 2)

GROUP_KERNEL void shade(global float *along_x, global float *along_y, uint width, uint height)
{
    DECLARE_LANES(lanes);
    uint quad = get_global_id(0) / 4, quads_in_row = (width + 1) / 2;
    uint x = quad % quads_in_row * 2 + (lane_id() & 1);
    uint y = quad / quads_in_row * 2 + (lane_id() >> 1 & 1);

    // Items outside the picture compute too, because their neighbours need their values. Graphics
    // calls them helper invocations.
    float value = x * x + 10 * x * y;
    float dx = dFdx(value), dy = dFdy(value);
    if (x < width && y < height) {
        along_x[y * width + x] = dx;
        along_y[y * width + x] = dy;
    }
}
