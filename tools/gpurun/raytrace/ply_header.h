// The header of a PLY file: which elements follow, and what each holds.
#ifndef CLI_RAYTRACE_PLY_HEADER_H
#define CLI_RAYTRACE_PLY_HEADER_H

#include "formats/span.h"

#include <gpurun/core.h>

enum { PLY_MAX_ELEMENTS = 32, PLY_MAX_PROPERTIES = 512 };

typedef struct {
    span name;
    gpurun_type type;
    gpurun_type length_type; // 0 unless it is a list
} ply_property;

typedef struct {
    span name;
    uint64_t count;
    const ply_property *properties;
    unsigned property_count;
} ply_element;

typedef struct {
    enum { PLY_TEXT = 1, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } encoding;
    ply_element elements[PLY_MAX_ELEMENTS];
    ply_property properties[PLY_MAX_PROPERTIES];
    unsigned element_count, property_count;
    size_t lines;
} ply_header;

// Moves `file` to the first byte of data.
bool ply_parse_header(const char *name, span *file, ply_header *header);

#endif
