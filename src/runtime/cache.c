// An entry is its data followed by a checksum.
#include "runtime/cache.h"

#include "runtime/file.h"
#include "runtime/numbers.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FORMAT "1"
#define MAX_ENTRY_BYTES (256 * MIB)
#define KEEP_SECONDS (30L * 24 * 60 * 60)

cache_key gpurun_cache_key(const char *kind, const gpurun_device *device, const char *source,
                           const char *options)
{
    const char *parts[] = {FORMAT,         kind,           device->platform,     device->name,
                           device->driver, device->opencl, device->architecture, options,
                           source};
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        XXH3_128bits_update(&state, parts[i], strlen(parts[i]) + 1);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (cache_key){.low = hash.low64, .high = hash.high64};
}

static uint64_t checksum(cache_key key, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, key.low);
}

uint64_t gpurun_hash(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

char *gpurun_cache_folder(const char *name)
{
    const char *base = getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || base[0] != '/') { // the XDG specification says to ignore a relative path
        base = getenv("HOME");
        below = "/.cache";
    }
    return base && base[0] == '/' ? gpurun_format("%s%s/gpurun/%s", base, below, name) : NULL;
}

// The caller frees it. NULL if the user has no home.
static char *entry_path(cache_key key)
{
    char name[64];
    snprintf(name, sizeof name, "programs/%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return gpurun_cache_folder(name);
}

void *gpurun_cache_load(cache_key key, size_t *size)
{
    char *path = entry_path(key);
    char *entry = path ? gpurun_file_read(path, MAX_ENTRY_BYTES, size) : NULL;
    free(path);
    uint64_t stored;
    if (entry && *size > sizeof stored) {
        *size -= sizeof stored;
        memcpy(&stored, entry + *size, sizeof stored);
        if (stored == checksum(key, entry, *size))
            return entry;
    }
    free(entry);
    return NULL;
}

size_t gpurun_cache_read(cache_key key, void *data, size_t room)
{
    size_t size = 0;
    void *entry = gpurun_cache_load(key, &size);
    bool fits = entry && size <= room;
    if (fits)
        memcpy(data, entry, size);
    free(entry);
    return fits ? size : 0;
}

// Entries for old drivers and edited kernels would otherwise pile up for ever.
static void remove_unused_neighbours(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    DIR *directory = opendir(path);
    *slash = '/';
    if (!directory)
        return;
    time_t oldest = time(NULL) - KEEP_SECONDS;
    struct stat status;
    for (struct dirent *entry; (entry = readdir(directory));)
        if (fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode) && status.st_atime < oldest && status.st_mtime < oldest)
            unlinkat(dirfd(directory), entry->d_name, 0);
    closedir(directory);
}

void gpurun_cache_store(cache_key key, const void *data, size_t size)
{
    char *path = entry_path(key);
    uint64_t sum = checksum(key, data, size);
    if (path) {
        remove_unused_neighbours(path);
        gpurun_file_replace(path, data, size, &sum, sizeof sum);
    }
    free(path);
}
