// Dense stereo by PatchMatch: disparity from a rectified pair, and depth from calibrated views.
// Offsets are in elements. Pixel centres are at whole coordinates, from the top left. The same
// arguments give the same result on a device. docs/depth.md describes the method.
#ifndef GPURUN_DEPTH_H
#define GPURUN_DEPTH_H

#include <gpurun/runtime.h>

enum { GPURUN_MAX_IMAGE_SIDE = 16384, GPURUN_MAX_SOURCES = 16 };

// Bytes, row after row with no gaps. Matching expects the highlights in the upper half of their
// range.
typedef struct gpurun_image {
    cl_mem pixels;
    size_t offset;
    unsigned width, height;
    unsigned channels; // 1 for grey, 3 for RGB; 2 and 4 add an alpha, which is ignored
} gpurun_image;

// Left pixel x shows what right pixel x - disparity does. Outputs have an element for each left
// pixel.
typedef struct gpurun_disparity_args {
    gpurun_image left, right; // of one size
    float min_disparity, max_disparity;
    uint64_t seed;

    cl_mem disparity; // f32
    size_t disparity_offset;
    // Optional, u8: 255 where the two images' matches disagreed and the neighbours' plane was
    // taken.
    cl_mem filled;
    size_t filled_offset;
    // Optional, four f32: the match before any filling. The disparity's slopes along x and y, the
    // disparity, and the matching cost, from 0 to 1.
    cl_mem planes;
    size_t planes_offset;
    gpurun_span *span;
} gpurun_disparity_args;

GPURUN_API gpurun_status gpurun_disparity(gpurun_context *context,
                                          const gpurun_disparity_args *args);

// A pinhole camera: the world's point X is seen at K (R X + t). Matrices are row-major.
typedef struct gpurun_camera {
    double intrinsics[9]; // K: upper triangular
    double rotation[9];   // R
    double translation[3];
    unsigned width, height; // of its image
} gpurun_camera;

// Fails for a singular K, an R that is no rotation, or a number that is not finite.
GPURUN_API gpurun_status gpurun_camera_check(const gpurun_camera *camera);

// Which views to match one against, and over which depths.
typedef struct gpurun_view_plan {
    size_t sources[GPURUN_MAX_SOURCES]; // the best first
    unsigned source_count;              // 0 if no other view sees the same from another place
    double near, far;
} gpurun_view_plan;

typedef struct gpurun_view_plan_args {
    const gpurun_camera *cameras;
    size_t camera_count;
    size_t reference;
    unsigned max_sources; // 9 by default

    // Optional: points that the reference sees, as x, y, z, such as those of a sparse model.
    const double *points;
    size_t point_count;
    // Optional, for each camera: how many of the points it sees. Those with none are not chosen.
    const size_t *shared;
    double near, far; // optional: a range to keep
} gpurun_view_plan_args;

// Runs on the host.
GPURUN_API gpurun_status gpurun_plan_view(const gpurun_view_plan_args *args,
                                          gpurun_view_plan *plan);

// What is known of a view. Its map has four f32 for each pixel: the unit normal in the world's
// frame, facing the camera, and the depth along the camera's axis. All are 0 where nothing matched.
typedef struct gpurun_view {
    gpurun_camera camera;
    gpurun_image image;
    cl_mem map;
    size_t map_offset;
} gpurun_view;

typedef struct gpurun_depth_map_args {
    gpurun_view reference;      // its map is the output
    const gpurun_view *sources; // of any sizes; their maps are not used
    unsigned source_count;
    double near, far;
    uint64_t seed;

    cl_mem costs; // optional, f32: each pixel's matching cost, from 0 to 1
    size_t costs_offset;
    gpurun_span *span;
} gpurun_depth_map_args;

GPURUN_API gpurun_status gpurun_depth_map(gpurun_context *context,
                                          const gpurun_depth_map_args *args);

typedef struct gpurun_point {
    float position[3], normal[3];
    uint8_t colour[3];
    uint8_t views; // that agree on it, its own included; 0 for no point
} gpurun_point;

// Gives a point for each pixel of the reference on which enough maps agree, unless one of those
// views sees the spot in clearly more detail. Calls for all the views, in any order, make a cloud.
typedef struct gpurun_fuse_args {
    gpurun_view reference;
    const gpurun_view *sources; // their images are not used
    unsigned source_count;
    unsigned min_views; // the reference included; by default 3, or 2 with a single source

    cl_mem points; // a gpurun_point for each pixel
    size_t points_offset;
    gpurun_span *span;
} gpurun_fuse_args;

GPURUN_API gpurun_status gpurun_fuse(gpurun_context *context, const gpurun_fuse_args *args);

#endif
