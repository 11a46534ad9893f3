// Meshes and rays for the tests, and the C API's way from them to checked hits.
#ifndef TESTS_RAYS_H
#define TESTS_RAYS_H

#include "raytrace/reference.h"
#include "raytrace/tree_check.h"
#include "samples.h"

// From -1 to 1.
double random_real(uint64_t *seed);
vector random_vector(uint64_t *seed);

// The caller frees these with array_free.
host_array blank_mesh(size_t count);
// Triangles of all sizes, strewn through the cube from -1 to 1.
host_array random_mesh(size_t count, uint64_t seed);
// A closed, bumpy surface around the origin, of 12 * side * side triangles.
host_array closed_mesh(int side);
void move_mesh(const host_array *mesh, double scale, vector shift);

gpurun_ray ray_between(vector origin, vector target);

// Both check the whole tree. The caller releases its buffer.
gpurun_bvh build_tree(gpurun_context *context, const host_array *mesh, gpurun_bvh_quality quality,
                      tree_findings *found);
void refit_tree(gpurun_context *context, const host_array *mesh, gpurun_bvh *tree);

// For the caller to free.
gpurun_hit *trace_rays(gpurun_context *context, const gpurun_bvh *tree, const gpurun_ray *rays,
                       size_t count, bool any_hit);
// Traces both ways, holds every hit to the CPU's search, and returns how many rays hit.
size_t count_checked_hits(gpurun_context *context, const gpurun_bvh *tree, const host_array *mesh,
                          const gpurun_ray *rays, size_t count);

#endif
