// The world has x to the right, y down and z away from the cameras.
#include "depth/scene.h"

#include "parallel.h"
#include "workloads/input.h"

#include <math.h>

#define CAMERA_DISTANCE 4.0
#define BASELINE 0.3
#define NEAREST 2.0
#define ROOM_RADIUS 12.0

typedef struct {
    point3 centre;
    point3 normal; // of a disc; zero for a ball
    double radius;
    double colour[3];
} body;

static const body bodies[] = {
    {{0, 0, 0}, {0, 0, 0}, ROOM_RADIUS, {0.6, 0.6, 0.7}},    // so that every ray ends
    {{0, 0, 1.8}, {0.2, 0, -1}, ROOM_RADIUS, {0.7, 0.8, 1}}, // the wall
    {{0, 1.1, 0}, {0, -1, 0}, ROOM_RADIUS, {0.9, 0.8, 0.6}}, // the floor
    {{0.9, -0.1, 0.7}, {-0.5, -0.35, -1}, 0.8, {0.6, 1, 0.6}},
    {{-0.8, 0.4, 0.3}, {0, 0, 0}, 0.7, {1, 0.55, 0.5}},
    {{0.35, 0.75, -0.4}, {0, 0, 0}, 0.35, {1, 0.95, 0.5}},
    {{-0.3, -0.8, 0.6}, {0, 0, 0}, 0.3, {0.9, 0.6, 1}},
};

// In lengths of the ray; not positive, or NaN, for a miss.
static double distance_to(const body *shape, point3 origin, point3 ray)
{
    point3 from = point_along(origin, shape->centre, -1);
    double squared = shape->radius * shape->radius;
    if (point_dot(shape->normal, shape->normal) > 0) {
        double distance = -point_dot(from, shape->normal) / point_dot(ray, shape->normal);
        point3 hit = point_along(from, ray, distance);
        return point_dot(hit, hit) < squared ? distance : 0;
    }
    double a = point_dot(ray, ray), b = point_dot(from, ray), c = point_dot(from, from) - squared;
    return b * b < a * c ? 0 : (-b - copysign(sqrt(b * b - a * c), c)) / a;
}

static const body *first_hit(point3 origin, point3 ray, double *distance)
{
    const body *nearest = bodies;
    *distance = INFINITY;
    for (const body *shape = bodies; shape < bodies + COUNT_OF(bodies); shape++) {
        double to = distance_to(shape, origin, ray);
        if (to > 0 && to < *distance)
            *distance = to, nearest = shape;
    }
    return nearest;
}

double scene_depth(const gpurun_camera *camera, double x, double y)
{
    double depth;
    first_hit(camera_centre(camera), camera_ray(camera, x, y), &depth);
    return depth;
}

bool scene_is_seen(const gpurun_camera *camera, double x, double y, double depth,
                   const gpurun_camera *other)
{
    point3 seen =
        camera_project(other, point_along(camera_centre(camera), camera_ray(camera, x, y), depth));
    return camera_frames(other, seen) && scene_depth(other, seen.x, seen.y) > seen.z * (1 - 1e-6);
}

// Looks at the origin from the given angles.
static gpurun_camera orbiting(double turn, double rise, unsigned width, unsigned height)
{
    double focal = fmax(width, height), st = sin(turn), ct = cos(turn);
    double sr = sin(rise), cr = cos(rise);
    return (gpurun_camera){
        {focal, 0, (width - 1) / 2.0, 0, focal, (height - 1) / 2.0, 0, 0, 1},
        {ct, 0, st, sr * st, cr, -sr * ct, -cr * st, sr, cr * ct},
        {0, 0, CAMERA_DISTANCE},
        width,
        height,
    };
}

gpurun_camera scene_pair_camera(int side, unsigned width, unsigned height)
{
    gpurun_camera camera = orbiting(0, 0, width, height);
    camera.translation[0] = BASELINE * (0.5 - side);
    return camera;
}

double scene_disparity(const gpurun_camera *camera, double depth)
{
    return camera->intrinsics[0] * BASELINE / depth;
}

double scene_max_disparity(const gpurun_camera *camera)
{
    return ceil(scene_disparity(camera, NEAREST));
}

gpurun_camera scene_view_camera(size_t view, size_t count, unsigned width, unsigned height)
{
    double step = fmin(0.12, 0.9 / (double)count);
    return orbiting(step * ((double)view - (double)(count - 1) / 2), view % 2 ? 0.22 : 0.14, width,
                    height);
}

// From -1 to 1.
static double random_real(uint64_t seed, uint64_t index)
{
    return (double)(int64_t)random_at(seed, index) * 0x1p-63;
}

// Random values on a lattice in space, blended smoothly.
static double solid_noise(uint64_t seed, point3 point, double spacing)
{
    double place[3] = {point.x, point.y, point.z}, share[3], corners[8];
    uint64_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        double scaled = (place[axis] + 2 * ROOM_RADIUS) / spacing;
        uint64_t whole = (uint64_t)scaled;
        double past = scaled - (double)whole;
        share[axis] = past * past * (3 - 2 * past);
        cell += whole << 20 * axis;
    }
    for (uint64_t i = 0; i < 8; i++)
        corners[i] = random_real(seed, cell + (i & 1) + ((i & 2) << 19) + ((i & 4) << 38));
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 4 >> axis; i++)
            corners[i] = corners[2 * i] + (corners[2 * i + 1] - corners[2 * i]) * share[axis];
    return corners[0];
}

typedef struct {
    const gpurun_camera *camera;
    uint64_t texture, noise;
    double exposure;
    uint8_t *pixels;
} rendering;

// The finest grain is a few pixels wide at any size, so one ray for each pixel is enough.
static void render_part(void *user, part mine)
{
    const rendering *self = user;
    const gpurun_camera *camera = self->camera;
    point3 origin = camera_centre(camera);
    double grain = 4 * CAMERA_DISTANCE / camera->intrinsics[0];
    for (size_t i = mine.first; i < mine.end; i++) {
        size_t x = i % camera->width, y = i / camera->width;
        point3 ray = camera_ray(camera, (double)x, (double)y);
        double depth;
        const body *shape = first_hit(origin, ray, &depth);
        point3 hit = point_along(origin, ray, depth);
        double light = 135 + 35 * solid_noise(self->texture, hit, grain) +
                       35 * solid_noise(~self->texture, hit, 3 * grain) +
                       35 * solid_noise(self->texture / 2, hit, 0.4);
        for (size_t channel = 0; channel < 3; channel++)
            self->pixels[3 * i + channel] =
                (uint8_t)(light * shape->colour[channel] * self->exposure +
                          2 * random_real(self->noise, 3 * i + channel));
    }
}

bool scene_render(const gpurun_camera *camera, uint64_t seed, uint64_t shot, host_array *picture)
{
    if (!array_allocate(GPURUN_U8, &(array_shape){3, {camera->height, camera->width, 3}}, picture))
        return false;
    uint64_t noise = random_at(input_seed(seed, 1), shot);
    parallel_for(picture->count / 3, render_part,
                 &(rendering){camera, input_seed(seed, 0), noise,
                              0.97 + 0.05 * random_real(noise, UINT64_MAX), picture->mapping});
    return true;
}
