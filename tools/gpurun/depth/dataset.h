// A set of calibrated views: from a Middlebury file, a COLMAP model, or the generated scene.
#ifndef CLI_DATASET_H
#define CLI_DATASET_H

#include "depth/picture.h"
#include "depth/records.h"

#include <gpurun/depth.h>

#include <limits.h>

typedef struct {
    gpurun_camera camera;
    char *name;
    uint64_t id; // in a COLMAP model
} dataset_view;

// A point of a sparse model, as one view sees it.
typedef struct {
    uint32_t point, view;
} sighting;

// Starts as zeros.
typedef struct {
    char source[PATH_MAX]; // the file with the cameras; empty if generated
    char folder[PATH_MAX]; // of the images
    uint64_t seed;         // of a generated scene
    spool views;           // dataset_view, in the order of their names
    size_t count;
    gpurun_camera *cameras; // the views' own, side by side

    spool points;      // three doubles each
    spool sightings;   // in the order of their points
    size_t *by_view;   // indices of sightings, grouped by view
    size_t *view_ends; // in `by_view`
} dataset;

// `images` is the user's folder of them, or NULL. Close the set even if these fail.
bool dataset_open(dataset *self, const char *path, const char *images);
bool dataset_generate(dataset *self, size_t count, unsigned width, unsigned height, uint64_t seed);
void dataset_close(dataset *self);

static inline bool dataset_is_generated(const dataset *self)
{
    return !self->source[0];
}

static inline const char *dataset_name(const dataset *self, size_t view)
{
    return ((const dataset_view *)self->views.bytes)[view].name;
}

// By its name, or by the number that ends its name.
bool dataset_find(const dataset *self, const char *wanted, size_t *view);
bool dataset_path(const dataset *self, size_t view, char path[PATH_MAX]);
bool dataset_load_picture(const dataset *self, size_t view, picture_use use, host_array *picture);
// `wishes` has the reference, and any limits on sources and depths.
bool dataset_plan(const dataset *self, gpurun_view_plan_args wishes, gpurun_view_plan *plan);

// For the readers: the views come first, then dataset_sort, then any points and their grouping.
bool dataset_add(dataset *self, const records *from, span name, const gpurun_camera *camera,
                 uint64_t id);
bool dataset_sort(dataset *self);
bool dataset_group_sightings(dataset *self);
bool colmap_read(dataset *self, const char *folder, const char *extension);
bool middlebury_read_views(dataset *self);

// Fails if the path is too long.
bool path_format(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
