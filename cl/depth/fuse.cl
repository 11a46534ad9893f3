// Turns a view's map into points. One launch for each other view adds to a tally for each pixel, so
// only two maps are in use at a time, and a last launch makes a point of each tally that is large
// enough. All geometry is in the reference camera's frame, where floats are precise.
//
// Several views would make the same point. It is left to those that see it in most detail, which
// each can tell by itself: no view marks another's pixels, and their order does not matter.
#include "lib/base.cl"

#define WITHIN_PIXELS 1.0f
#define WITHIN_DEPTH 0.01f
#define WITHIN_COSINE 0.82f // 35 degrees
// Noise in the normals must not let each of several views leave a point to the next.
#define CLEARLY_FINER 1.1f

// A float16 here is a 3x4 matrix, and four more numbers.
INLINE float3 turned(float16 m, float3 v)
{
    return (float3)(dot(m.s012, v), dot(m.s456, v), dot(m.s89a, v));
}

INLINE float3 transformed(float16 m, float3 v)
{
    return turned(m, v) + m.s37b;
}

typedef struct {
    float4 sum; // of the normals and depths that agree with the pixel's own
    uint views;
    uint outdone;
} tally;

// As in src/depth/fusion.c.
typedef struct {
    float16 rays;       // from the reference's pixel to its point at depth 1
    float16 to_world;   // from the reference's frame
    float16 to_other;   // the other's projection
    float16 from_other; // from the other's pixel, times its depth; then the ratio of focal areas
    int width, height, other_width, other_height;
} geometry;

INLINE float3 ray_of(geometry g, uint index)
{
    return turned(g.rays, (float3)(index % g.width, index / g.width, 1));
}

INLINE float3 from_world(geometry g, float3 v)
{
    return v.x * g.to_world.s012 + v.y * g.to_world.s456 + v.z * g.to_world.s89a;
}

// Pixels for each unit of a surface's area, up to the focal lengths.
INLINE float detail(float3 normal, float3 from_camera, float depth)
{
    return fabs(dot(normal, from_camera / depth)) / (depth * depth);
}

INLINE tally add_view(tally so_far, geometry g, float3 ray, float4 own, const global float *map)
{
    float3 point = ray * own.w, seen = transformed(g.to_other, point);
    float2 place = seen.xy / seen.z, nearest = floor(place + 0.5f);
    if (!(seen.z > 0 && nearest.x >= 0 && nearest.x < g.other_width && nearest.y >= 0 &&
          nearest.y < g.other_height))
        return so_far;
    float4 other = vload4((int)nearest.y * g.other_width + (int)nearest.x, map);
    // Where the pixel's ray meets the plane that the other view found.
    float3 normal = from_world(g, other.xyz);
    float3 anchor = transformed(g.from_other, (float3)(nearest, 1) * other.w);
    float depth = dot(normal, anchor) / dot(normal, ray);
    float3 again = transformed(g.to_other, ray * depth);
    if (!(other.w > 0 && dot(own.xyz, other.xyz) > WITHIN_COSINE &&
          fabs(depth - own.w) < WITHIN_DEPTH * own.w &&
          distance(again.xy / again.z, place) < WITHIN_PIXELS))
        return so_far;

    so_far.sum += (float4)(other.xyz, depth);
    so_far.views++;
    normal += from_world(g, own.xyz);
    so_far.outdone |= g.from_other.sc * detail(normal, point - g.from_other.s37b, seen.z) >
                      CLEARLY_FINER * detail(normal, point, own.w);
    return so_far;
}

#define FOR_EACH_PIXEL(index)                                                                      \
    for (uint index = get_global_id(0) * RUN, end = min(index + RUN, (uint)(g.width * g.height));  \
         index < end; index++)

SIZED_KERNEL void compare_views(geometry g, global tally *tallies, const global float *map,
                                ulong offset, const global float *other, ulong other_offset,
                                int is_first)
{
    FOR_EACH_PIXEL (index) {
        float4 own = vload4(index, map + offset);
        tally so_far = {own, 1, 0};
        if (!is_first)
            so_far = tallies[index];
        if (own.w > 0)
            so_far = add_view(so_far, g, ray_of(g, index), own, other + other_offset);
        tallies[index] = so_far;
    }
}

// A point is seven words, as gpurun_point is.
SIZED_KERNEL void make_points(geometry g, const global tally *tallies, const global uchar *pixels,
                              ulong pixels_offset, uint channels, global float *points,
                              ulong points_offset, uint min_views)
{
    FOR_EACH_PIXEL (index) {
        tally all = tallies[index];
        bool kept = all.views >= min_views && !all.outdone;
        float3 position = transformed(g.to_world, ray_of(g, index) * (all.sum.w / all.views));
        const global uchar *colour = pixels + pixels_offset + index * channels;
        uint next = channels >= 3;
        global float *point = points + (points_offset + index) * 7;
        vstore3(kept ? position : 0, 0, point);
        vstore3(kept ? normalize(all.sum.xyz) : 0, 1, point);
        *(global uchar4 *)(point + 6) =
            kept ? (uchar4)(colour[0], colour[next], colour[2 * next], all.views) : (uchar4)0;
    }
}
