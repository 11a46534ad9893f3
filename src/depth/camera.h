// The geometry of pinhole cameras, on the host.
#ifndef GPURUN_CAMERA_H
#define GPURUN_CAMERA_H

#include <gpurun/depth.h>

typedef struct {
    double x, y, z;
} vector;

// A 3x3 matrix, and in the last column a shift.
typedef struct {
    double m[3][4];
} affine;

// From the world to the camera's frame.
affine gpurun_camera_pose(const gpurun_camera *camera);
// From the camera's frame to its pixel, times the depth.
affine gpurun_camera_lens(const gpurun_camera *camera);
// The two together.
affine gpurun_camera_projection(const gpurun_camera *camera);

// In the world.
vector gpurun_camera_centre(const gpurun_camera *camera);
// In pixels.
double gpurun_camera_focal(const gpurun_camera *camera);

gpurun_status gpurun_depth_range_check(double near, double far);

affine gpurun_affine_after(affine second, affine first);
affine gpurun_affine_inverse(affine map);
cl_float16 gpurun_affine_floats(affine map);

static inline vector affine_apply(const affine *map, vector v)
{
    const double(*m)[4] = map->m;
    return (vector){m[0][0] * v.x + m[0][1] * v.y + m[0][2] * v.z + m[0][3],
                    m[1][0] * v.x + m[1][1] * v.y + m[1][2] * v.z + m[1][3],
                    m[2][0] * v.x + m[2][1] * v.y + m[2][2] * v.z + m[2][3]};
}

#endif
