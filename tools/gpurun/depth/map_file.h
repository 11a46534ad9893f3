// A map is f32 of shape (height, width, 4): each pixel's normal, and then its depth. It is saved as
// two files.
#ifndef CLI_MAP_FILE_H
#define CLI_MAP_FILE_H

#include "formats/array_file.h"

#include <gpurun/depth.h>

bool map_allocate(const gpurun_camera *camera, host_array *map);

// Either path may be NULL. A PNG gets a picture of the depths or normals.
bool map_save(const host_array *map, const char *depth_path, const char *normals_path);
// Fails now if map_save would for want of a valid name or folder.
bool map_can_save(const char *depth_path, const char *normals_path);

// Fills a map that is allocated already. `view_name` is for messages.
bool map_load(host_array *map, const char *depth_path, const char *normals_path,
              const char *view_name);

#endif
