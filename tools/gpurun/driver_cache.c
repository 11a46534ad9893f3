#include "driver_cache.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char temporary[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_temporary(void)
{
    nftw(temporary, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

// Its own folders may belong to another user, as after a run under sudo.
static bool is_usable(const char *cache)
{
    static const char *const folders[] = {"", "/pocl", "/pocl/kcache"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s", cache, folders[i]);
        if (access(path, W_OK | X_OK) != 0)
            return i > 0 && errno == ENOENT;
    }
    return true;
}

void driver_cache_ensure(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (getenv("POCL_CACHE_DIR") || (!cache && !home))
        return;
    char usual[PATH_MAX];
    if (cache && *cache)
        snprintf(usual, sizeof usual, "%s", cache);
    else
        snprintf(usual, sizeof usual, "%s/.cache", home ? home : "");
    mkdir(usual, 0700);
    if (is_usable(usual))
        return;

    const char *parent = getenv("TMPDIR");
    snprintf(temporary, sizeof temporary, "%s/gpurun-XXXXXX", parent && *parent ? parent : "/tmp");
    if (mkdtemp(temporary) && atexit(remove_temporary) == 0)
        setenv("POCL_CACHE_DIR", temporary, 1);
}

void driver_cache_skip_specializing(void)
{
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}
