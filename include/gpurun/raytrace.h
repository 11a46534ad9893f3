// Ray tracing: build a bounding volume hierarchy over triangles, and find what rays hit. Like the
// other algorithms, these enqueue their work without waiting. Kernels of your own can trace through
// the same tree: see cl/raytrace/trace.cl.
#ifndef GPURUN_RAYTRACE_H
#define GPURUN_RAYTRACE_H

#include <gpurun/runtime.h>

enum { GPURUN_MAX_TRIANGLES = 1 << 27 };

// Triangles that have no area, a corner that is not finite, or an index past the vertices are never
// hit. Those smaller than 2^-76 of the mesh may count as having no area. Offsets are in floats and
// in indices.
typedef struct gpurun_mesh {
    cl_mem vertices; // x, y and z as floats
    size_t vertices_offset;
    unsigned stride; // floats from one vertex to the next; by default 3
    size_t triangle_count;

    // Optional: three uint32_t for each triangle. Without them, triangle i has the vertices from
    // 3i.
    cl_mem indices;
    size_t indices_offset;
    size_t vertex_count; // needed with indices
} gpurun_mesh;

// A tree holds a copy of its triangles, so rays do not need the mesh.
typedef struct gpurun_bvh {
    cl_mem buffer; // the caller's, of gpurun_bvh_bytes or more

    // Set by gpurun_bvh_build.
    bool built;
    size_t triangle_count;
} gpurun_bvh;

// For a tree of either quality, with the room that its build needs. 0 past GPURUN_MAX_TRIANGLES.
GPURUN_API size_t gpurun_bvh_bytes(size_t triangle_count);

typedef enum gpurun_bvh_quality {
    GPURUN_BVH_BEST, // by clustering
    GPURUN_BVH_FAST, // a linear BVH, read off the Morton codes
} gpurun_bvh_quality;

typedef enum gpurun_bvh_stage {
    GPURUN_BVH_BOUNDS,
    GPURUN_BVH_CODES,
    GPURUN_BVH_SORT,
    GPURUN_BVH_HIERARCHY,
    GPURUN_BVH_BOXES,
    GPURUN_BVH_STAGES,
} gpurun_bvh_stage;

typedef struct gpurun_bvh_args {
    gpurun_mesh mesh;
    gpurun_bvh *tree;
    gpurun_bvh_quality quality;
    gpurun_span *span;
    gpurun_span *stages; // instead of `span`: GPURUN_BVH_STAGES of them, one for each stage
} gpurun_bvh_args;

// The context keeps the sort's scratch memory: at most 14 bytes a triangle, plus 4 MiB.
GPURUN_API gpurun_status gpurun_bvh_build(gpurun_context *context, const gpurun_bvh_args *args);

// Fits a built tree to the same number of triangles, wherever they now are. Hits are always right,
// but rays slow down as neighbours drift apart. It has only the stages BOUNDS and BOXES.
GPURUN_API gpurun_status gpurun_bvh_refit(gpurun_context *context, const gpurun_bvh_args *args);

// The points origin + t * direction, for t from `near` to `far`, both included. A negative `near`
// counts as zero. A ray misses if its direction is zero, or if that or its origin is not finite.
// Keep the direction's length within a factor of 1e30 of the mesh's size, so that t fits a float.
typedef struct gpurun_ray {
    float origin[3], direction[3];
    float near, far;
} gpurun_ray;

// The hit lies at (1 - u - v) A + u B + v C. A miss has an infinite t, and triangle -1.
typedef struct gpurun_hit {
    float t;
    int32_t triangle;
    float u, v;
} gpurun_hit;

typedef struct gpurun_trace_args {
    const gpurun_bvh *tree;
    cl_mem rays, hits;               // of gpurun_ray and gpurun_hit
    size_t rays_offset, hits_offset; // in rays and hits
    size_t count;
    bool unbounded; // each ray is only its first six floats, and runs from zero to infinity
    bool any_hit;   // stop at the first hit found, which need not be the closest
    gpurun_span *span;
} gpurun_trace_args;

// Triangles are hit from both sides, and no ray passes between two that share an edge.
GPURUN_API gpurun_status gpurun_trace(gpurun_context *context, const gpurun_trace_args *args);

#endif
