// Pictures, as any kernel of a user's could make them: a work-item traces its pixel's ray and, for
// ambient occlusion, some more from where that hit. Work-items go through the picture in tiles of
// 8 by 8, so that a warp's rays are close together.
#include "raytrace/trace.cl"

// The ray of a pixel runs along corner + x * right + y * down.
typedef struct {
    float4 eye, corner, right, down;
    uint width, height;
    uint samples; // occlusion rays for each hit
    float radius; // and how far they reach
} view;

typedef struct {
    bvh_hit hit;
    float value; // the share of occlusion rays that were free or, with none, the visits
    uint rays;   // traced for this pixel, in all frames so far
} pixel;

INLINE float longest(float3 vector)
{
    return fmax(fmax(fabs(vector.x), fabs(vector.y)), fabs(vector.z));
}

// Squares of the components themselves could overflow or vanish.
INLINE float3 unit(float3 vector)
{
    return normalize(vector * bvh_invert_power_of_two(longest(vector)));
}

INLINE uint scramble(uint bits)
{
    bits = (bits ^ bits >> 16) * 0x7feb352d;
    bits = (bits ^ bits >> 15) * 0x846ca68b;
    return bits ^ bits >> 16;
}

// A normal plus a point on the unit sphere gives directions in proportion to their cosine. The
// points lie on a golden spiral, which each pixel turns and shifts in its own way.
INLINE float free_share(const global bvh_header *tree, view camera, float3 point, float3 normal,
                        uint seed)
{
    float2 jitter = convert_float2((uint2)(scramble(seed), scramble(~seed)) >> 8) * 0x1p-24f;
    uint free = 0;
    for (uint i = 0; i < camera.samples; i++) {
        float y = 1 - 2 * (i + jitter.x) / camera.samples, turns = jitter.y + i * 0.381966f;
        float ring = sqrt(fmax(1 - y * y, 0.0f)), angle = 2 * M_PI_F * (turns - floor(turns));
        float3 direction =
            1.001f * normal + (float3)(ring * native_cos(angle), y, ring * native_sin(angle));
        bvh_ray ray = {point, normalize(direction), 0, camera.radius};
        free += bvh_any_hit(tree, ray).triangle < 0;
    }
    return (float)free / camera.samples;
}

kernel void render(const global bvh_header *restrict tree, const global float *restrict corners,
                   view camera, uint first_item, uint frame, global pixel *restrict film)
{
    uint item = first_item + get_global_id(0), tile = item / 64, across = (camera.width + 7) / 8;
    uint x = tile % across * 8 + item % 8, y = tile / across * 8 + item / 8 % 8, visits;
    if (x >= camera.width || y >= camera.height)
        return;
    float3 direction =
        normalize(camera.corner + (float)x * camera.right + (float)y * camera.down).xyz;
    bvh_hit hit =
        bvh_trace(tree, (bvh_ray){camera.eye.xyz, direction, 0, INFINITY}, false, &visits);

    global pixel *mine = film + y * camera.width + x;
    pixel seen = {hit, visits, 1 + (frame ? mine->rays : 0)};
    if (camera.samples && hit.triangle >= 0) {
        size_t first = 3 * (size_t)hit.triangle;
        float3 a = vload3(first, corners), b = vload3(first + 1, corners),
               c = vload3(first + 2, corners);
        float3 normal = unit(cross(unit(b - a), unit(c - a)));
        normal = dot(normal, direction) < 0 ? normal : -normal;
        // Rays start a few roundings clear of their own triangle.
        float clearance = 0x1p-19f * longest(fmax(fmax(fabs(a), fabs(b)), fabs(c)));
        float3 point = a + hit.u * (b - a) + hit.v * (c - a) + clearance * normal;
        seen.value = free_share(tree, camera, point, normal, item);
        seen.rays += camera.samples;
    }
    *mine = seen;
}

// A wave that travels through the mesh. Equal corners move alike, so no cracks open.
kernel void deform(const global float *restrict rest, global float *restrict moved, uint corners,
                   float4 centre_and_size, float phase)
{
    uint i = get_global_id(0);
    if (i >= corners)
        return;
    float3 corner = vload3(i, rest), place = (corner - centre_and_size.xyz) / centre_and_size.w;
    vstore3(corner + 0.02f * centre_and_size.w * native_sin(9 * place.yzx + phase), i, moved);
}
