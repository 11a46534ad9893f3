// A cache of small files under $XDG_CACHE_HOME/gpurun. It never fails: an entry that cannot be
// written is not kept, and one that is damaged is a miss.
#ifndef GPURUN_CACHE_H
#define GPURUN_CACHE_H

#include <gpurun/device.h>

typedef struct {
    uint64_t low, high;
} cache_key;

// The path of a name under the cache's folder, for the caller to free; NULL if the user has no
// home.
char *gpurun_cache_folder(const char *name);

// The same in every release.
uint64_t gpurun_hash(const char *text);

// Covers everything that decides what a compiler makes of `source`.
cache_key gpurun_cache_key(const char *kind, const gpurun_device *device, const char *source,
                           const char *options);

// The entry, for the caller to free, or NULL.
void *gpurun_cache_load(cache_key key, size_t *size);
// Copies the entry into `room` bytes, and gives its size. Zero if there is none, or it is larger.
size_t gpurun_cache_read(cache_key key, void *data, size_t room);
void gpurun_cache_store(cache_key key, const void *data, size_t size);

#endif
