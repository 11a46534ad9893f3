// Holds each view's map between matching and fusion: in the user's folder, where a later run finds
// it again, or else in temporary space.
#ifndef CLI_MAP_STORE_H
#define CLI_MAP_STORE_H

#include "depth/dataset.h"
#include "depth/map_file.h"

typedef struct {
    const dataset *set;
    char folder[PATH_MAX]; // empty for none
    const char *extension;
    spool kept;     // all maps in order, if the files cannot give them back
    size_t *starts; // of each view's map in `kept`; NULL if the files serve
} map_store;

// `folder` may be NULL, and is created if need be. Close the store even if this fails.
bool map_store_open(map_store *self, const dataset *set, const char *folder, const char *extension);
void map_store_close(map_store *self);

// A stamp stands for all that a view's map depends on.
uint64_t map_stamp(const dataset *set, size_t view, const gpurun_view_plan *plan, uint64_t seed);
bool map_store_has(const map_store *self, size_t view, uint64_t stamp);
bool map_store_put(map_store *self, size_t view, uint64_t stamp, const host_array *map);
bool map_store_get(const map_store *self, size_t view, host_array *map);

#endif
