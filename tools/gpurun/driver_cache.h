#ifndef CLI_DRIVER_CACHE_H
#define CLI_DRIVER_CACHE_H

// PoCL offers no device unless it can write to its cache. Where the user's cache directory is
// read-only, this gives it a temporary one, which is removed at exit. Call it before any OpenCL.
void driver_cache_ensure(void);

#endif
