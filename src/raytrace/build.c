// Builds and refits trees. The kernels are cl/raytrace/split.cl and fit.cl, and what they include.
#include "raytrace/layout.h"

static const tunable group_size = {"bvh.group", .gpu = 256, .cpu = 1, .most = 1024};
static const tunable split_group = {"bvh.split_group", .gpu = 256, .cpu = 1, .most = 1024};
static const tunable top_group = {"bvh.top_group", .gpu = 512, .cpu = 1, .most = 512};
static const tunable resident = {"bvh.resident", .gpu = 1024, .cpu = 1, .most = 2048};
static const tunable subtree_size = {"bvh.subtree", .gpu = 4096, .cpu = 4096, .most = 1 << 20};
static const tunable tile_size = {"bvh.tile", .gpu = 512, .cpu = 1024, .most = MOST_TILE};
static const tunable radius = {"bvh.radius", .gpu = 8, .cpu = 8, .most = 32};

enum { CPU_RUN = 4096 }; // triangles for which a CPU's work-item makes keys

typedef struct {
    gpurun_context *context;
    const gpurun_bvh_args *args;
    cl_mem tree;
    tree_layout rows;
    operand vertices, indices;
    cl_uint vertex_count, stride;
    bool clustered;

    library_program *fitter, *splitter;
    unsigned fit_group, split_group, top_group, tile;
    cl_uint subtree_triangles;
} plan;

#define TREE_ARGS(made) GPURUN_ARG((made)->tree), GPURUN_ARG((made)->rows)
#define MESH_ARGS(made)                                                                            \
    OPERAND_ARGS((made)->vertices), OPERAND_ARGS((made)->indices),                                 \
        GPURUN_ARG((made)->vertex_count), GPURUN_ARG((made)->stride)

static gpurun_status check_mesh(const gpurun_mesh *mesh, plan *made)
{
    size_t corners = 3 * mesh->triangle_count;
    size_t vertices = mesh->indices && corners ? mesh->vertex_count : corners;
    made->stride = mesh->stride ? mesh->stride : 3;
    if (made->stride < 3)
        return INVALID("a vertex takes at least 3 floats, not a stride of %u", made->stride);
    if (vertices > UINT32_MAX || (corners && !vertices))
        return INVALID("a mesh with indices needs a vertex_count from 1 to 2^32 - 1, not %zu",
                       vertices);
    made->vertex_count = vertices;
    made->vertices =
        (operand){"vertices'", mesh->vertices, mesh->vertices_offset,
                  vertices ? (vertices - 1) * made->stride + 3 : 0, .type = GPURUN_F32};
    made->indices = (operand){"indices'", mesh->indices, mesh->indices_offset,
                              mesh->indices ? corners : 0, .type = GPURUN_U32};
    TRY(gpurun_operand_check(&made->vertices));
    return gpurun_operand_check(&made->indices);
}

// Subtrees get smaller where that gives every compute unit some.
static gpurun_status choose_subtrees(plan *made)
{
    unsigned most;
    TRY(gpurun_tuned(made->context, &subtree_size, &most));
    size_t share = made->rows.triangles / made->context->info.device->compute_units / 2;
    made->subtree_triangles = larger(smaller(most, share), LEAST_SUBTREE);
    return GPURUN_OK;
}

static gpurun_status make_plan(gpurun_context *context, const gpurun_bvh_args *args, plan *made)
{
    if (!context || !args || !args->tree)
        return INVALID("building or refitting needs a context, arguments and a tree");
    if ((unsigned)args->quality > GPURUN_BVH_FAST)
        return INVALID("%d is no quality of tree", args->quality);
    if (args->span && args->stages)
        return INVALID("give one span or one for each stage, not both");
    operand tree;
    TRY(gpurun_tree_operand(args->tree, args->mesh.triangle_count, &tree));
    *made = (plan){context, args, tree.buffer, gpurun_tree_layout(args->mesh.triangle_count),
                   .clustered = args->quality == GPURUN_BVH_BEST};
    TRY(check_mesh(&args->mesh, made));
    if (gpurun_operands_overlap(&tree, &made->vertices) ||
        gpurun_operands_overlap(&tree, &made->indices))
        return INVALID("the tree overlaps its mesh");
    unsigned items;
    TRY(gpurun_tuned(context, &resident, &items));
    TRY(choose_subtrees(made));
    TRY(gpurun_tuned_group(context, &group_size, &made->fit_group));
    TRY(gpurun_tuned_group(context, &top_group, &made->top_group));
    return gpurun_library_program(context, &made->fitter, "raytrace/fit.cl",
                                  "INDEXED=%d;GROUP_SIZE=%u;TOP_GROUP_SIZE=%u;RESIDENT_ITEMS=%u",
                                  made->indices.buffer != NULL, made->fit_group, made->top_group,
                                  items);
}

static gpurun_status prepare_splitter(plan *made)
{
    enum { CLUSTER_BYTES = 34 }; // in cluster_tile
    gpurun_context *context = made->context;
    unsigned reach = 1;
    made->tile = LEAST_TILE;
    TRY(gpurun_tuned_group(context, &split_group, &made->split_group));
    if (made->clustered) {
        TRY(gpurun_tuned(context, &radius, &reach));
        TRY(gpurun_tuned(context, &tile_size, &made->tile));
        uint64_t room =
            (context->target.local_bytes - 8 * (uint64_t)made->split_group) / CLUSTER_BYTES;
        made->tile = power_of_two_below(larger(smaller(made->tile, room), LEAST_TILE));
    }
    return gpurun_library_program(context, &made->splitter, "raytrace/split.cl",
                                  "INDEXED=%d;GROUP_SIZE=%u;TOP_GROUP_SIZE=%u;CLUSTERED=%d;"
                                  "CPU_RUN=%d;TILE=%u;KEEP=%u;RADIUS=%u",
                                  made->indices.buffer != NULL, made->split_group, made->top_group,
                                  made->clustered, CPU_RUN, made->tile, made->tile / TILE_SHRINKAGE,
                                  reach);
}

// Each event costs the host time, so a span for the whole gets only the first and the last.
static gpurun_span *span_of(const plan *made, gpurun_bvh_stage stage, bool is_an_end)
{
    return made->args->stages ? &made->args->stages[stage] : is_an_end ? made->args->span : NULL;
}

// The host does not know how many subtrees there are. This is a few more than is usual.
static size_t subtree_groups(const plan *made)
{
    return 4 * divide_up(made->rows.triangles + 1, made->subtree_triangles);
}

static gpurun_status find_bounds(const plan *made)
{
    size_t least_run = made->context->target.cpu_schedule ? CPU_RUN : 4 * made->fit_group;
    size_t most_runs = smaller((size_t)8 * made->context->info.device->compute_units, MOST_RUNS);
    cl_uint runs = smaller(made->rows.triangles / least_run + 1, most_runs);
    TRY(gpurun_library_launch(made->context, made->fitter,
                              &(library_launch){"measure_runs", runs, made->fit_group,
                                                ARGS(TREE_ARGS(made), MESH_ARGS(made)),
                                                .span = span_of(made, GPURUN_BVH_BOUNDS, true)}));
    return gpurun_library_launch(
        made->context, made->fitter,
        &(library_launch){"choose_space", 1, made->fit_group,
                          ARGS(TREE_ARGS(made), GPURUN_ARG(runs)),
                          .span = span_of(made, GPURUN_BVH_BOUNDS, false)});
}

static gpurun_status sort_by_code(const plan *made)
{
    const tree_layout *rows = &made->rows;
    size_t groups =
        divide_up(rows->triangles, made->split_group == 1 ? CPU_RUN : made->split_group);
    TRY(gpurun_library_launch(made->context, made->splitter,
                              &(library_launch){"make_keys", groups, made->split_group,
                                                ARGS(TREE_ARGS(made), MESH_ARGS(made)),
                                                .span = span_of(made, GPURUN_BVH_CODES, false)}));
    gpurun_type key = made->clustered ? GPURUN_U64 : GPURUN_U32;
    size_t keys_per_row = ROW_BYTES / gpurun_type_size(key);
    return gpurun_sort(made->context,
                       &(gpurun_sort_args){
                           .keys = made->tree,
                           .keys_offset = rows->keys * keys_per_row,
                           .sorted_keys = made->tree,
                           .sorted_keys_offset = rows->sorted_keys * keys_per_row,
                           .count = rows->triangles,
                           .type = key,
                           .indices = true,
                           .sorted_values = made->tree,
                           .sorted_values_offset = rows->order * (ROW_BYTES / sizeof(cl_uint)),
                           .value_size = sizeof(cl_uint),
                           .span = span_of(made, GPURUN_BVH_SORT, false),
                       });
}

// `root` becomes the row of the one cluster that is left.
static gpurun_status cluster(const plan *made, cl_uint *root)
{
    cl_uint count = made->rows.triangles, first_merge = 0;
    for (size_t round = 0, tiles = 0; count > 0 && tiles != 1; round++) {
        cl_uint output = made->rows.clusters[round % 2];
        tiles = divide_up(count, made->tile);
        TRY(gpurun_library_launch(
            made->context, made->splitter,
            &(library_launch){"cluster_tiles", tiles, made->split_group,
                              ARGS(TREE_ARGS(made), MESH_ARGS(made), GPURUN_ARG(*root),
                                   GPURUN_ARG(count), GPURUN_ARG(output), GPURUN_ARG(first_merge)),
                              .span = span_of(made, GPURUN_BVH_HIERARCHY, false)}));
        *root = output;
        first_merge += count;
        count = tiles * (made->tile / TILE_SHRINKAGE);
    }
    return GPURUN_OK;
}

static gpurun_status make_hierarchy(const plan *made)
{
    gpurun_span *span = span_of(made, GPURUN_BVH_HIERARCHY, false);
    cl_uint root = 0;
    if (made->clustered)
        TRY(cluster(made, &root));
    TRY(gpurun_library_launch(made->context, made->splitter,
                              &(library_launch){"split_top", 1, made->top_group,
                                                ARGS(TREE_ARGS(made), GPURUN_ARG(root),
                                                     GPURUN_ARG(made->subtree_triangles)),
                                                .span = span}));
    return gpurun_library_launch(made->context, made->splitter,
                                 &(library_launch){"split_subtrees", subtree_groups(made),
                                                   made->split_group, ARGS(TREE_ARGS(made)),
                                                   .span = span});
}

static gpurun_status fit_boxes(const plan *made)
{
    TRY(gpurun_library_launch(made->context, made->fitter,
                              &(library_launch){"fit_subtrees", subtree_groups(made),
                                                made->fit_group,
                                                ARGS(TREE_ARGS(made), MESH_ARGS(made)),
                                                .span = span_of(made, GPURUN_BVH_BOXES, false)}));
    return gpurun_library_launch(made->context, made->fitter,
                                 &(library_launch){"fit_top", 1, made->top_group,
                                                   ARGS(TREE_ARGS(made), MESH_ARGS(made)),
                                                   .span = span_of(made, GPURUN_BVH_BOXES, true)});
}

gpurun_status gpurun_bvh_build(gpurun_context *context, const gpurun_bvh_args *args)
{
    plan made;
    TRY(make_plan(context, args, &made));
    TRY(prepare_splitter(&made));
    args->tree->built = false;
    TRY(find_bounds(&made));
    TRY(sort_by_code(&made));
    TRY(make_hierarchy(&made));
    TRY(fit_boxes(&made));
    *args->tree = (gpurun_bvh){made.tree, true, made.rows.triangles};
    return GPURUN_OK;
}

gpurun_status gpurun_bvh_refit(gpurun_context *context, const gpurun_bvh_args *args)
{
    if (args && args->tree && !args->tree->built)
        return INVALID("a tree must be built before it is refitted");
    if (args && args->tree && args->tree->triangle_count != args->mesh.triangle_count)
        return INVALID("the tree has %zu triangles, and cannot be refitted to %zu",
                       args->tree->triangle_count, args->mesh.triangle_count);
    plan made;
    TRY(make_plan(context, args, &made));
    TRY(find_bounds(&made));
    return fit_boxes(&made);
}
