#ifndef CLI_RAYTRACE_RAY_HEADER_H
#define CLI_RAYTRACE_RAY_HEADER_H

#include "formats/array_file.h"

// The columns of rays go by their place. Fails if a text file's labels say that they lie otherwise.
bool ray_header_check(const char *path, const host_array *rays);

#endif
