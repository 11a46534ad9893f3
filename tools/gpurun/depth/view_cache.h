// The pictures or maps of the views that were last used, on the host and on the device. It has a
// fixed number of slots, so memory does not grow with the number of views.
#ifndef CLI_VIEW_CACHE_H
#define CLI_VIEW_CACHE_H

#include "formats/array_file.h"

#include <gpurun/depth.h>

enum { SPARE_SLOTS = 2, MOST_SLOTS = 1 + GPURUN_MAX_SOURCES + SPARE_SLOTS };

typedef struct {
    size_t view;
    uint64_t last_use; // 0 while empty
    host_array array;
    cl_mem buffer;
} cached_view;

typedef struct {
    gpurun_context *context;
    unsigned capacity; // the latest this many results stay valid
    bool (*load)(void *user, size_t view, host_array *array);
    void *user;
    double *upload_ms; // added to

    uint64_t uses;
    cached_view slots[MOST_SLOTS];
} view_cache;

// Gets the reference, then its sources.
bool view_cache_get_all(view_cache *self, size_t reference, const gpurun_view_plan *plan,
                        const cached_view **found);
void view_cache_empty(view_cache *self);

#endif
