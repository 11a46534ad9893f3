#include "array/operation.h"

static const tunable group_size = {"scan.group", .gpu = 256, .cpu = 1, .most = 1024};
static const tunable steps = {"scan.steps", .gpu = 16, .cpu = 1024, .most = 4096};
static const tunable resident = {"scan.resident", .gpu = 512, .cpu = 1, .most = 2048};

typedef struct {
    library_program *program;
    operand input, output;
    unsigned group_size, fanout;
    cl_uint tiles, tag;
    cl_mem tree, tickets;
    gpurun_span *span;
} plan;

static gpurun_status make_plan(gpurun_context *context, const operation *task, bool exclusive,
                               plan *made)
{
    // Narrow integers widen to 32 bits in a GPU's registers, and 16-bit floats on any device.
    size_t widest = larger(gpurun_type_size(task->type), gpurun_type_size(task->out));
    unsigned pack = gpurun_pack_width(context, larger(widest, 4)), per_item, resident_items;
    TRY(gpurun_tuned_group(context, &group_size, &made->group_size));
    TRY(gpurun_tuned(context, &steps, &per_item));
    TRY(gpurun_tuned(context, &resident, &resident_items));
    made->tiles =
        larger(divide_up(made->input.count, (uint64_t)made->group_size * per_item * pack), 1);
    made->fanout = larger(made->group_size, 32);

    size_t nodes = made->tiles + made->tiles / (made->fanout - 1) + 8;
    TRY(gpurun_mailboxes(context, nodes * GPURUN_CARRY_BYTES / 4, &made->tree, &made->tag));
    TRY(gpurun_scratch(context, SCRATCH_COUNTERS, sizeof(cl_uint), &made->tickets));
    bool aligned =
        gpurun_operand_aligned(&made->input, pack) && gpurun_operand_aligned(&made->output, pack);
    return gpurun_library_program(
        context, &made->program, "array/scan.cl",
        "%s;EXCLUSIVE=%d;PACK=%u;ALIGNED=%d;BYPASS_CACHE=%d;GROUP_SIZE=%u;STEPS=%u;FANOUT=%u;"
        "RESIDENT_ITEMS=%u",
        task->defines, exclusive, pack, aligned,
        aligned && gpurun_bypasses_cache(context, &made->output), made->group_size, per_item,
        made->fanout, resident_items);
}

// For a device whose work-groups may not wait for each other.
static gpurun_status build_tree(gpurun_context *context, const plan *made)
{
    TRY(gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "total_tiles",
            .groups = made->tiles - 1,
            .group_size = made->group_size,
            ARGS(OPERAND_ARGS(made->input), GPURUN_ARG(made->tree), GPURUN_ARG(made->tag)),
            .span = made->span,
        }));
    for (cl_uint first = 0, width = made->tiles; width > made->fanout;) {
        TRY(gpurun_library_launch(context, made->program,
                                  &(library_launch){
                                      .kernel = "total_rows",
                                      .groups = (width - 1) / made->fanout,
                                      .group_size = made->group_size,
                                      ARGS(GPURUN_ARG(made->tree), GPURUN_ARG(made->tag),
                                           GPURUN_ARG(first), GPURUN_ARG(width)),
                                      .span = made->span,
                                  }));
        first += width;
        width = divide_up(width, made->fanout);
    }
    return GPURUN_OK;
}

gpurun_status gpurun_scan(gpurun_context *context, const gpurun_scan_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_scan needs a context and arguments");
    operation task;
    TRY(gpurun_operation_prepare(context, args->op, args->type, args->out_type, true, &task));
    if (args->op > GPURUN_MAX)
        return INVALID("a scan takes sum, min or max, not %s", gpurun_op_name(args->op));
    plan made = {
        .input = {"input", args->input, args->input_offset, args->count, .type = task.type},
        .output = {"output", args->output, args->output_offset, args->count, .type = task.out},
        .span = args->span,
    };
    gpurun_carry carry = args->carry;
    TRY(gpurun_operand_check(&made.input));
    TRY(gpurun_operand_check(&made.output));
    TRY(gpurun_operand_check_in_place(&made.input, &made.output));
    TRY(gpurun_carry_prepare(&carry));

    TRY(make_plan(context, &task, args->exclusive, &made));
    if (made.tiles > 1 && !gpurun_can(context, CAN_PROGRESS))
        TRY(build_tree(context, &made));
    cl_ulong count = args->count;
    return gpurun_library_launch(
        context, made.program,
        &(library_launch){
            .kernel = "scan",
            .groups = made.tiles,
            .group_size = made.group_size,
            ARGS(OPERAND_ARGS(made.input), GPURUN_ARG(count), GPURUN_ARG(made.tree),
                 GPURUN_ARG(made.tag), GPURUN_ARG(made.tickets), OPERAND_ARGS(made.output),
                 GPURUN_ARG(carry.in), GPURUN_ARG(carry.out)),
            .span = args->span,
        });
}
