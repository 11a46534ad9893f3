// Points and rays of a pinhole camera, for the generated scene and the checks.
#ifndef CLI_DEPTH_RAYS_H
#define CLI_DEPTH_RAYS_H

#include <gpurun/depth.h>

typedef struct {
    double x, y, z;
} point3;

static inline double point_dot(point3 a, point3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline point3 point_along(point3 from, point3 direction, double distance)
{
    return (point3){from.x + direction.x * distance, from.y + direction.y * distance,
                    from.z + direction.z * distance};
}

static inline point3 camera_to_world(const gpurun_camera *camera, point3 v)
{
    const double *r = camera->rotation;
    return (point3){r[0] * v.x + r[3] * v.y + r[6] * v.z, r[1] * v.x + r[4] * v.y + r[7] * v.z,
                    r[2] * v.x + r[5] * v.y + r[8] * v.z};
}

static inline point3 camera_centre(const gpurun_camera *camera)
{
    const double *t = camera->translation;
    return camera_to_world(camera, (point3){-t[0], -t[1], -t[2]});
}

// Its length takes it one unit of depth further.
static inline point3 camera_ray(const gpurun_camera *camera, double x, double y)
{
    const double *k = camera->intrinsics;
    double down = (y * k[8] - k[5]) / k[4];
    return camera_to_world(camera, (point3){(x * k[8] - k[2] - k[1] * down) / k[0], down, 1});
}

// The pixel, and as z the depth.
static inline point3 camera_project(const gpurun_camera *camera, point3 point)
{
    const double *k = camera->intrinsics, *r = camera->rotation;
    double own[3];
    for (int i = 0; i < 3; i++)
        own[i] = point_dot((point3){r[3 * i], r[3 * i + 1], r[3 * i + 2]}, point) +
                 camera->translation[i];
    return (point3){(k[0] * own[0] + k[1] * own[1]) / (k[8] * own[2]) + k[2] / k[8],
                    k[4] * own[1] / (k[8] * own[2]) + k[5] / k[8], own[2]};
}

// For a point as camera_project gives it.
static inline bool camera_frames(const gpurun_camera *camera, point3 seen)
{
    return seen.z > 0 && seen.x > -0.5 && seen.x < camera->width - 0.5 && seen.y > -0.5 &&
           seen.y < camera->height - 0.5;
}

#endif
