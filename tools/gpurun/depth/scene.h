// A generated scene with exact depth: balls and a leaning panel on a floor, before a wall.
#ifndef CLI_SCENE_H
#define CLI_SCENE_H

#include "depth/rays.h"
#include "formats/array_file.h"

// Side 0 is the left one.
gpurun_camera scene_pair_camera(int side, unsigned width, unsigned height);
// The pair's disparity at a depth, and the most that any pixel has.
double scene_disparity(const gpurun_camera *camera, double depth);
double scene_max_disparity(const gpurun_camera *camera);

// One of `count` on an arc around the scene.
gpurun_camera scene_view_camera(size_t view, size_t count, unsigned width, unsigned height);

// The seed and the focal length choose the texture. Each `shot` has an exposure and noise of its
// own.
bool scene_render(const gpurun_camera *camera, uint64_t seed, uint64_t shot, host_array *picture);

// Whether pictures of this size show enough that most of their pixels must come out right.
static inline bool scene_is_detailed(unsigned width, unsigned height)
{
    return width >= 120 && height >= 90 && height <= 2 * width;
}

double scene_depth(const gpurun_camera *camera, double x, double y);
// Whether `other` sees the point that `camera` has at that pixel and depth.
bool scene_is_seen(const gpurun_camera *camera, double x, double y, double depth,
                   const gpurun_camera *other);

#endif
