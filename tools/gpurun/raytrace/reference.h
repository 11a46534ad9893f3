// Ray tracing on the host, for the check: a plain recursive tree, and tests in double precision.
#ifndef CLI_RAYTRACE_REFERENCE_H
#define CLI_RAYTRACE_REFERENCE_H

#include "raytrace/mesh.h"

typedef struct {
    const triangle *triangles;
    size_t count;
    struct reference_entry *entries;
    struct reference_node *nodes;
    uint32_t node_count;
} reference_tree;

// Release it even if this fails. It keeps the mesh's memory in use.
bool reference_build(const host_array *mesh, reference_tree *tree);
void reference_release(reference_tree *tree);

gpurun_hit reference_trace(const reference_tree *tree, const gpurun_ray *ray, bool any_hit);

// What is wrong with a device's answer, or NULL. Where rounding in f32 could decide either way, as
// for a ray that grazes an edge, both answers pass.
//
// A hit must lie on its ray and on its triangle.
const char *hit_fault(const reference_tree *tree, const gpurun_ray *ray, gpurun_hit hit);
// No triangle may be surely in the way before the hit or, for a miss, at all. This one is slow.
const char *search_fault(const reference_tree *tree, const gpurun_ray *ray, gpurun_hit hit,
                         bool any_hit);

// A ray that leaves the side of the triangle that `incoming` hit. Its direction is uniform over the
// hemisphere, or weighted by the cosine.
gpurun_ray bounce_ray(const triangle *triangles, const gpurun_ray *incoming, gpurun_hit hit,
                      bool by_cosine, uint64_t random);

#endif
