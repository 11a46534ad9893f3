#include "depth/camera.h"

#include "runtime/error.h"

#include <math.h>

static affine affine_from(const double matrix[9], const double shift[3])
{
    affine made;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            made.m[i][j] = j < 3 ? matrix[3 * i + j] : shift[i];
    return made;
}

affine gpurun_camera_pose(const gpurun_camera *camera)
{
    return affine_from(camera->rotation, camera->translation);
}

affine gpurun_camera_lens(const gpurun_camera *camera)
{
    double scaled[9];
    for (int i = 0; i < 9; i++)
        scaled[i] = camera->intrinsics[i] / camera->intrinsics[8];
    return affine_from(scaled, (double[3]){0});
}

affine gpurun_camera_projection(const gpurun_camera *camera)
{
    return gpurun_affine_after(gpurun_camera_lens(camera), gpurun_camera_pose(camera));
}

vector gpurun_camera_centre(const gpurun_camera *camera)
{
    affine to_world = gpurun_affine_inverse(gpurun_camera_pose(camera));
    return affine_apply(&to_world, (vector){0});
}

affine gpurun_affine_after(affine second, affine first)
{
    affine made;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++) {
            made.m[i][j] = j == 3 ? second.m[i][3] : 0;
            for (int k = 0; k < 3; k++)
                made.m[i][j] += second.m[i][k] * first.m[k][j];
        }
    return made;
}

static double cofactor(const affine *map, int i, int j)
{
    return map->m[(i + 1) % 3][(j + 1) % 3] * map->m[(i + 2) % 3][(j + 2) % 3] -
           map->m[(i + 1) % 3][(j + 2) % 3] * map->m[(i + 2) % 3][(j + 1) % 3];
}

static double determinant(const affine *map)
{
    return map->m[0][0] * cofactor(map, 0, 0) + map->m[0][1] * cofactor(map, 0, 1) +
           map->m[0][2] * cofactor(map, 0, 2);
}

affine gpurun_affine_inverse(affine map)
{
    affine made = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            made.m[i][j] = cofactor(&map, j, i) / determinant(&map);
            made.m[i][3] -= made.m[i][j] * map.m[j][3];
        }
    return made;
}

cl_float16 gpurun_affine_floats(affine map)
{
    cl_float16 made = {0};
    for (int i = 0; i < 12; i++)
        made.s[i] = (float)map.m[i / 4][i % 4];
    return made;
}

// Files give rotations to a few digits.
static bool is_rotation(const affine *map)
{
    for (int i = 0; i < 9; i++)
        if (fabs(cofactor(map, i / 3, i % 3) - map->m[i / 3][i % 3]) > 0.01)
            return false;
    return fabs(determinant(map) - 1) < 0.01;
}

gpurun_status gpurun_camera_check(const gpurun_camera *camera)
{
    if (!camera)
        return INVALID("gpurun_camera_check needs a camera");
    const double *k = camera->intrinsics;
    for (int i = 0; i < 9; i++)
        if (!isfinite(k[i]) || !isfinite(camera->rotation[i]) ||
            !isfinite(camera->translation[i / 3]))
            return INVALID("the camera has a number that is not finite");
    if (k[8] == 0 || fmin(fabs(k[0]), fabs(k[4])) <= 1e-6 * fabs(k[8]))
        return INVALID("the camera is singular: K has a zero on its diagonal");
    if (fabs(k[3]) + fabs(k[6]) + fabs(k[7]) > 1e-6 * fabs(k[8]))
        return INVALID("the camera's K is singular or not upper triangular; give it row by row");
    affine pose = gpurun_camera_pose(camera);
    if (!is_rotation(&pose))
        return INVALID("the camera's R is %s",
                       fabs(determinant(&pose)) < 1e-6 ? "singular" : "not a rotation");
    return GPURUN_OK;
}

double gpurun_camera_focal(const gpurun_camera *camera)
{
    const double *k = camera->intrinsics;
    return sqrt(fabs(k[0] * k[4])) / fabs(k[8]);
}

gpurun_status gpurun_depth_range_check(double near, double far)
{
    if (!(near > 1e-30 && near < far && far < 1e30))
        return INVALID("a depth range needs 0 < near < far, both finite, not %g to %g", near, far);
    return GPURUN_OK;
}
