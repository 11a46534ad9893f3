// A mesh in the CLI is an array of f32 (N, 3, 3): the corners of each triangle, in the file's
// order.
#ifndef CLI_RAYTRACE_MESH_H
#define CLI_RAYTRACE_MESH_H

#include "formats/file_name.h"
#include "formats/spool.h"
#include "raytrace/vector.h"
#include "workloads/workload.h"

// Reads the command's file or, with none, generates a scene of --size triangles.
bool mesh_input(const arguments *given, const selection *devices, host_array *mesh);
bool mesh_load(const char *path, host_array *mesh);

static inline size_t mesh_count(const host_array *mesh)
{
    return mesh->count / 9;
}

// Of the triangles that can be hit. With none, a small box at the origin.
box mesh_bounds(const host_array *mesh);

// Puts the mesh's name and size into the job's.
void mesh_name_job(job *work);

// Replaces an array of numbers by one of f32.
bool array_to_f32(host_array *array);

// For the readers, which collect triangles in a spool.
bool triangles_add(spool *triangles, const float a[3], const float b[3], const float c[3]);
// Splits a polygon, concave or not, into `count` - 2 triangles. It may reorder the corners.
bool triangles_add_polygon(spool *triangles, const float **corners, size_t count);
bool ply_read(const spool *file, spool *triangles);
bool assimp_read(const spool *file, spool *triangles);

// A knot among balls on a floor, in exactly that many triangles.
void scene_generate(triangle *triangles, size_t count, uint64_t seed);
// Where it is best seen from.
#define SCENE_EYE ((vector){0, 4.6, 6.8})
#define SCENE_TARGET ((vector){0, 0.95, 0})

#endif
