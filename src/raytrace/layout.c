#include "raytrace/layout.h"

// From cl/raytrace/tree.cl, build.cl and cluster.cl.
enum { MAX_DEPTH = 24 };
enum { HEADER = 64, NODE = 80, QUAD = 64, NOTE = 32, SUBTREE = 16, EXTENT = 64 };
enum { MERGE = 16, CLUSTER = 32 };

// Each part starts on a cache line.
static cl_uint take(cl_uint *next, size_t bytes)
{
    cl_uint row = *next;
    *next += round_up(bytes, 128) / ROW_BYTES;
    return row;
}

tree_layout gpurun_tree_layout(size_t triangles)
{
    // On each level, the nodes of the top share out the triangles.
    tree_layout rows = {triangles, .top_slots = 1 + MAX_DEPTH * (triangles / LEAST_SUBTREE)};
    size_t slots = rows.top_slots + triangles / 2;
    cl_uint next = 0;
    take(&next, HEADER + slots * NODE);
    rows.notes = take(&next, slots * NOTE);
    rows.subtrees = take(&next, (size_t)4 * rows.top_slots * SUBTREE);
    rows.order = take(&next, triangles * sizeof(cl_uint));
    rows.partials = take(&next, smaller(triangles + 1, MOST_RUNS) * EXTENT);

    cl_uint borrowed = next;
    rows.quads = take(&next, triangles * QUAD);
    // Each round of clustering has an eighth of the last one's clusters, rounded up to a tile's.
    size_t survivors = (triangles + MOST_TILE) / TILE_SHRINKAGE;
    rows.keys = take(&borrowed, triangles * sizeof(cl_ulong));
    rows.sorted_keys = take(&borrowed, triangles * sizeof(cl_ulong));
    rows.merges = take(&borrowed, (triangles + 2 * survivors) * MERGE);
    rows.clusters[0] = take(&borrowed, survivors * CLUSTER);
    rows.clusters[1] = take(&borrowed, survivors * CLUSTER);
    rows.end = larger(next, borrowed);
    return rows;
}

size_t gpurun_bvh_bytes(size_t triangle_count)
{
    if (triangle_count > GPURUN_MAX_TRIANGLES)
        return 0;
    return (size_t)gpurun_tree_layout(triangle_count).end * ROW_BYTES;
}

gpurun_status gpurun_tree_operand(const gpurun_bvh *tree, size_t triangles, operand *bytes)
{
    if (triangles > GPURUN_MAX_TRIANGLES)
        return INVALID("a tree holds at most %d triangles, not %zu", GPURUN_MAX_TRIANGLES,
                       triangles);
    *bytes = (operand){"tree's", tree->buffer, 0, gpurun_bvh_bytes(triangles), .type = GPURUN_U8};
    TRY(gpurun_operand_check(bytes));
    return bytes->alignment >= ROW_BYTES
               ? GPURUN_OK
               : INVALID("the tree's host memory must be aligned to %d bytes", ROW_BYTES);
}
