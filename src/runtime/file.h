#ifndef GPURUN_FILE_H
#define GPURUN_FILE_H

#include <stdbool.h>
#include <stddef.h>

// The contents of a regular file, followed by a zero byte, for the caller to free. NULL with errno
// set if it cannot be read or is longer than `limit`.
char *gpurun_file_read(const char *path, size_t limit, size_t *size);

// Writes the data and then its ending under a temporary name, and renames that, so that other
// processes see all of it or nothing. It makes the folders on the way. False with errno set.
bool gpurun_file_replace(const char *path, const void *data, size_t size, const void *ending,
                         size_t ending_size);

// A formatted string for the caller to free, or NULL.
char *gpurun_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
