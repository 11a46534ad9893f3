// What a file's name says of its format.
#ifndef CLI_FILE_NAME_H
#define CLI_FILE_NAME_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

// From the last dot of the file's own name, or else the empty end of `path`.
static inline const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

// In any letter case. `extension` has its dot.
static inline bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(extension_of(path), extension) == 0;
}

#endif
