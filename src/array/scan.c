#include "array/operation.h"

// A tile must be large, because each costs its group a fixed wait for the ledger.
static const tunable group_size = {"scan.group", .gpu = 256, .cpu = 1, .most = 1024};
static const tunable steps = {"scan.steps", .gpu = 32, .cpu = 1024, .most = 4096};
// Results of 8 bytes from narrower elements take more work-items to compute, for fewer bytes
// loaded.
static const tunable widening_group = {"scan.group", .gpu = 512, .cpu = 1, .most = 1024};
static const tunable widening_steps = {"scan.steps", .gpu = 24, .cpu = 1024, .most = 4096};
static const tunable groups_per_unit = {"scan.groups", .gpu = 1, .cpu = 1, .most = 16};

enum { BUNCH = 4 }; // as in scan.cl

typedef struct {
    library_program *program;
    operand input, output;
    unsigned group_size;
    size_t tiles, groups;
    cl_mem ledger, tickets;
    cl_uint tag;
} plan;

// The largest group, and then the most steps, whose tile fits local memory beside what lanes need.
static gpurun_status choose_tile(gpurun_context *context, bool widens, size_t pack_bytes,
                                 unsigned *group, unsigned *per_item)
{
    TRY(gpurun_tuned_group(context, widens ? &widening_group : &group_size, group));
    TRY(gpurun_tuned(context, widens ? &widening_steps : &steps, per_item));
    if (!context->target.cpu_schedule) {
        size_t room = context->target.local_bytes - 64;
        size_t lane_bytes = 4 + divide_up(GPURUN_CARRY_BYTES, context->target.lanes);
        while (*group > context->target.lanes && *group * (BUNCH * pack_bytes + lane_bytes) > room)
            *group /= 2;
        *per_item = smaller(*per_item, (room / *group - lane_bytes) / pack_bytes);
    }
    *per_item = larger(*per_item / BUNCH, 1) * BUNCH;
    return GPURUN_OK;
}

static gpurun_status make_plan(gpurun_context *context, const operation *task, bool exclusive,
                               plan *made)
{
    // Narrow integers widen to 32 bits in a GPU's registers, and 16-bit floats on any device.
    size_t widest = larger(larger(gpurun_type_size(task->type), gpurun_type_size(task->out)), 4);
    unsigned pack = gpurun_pack_width(context, widest), per_item, per_unit;
    size_t size = gpurun_type_size(task->type);
    TRY(choose_tile(context, widest == 8 && size < 8, pack * size, &made->group_size, &per_item));
    TRY(gpurun_tuned(context, &groups_per_unit, &per_unit));
    if (!context->target.cpu_schedule && !gpurun_can(context, CAN_LARGE_LOCAL))
        per_unit *= 4; // of the smaller tiles, a compute unit may hold several
    // A short array goes in short tiles, so that more compute units share it.
    uint64_t round =
        (uint64_t)made->group_size * per_item * pack * context->info.device->compute_units;
    if (!context->target.is_cpu && made->input.count <= round / 2) {
        per_item = larger(per_item / 4 / BUNCH, 1) * BUNCH;
        per_unit *= 2;
    }
    made->tiles = divide_up(made->input.count, (uint64_t)made->group_size * per_item * pack);
    made->groups = larger(smaller(made->tiles, per_unit * context->info.device->compute_units), 1);
    if (context->info.device->cuts_long_loops)
        made->groups = larger(made->tiles, 1);

    TRY(gpurun_mailboxes(context, made->tiles * GPURUN_CARRY_BYTES / 4, &made->ledger, &made->tag));
    TRY(gpurun_scratch(context, SCRATCH_COUNTERS, sizeof(cl_uint), &made->tickets));
    bool aligned =
        gpurun_operand_aligned(&made->input, pack) && gpurun_operand_aligned(&made->output, pack);
    return gpurun_library_program(context, &made->program, "array/scan.cl",
                                  "%s;EXCLUSIVE=%d;PACK=%u;ALIGNED=%d;BYPASS_CACHE=%d;GROUP_SIZE=%"
                                  "u;STEPS=%u;RESIDENT_ITEMS=%u",
                                  task->defines, exclusive, pack, aligned,
                                  aligned && gpurun_bypasses_cache(context, &made->output),
                                  made->group_size, per_item, per_unit * made->group_size);
}

static gpurun_status launch(gpurun_context *context, const plan *made, gpurun_carry carry,
                            gpurun_span *span)
{
    cl_ulong count = made->input.count;
    if (made->tiles > 1 && !gpurun_can(context, CAN_PROGRESS))
        TRY(gpurun_library_launch(context, made->program,
                                  &(library_launch){
                                      .kernel = "fill_ledger",
                                      .groups = made->tiles - 1, // the last comes before no other
                                      .group_size = made->group_size,
                                      ARGS(OPERAND_ARGS(made->input), GPURUN_ARG(count),
                                           GPURUN_ARG(made->ledger), GPURUN_ARG(made->tag)),
                                      .span = span,
                                  }));
    return gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "scan",
            .groups = made->groups,
            .group_size = made->group_size,
            ARGS(OPERAND_ARGS(made->input), GPURUN_ARG(count), GPURUN_ARG(made->ledger),
                 GPURUN_ARG(made->tag), GPURUN_ARG(made->tickets), OPERAND_ARGS(made->output),
                 GPURUN_ARG(carry.in), GPURUN_ARG(carry.out)),
            .span = span,
        });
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
    };
    gpurun_carry carry = args->carry;
    TRY(gpurun_operand_check(&made.input));
    TRY(gpurun_operand_check(&made.output));
    TRY(gpurun_operand_check_in_place(&made.input, &made.output));
    TRY(gpurun_carry_prepare(&carry));
    TRY(make_plan(context, &task, args->exclusive, &made));
    return launch(context, &made, carry, args->span);
}
