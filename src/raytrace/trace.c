// Traces buffers of rays, with cl/raytrace/rays.cl.
#include "raytrace/layout.h"

static const tunable group_size = {"trace.group", .gpu = 128, .cpu = 1, .most = 1024};
static const tunable resident = {"trace.resident", .gpu = 1152, .cpu = 1, .most = 2048};
static const tunable batch_size = {"trace.batch", .gpu = 64, .cpu = 1024, .most = 1 << 16};
static const tunable idle_eighths = {"trace.refill", .gpu = 2, .cpu = 1, .most = 8};
static const tunable walks_each = {"trace.walks", .gpu = 1, .cpu = 2, .most = 8};

// A display's watchdog ends launches that take seconds.
enum { RAYS_PER_LAUNCH = 1 << 25 };

typedef struct {
    library_program *program;
    operand tree, rays, hits;
    unsigned ray_floats, group_size;
    size_t group_rays, most_groups;
    cl_mem tickets;
} plan;

static gpurun_status check_floats(operand *array, size_t floats_each)
{
    if (__builtin_mul_overflow(array->offset, floats_each, &array->offset) ||
        __builtin_mul_overflow(array->count, floats_each, &array->count))
        return INVALID("the %s offset or count is past any buffer", array->name);
    array->type = GPURUN_F32;
    return gpurun_operand_check(array);
}

static gpurun_status check_operands(const gpurun_trace_args *args, plan *made)
{
    if (!args->tree->built)
        return INVALID("a tree must be built before rays are traced through it");
    made->ray_floats = args->unbounded ? 6 : 8;
    made->rays = (operand){"rays'", args->rays, args->rays_offset, .count = args->count};
    made->hits = (operand){"hits'", args->hits, args->hits_offset, .count = args->count};
    TRY(gpurun_tree_operand(args->tree, args->tree->triangle_count, &made->tree));
    TRY(check_floats(&made->rays, made->ray_floats));
    TRY(check_floats(&made->hits, sizeof(gpurun_hit) / sizeof(float)));
    if (gpurun_operands_overlap(&made->hits, &made->rays) ||
        gpurun_operands_overlap(&made->hits, &made->tree))
        return INVALID("the hits overlap the rays or the tree");
    return GPURUN_OK;
}

static gpurun_status make_plan(gpurun_context *context, bool any_hit, plan *made)
{
    const kernel_target *target = &context->target;
    unsigned items, batch, eighths, walks;
    TRY(gpurun_tuned_group(context, &group_size, &made->group_size));
    TRY(gpurun_tuned(context, &resident, &items));
    TRY(gpurun_tuned(context, &batch_size, &batch));
    TRY(gpurun_tuned(context, &idle_eighths, &eighths));
    TRY(gpurun_tuned(context, &walks_each, &walks));

    // Without hardware votes, refilling costs a GPU more than it saves. A CPU that emulates lanes
    // refills all the same, so that tests reach that code.
    bool votes = gpurun_can(context, CAN_PTX | CAN_AMDGCN | CAN_SUBGROUPS);
    bool refills = any_hit && target->lanes > 1 && (votes || target->is_cpu);
    if (refills && target->is_cpu) // PoCL's votes go wrong if a group's warps loop on their own
        made->group_size = target->lanes;
    if (!refills && !target->cpu_schedule)
        batch = 1;
    made->group_rays = (size_t)batch * made->group_size / (refills ? target->lanes : 1);
    made->most_groups =
        !refills ? SIZE_MAX
                 : context->info.device->compute_units * larger(items / made->group_size, 1);

    bool aligned = gpurun_operand_aligned(&made->hits, 4) &&
                   (made->ray_floats == 6 || gpurun_operand_aligned(&made->rays, 4));
    TRY(gpurun_scratch(context, SCRATCH_COUNTERS, sizeof(cl_uint), &made->tickets));
    return gpurun_library_program(
        context, &made->program, "raytrace/rays.cl",
        "ANY_HIT=%d;RAY_FLOATS=%u;ALIGNED=%d;GROUP_SIZE=%u;REFILL=%u;BATCH=%u;WALKS=%u;"
        "RESIDENT_ITEMS=%u",
        any_hit, made->ray_floats, aligned, made->group_size,
        refills ? (unsigned)divide_up((uint64_t)target->lanes * eighths, 8) : 0, batch, walks,
        items);
}

gpurun_status gpurun_trace(gpurun_context *context, const gpurun_trace_args *args)
{
    if (!context || !args || !args->tree)
        return INVALID("gpurun_trace needs a context, arguments and a tree");
    plan made;
    TRY(check_operands(args, &made));
    if (args->count == 0)
        return gpurun_span_mark(context->info.queue, args->span);
    TRY(make_plan(context, args->any_hit, &made));
    for (size_t done = 0; done < args->count; done += RAYS_PER_LAUNCH) {
        cl_uint count = smaller(args->count - done, RAYS_PER_LAUNCH);
        TRY(gpurun_library_launch(
            context, made.program,
            &(library_launch){
                .kernel = "trace",
                .groups = smaller(divide_up(count, made.group_rays), made.most_groups),
                .group_size = made.group_size,
                ARGS(GPURUN_ARG(made.tree.buffer), OPERAND_ARGS(made.rays), OPERAND_ARGS(made.hits),
                     GPURUN_ARG(count), GPURUN_ARG(made.tickets)),
                .span = args->span,
            }));
        made.rays.offset += (size_t)count * made.ray_floats;
        made.hits.offset += count * (sizeof(gpurun_hit) / sizeof(float));
    }
    return GPURUN_OK;
}
