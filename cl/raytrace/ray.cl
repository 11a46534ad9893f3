// A ray against one node's four boxes, and against one quad's two triangles.
//
// Both tests are watertight. The triangle test is Woop, Benthin and Wald's (2013): it shears the
// corners so that the ray runs along an axis through zero, and then asks on which side of each edge
// zero lies. Neighbours compute their shared edge from the same numbers, so they cannot both say
// "outside". The box test errs only towards a hit.
#pragma once
#include "raytrace/tree.cl"

// The points origin + t * direction, for t from `near` to `far`.
typedef struct {
    float3 origin, direction;
    float near, far;
} bvh_ray;

// A ray in the forms that the tests want, in tree space, and the nearest hit so far.
typedef struct {
    float3 inverse, offset; // t at a plane is its coordinate * inverse + offset
    uint across, up, along; // axes; the ray is steepest on the last
    float3 origin;          // on those axes
    float3 shear;
    float near, far, to_world;

    uint found; // twice the quad's row, plus which triangle; zero for none
    float2 weights;
} bvh_probe;

INLINE float bvh_pick(float3 vector, uint axis)
{
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

// Exact, unless it would be too small for a normal float.
INLINE float bvh_invert_power_of_two(float power)
{
    return as_float(max(0x7f000000 - (as_int(power) & 0x7f800000), 0x00800000));
}

// False for a ray that can hit nothing.
INLINE bool bvh_aim(const global bvh_header *tree, bvh_ray ray, bvh_probe *probe)
{
    float3 size = fabs(ray.direction);
    float longest = fmax(fmax(size.x, size.y), size.z);
    float shrink = bvh_invert_power_of_two(longest);
    float3 direction = ray.direction * shrink, origin = bvh_to_tree_space(tree->shift, ray.origin);

    // A ray that is parallel to an axis gets a slope too small to leave a box's margin.
    probe->inverse = 1.0f / copysign(fmax(size * shrink, 0x1p-80f), direction);
    probe->offset = -origin * probe->inverse;

    uint along = size.x == longest ? 0 : size.y == longest ? 1 : 2;
    uint across = along == 2 ? 0 : along + 1, up = along == 0 ? 2 : along - 1;
    probe->across = across, probe->up = up, probe->along = along;
    probe->origin =
        (float3)(bvh_pick(origin, across), bvh_pick(origin, up), bvh_pick(origin, along));
    probe->shear = (float3)(-bvh_pick(direction, across), -bvh_pick(direction, up), 1.0f) *
                   bvh_pick(probe->inverse, along);

    probe->to_world = shrink * tree->unscale;
    float to_tree = bvh_invert_power_of_two(probe->to_world);
    probe->near = ray.near > 0 ? ray.near * to_tree : 0;
    probe->far = fmin(fabs(ray.far) * to_tree, FLT_MAX);
    probe->found = 0;
    probe->weights = 0;
    bool is_finite = bvh_is_finite(origin) & bvh_is_finite(direction);
    return is_finite && longest > 0 && ray.near <= ray.far && ray.far >= 0;
}

// Fused where that is fast. Either way it must round alike wherever it is used.
#if defined(FP_FAST_FMAF) || defined(__FMA__)
#define BVH_MAD fma
#else
#define BVH_MAD mad
#endif

// Where the ray enters each child's box, as the bits of a float; `hit` is set where it does.
// Floats from zero up order as their bits do, and integers have three-way minima.
INLINE int4 bvh_enter_boxes(const global bvh_node *node, const bvh_probe *probe, int4 *hit)
{
    enum { ROUNDING_ULPS = 32 };
    float3 at_origin = BVH_MAD(node->origin.xyz, probe->inverse, probe->offset);
    int4 enters[3], leaves[3];
    UNROLLED
    for (uint axis = 0; axis < 3; axis++) {
        uint4 words = node->boxes[axis];
        float4 inverse = bvh_pick(probe->inverse, axis), reach = as_float4(words << 16);
        float4 middle = BVH_MAD(as_float4(words), inverse, (float4)bvh_pick(at_origin, axis));
        enters[axis] = as_int4(BVH_MAD(-reach, fabs(inverse), middle));
        leaves[axis] = as_int4(BVH_MAD(reach, fabs(inverse), middle));
    }
    int4 enter = max(max(max(enters[0], enters[1]), enters[2]), (int4)as_int(probe->near));
    uint4 leave = as_uint4(min(min(leaves[0], leaves[1]), leaves[2])) + ROUNDING_ULPS;
    *hit = enter <= min(as_int4(leave), (int4)as_int(probe->far));
    return enter;
}

INLINE bool bvh_same_sides(float3 sides)
{
    return ((sides.x >= 0) & (sides.y >= 0) & (sides.z >= 0)) |
           ((sides.x <= 0) & (sides.y <= 0) & (sides.z <= 0));
}

// The sides again, with what the products lose in rounding put back (Kahan). Without that a side
// could vanish, and a triangle seen nearly edge on would get poor weights.
INLINE float3 bvh_exact_sides(float3 x, float3 y)
{
#pragma OPENCL FP_CONTRACT OFF
    float3 rounded = y.zxy * x.yzx;
    return fma(x.zxy, y.yzx, -rounded) - fma(y.zxy, x.yzx, -rounded);
}

// The side of the edge that faces a corner is also that corner's weight.
INLINE void bvh_try_triangle(bvh_probe *probe, float3 x, float3 y, float3 z, uint name)
{
    float3 sides = bvh_exact_sides(x, y);
    float2 weights = sides.yz * (1.0f / (sides.x + sides.y + sides.z));
    float t = (z.x + weights.x * (z.y - z.x) + weights.y * (z.z - z.x)) * probe->shear.z;
    if (bvh_same_sides(sides) & (t >= probe->near) & (t <= probe->far)) {
        probe->far = fabs(t); // -0 would not order as its bits
        probe->found = name;
        probe->weights = weights;
    }
}

// Five rounded sides rule out most triangles. Rounding can make a side zero, but never flip it.
INLINE void bvh_try_quad(const global float4 *rows, uint row, bvh_probe *probe)
{
    // Fused, ab - cd and cd - ab could have the same sign.
#pragma OPENCL FP_CONTRACT OFF
    float4 z = rows[row + probe->along] - probe->origin.z;
    float4 x = BVH_MAD(z, (float4)probe->shear.x, rows[row + probe->across] - probe->origin.x);
    float4 y = BVH_MAD(z, (float4)probe->shear.y, rows[row + probe->up] - probe->origin.y);
    float4 rim = x.yzwx * y - y.yzwx * x; // AB, BC, CD, DA
    float diagonal = x.x * y.z - y.x * x.z;
    uint likely = bvh_same_sides((float3)(rim.xy, diagonal)) |
                  bvh_same_sides((float3)(rim.zw, -diagonal)) << 1;
    NOT_UNROLLED
    for (; likely; likely &= likely - 1) {
        bool first = likely & 1;
        bvh_try_triangle(probe, first ? x.xyz : x.xzw, first ? y.xyz : y.xzw, first ? z.xyz : z.xzw,
                         2 * row + !first);
    }
}
