#ifndef CLI_DRIVER_CACHE_H
#define CLI_DRIVER_CACHE_H

// PoCL offers no device unless it can write to its cache. Where the user's cache directory is
// read-only, this gives it a temporary one, which is removed at exit. Call it before any OpenCL.
void driver_cache_ensure(void);

// PoCL compiles each kernel twice: for any work-group size, and at its first launch for that one.
// Groups of one item gain nothing from the second, so for those this turns it off.
void driver_cache_skip_specializing(void);

#endif
