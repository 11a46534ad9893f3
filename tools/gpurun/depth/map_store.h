// Holds each view's map between matching and fusion: in the user's folder, where a later run finds
// it again, or else in temporary space. A map is f32 of shape (height, width, 4).
#ifndef CLI_MAP_STORE_H
#define CLI_MAP_STORE_H

#include "depth/dataset.h"

typedef struct {
    const dataset *set;
    char folder[PATH_MAX]; // empty for none
    const char *extension;
    spool kept; // all maps in order, if the files cannot give them back
    size_t *starts;
} map_store;

// `folder` may be NULL, and is created if need be. Close the store even if this fails.
bool map_store_open(map_store *self, const dataset *set, const char *folder, const char *extension);
void map_store_close(map_store *self);

// A stamp stands for all that a view's map depends on.
uint64_t map_stamp(const dataset *set, size_t view, const gpurun_view_plan *plan, uint64_t seed);
bool map_store_has(const map_store *self, size_t view, uint64_t stamp);
bool map_store_put(map_store *self, size_t view, uint64_t stamp, const host_array *map);
bool map_store_get(const map_store *self, size_t view, host_array *map);

// Either path may be NULL. A PNG gets a picture of the depths or normals.
bool map_save(const host_array *map, const char *depth_path, const char *normals_path);
// Fails now if map_save would for want of a valid name or folder.
bool map_can_save(const char *depth_path, const char *normals_path);

bool map_allocate(const gpurun_camera *camera, host_array *map);

#endif
