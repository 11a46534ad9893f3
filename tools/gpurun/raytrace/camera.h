// A pinhole camera with Y up, from --eye, --target, --fov and --resolution.
#ifndef CLI_RAYTRACE_CAMERA_H
#define CLI_RAYTRACE_CAMERA_H

#include "raytrace/mesh.h"

enum { CAMERA_TILE = 8 }; // as in cl/raytrace/picture.cl

// The ray of a pixel runs along corner + x * right + y * down.
typedef struct {
    vector eye, corner, right, down;
    size_t width, height;
} camera;

extern const option camera_options[];

// What the options leave open is chosen so that the mesh fills the picture.
bool camera_read(const arguments *given, const box *bounds, camera *view);
// Puts the options that were given into the job's name.
void camera_name_job(job *work, const camera *view);

gpurun_ray camera_ray(const camera *view, size_t x, size_t y);

// Work-items go through the picture tile by tile. Some in the last tiles have no pixel.
size_t camera_items(const camera *view);
bool camera_pixel_of(const camera *view, size_t item, size_t *x, size_t *y);

#endif
