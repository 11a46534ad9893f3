// Writes points as a binary PLY file, with normals and colours.
#ifndef CLI_CLOUD_H
#define CLI_CLOUD_H

#include "formats/output_file.h"
#include "formats/spool.h"

#include <gpurun/depth.h>

// Starts as zeros, and only counts the points until it is opened.
typedef struct {
    output_file file;
    spool vertices; // wait here for the header, which has their number
    size_t count;
} cloud;

bool names_a_cloud(const char *path);

bool cloud_open(cloud *self, const char *path);
// Leaves out those that are no point.
bool cloud_add(cloud *self, const gpurun_point *points, size_t count);
bool cloud_commit(cloud *self);
void cloud_close(cloud *self);

#endif
