#include "array/operation.h"

static const tunable group_size = {"reduce.group", .gpu = 512, .cpu = 1, .most = 1024};
// At most 8, because a float sum rounds once for each step, and must stay within 1e-6.
static const tunable steps = {"reduce.steps", .gpu = 8, .cpu = 8, .most = 8};
static const tunable groups_per_unit = {"reduce.groups", .gpu = 4, .cpu = 8, .most = 256};

typedef struct {
    library_program *program;
    operand input, output;
    unsigned group_size;
    cl_uint groups;
    cl_ulong run; // elements for each group
    cl_mem partials, finished;
} plan;

static gpurun_status make_plan(gpurun_context *context, const operation *task, plan *made)
{
    const operand *input = &made->input;
    unsigned pack = gpurun_pack_width(context, gpurun_type_size(task->type)), per_item, per_unit;
    TRY(gpurun_tuned_group(context, &group_size, &made->group_size));
    TRY(gpurun_tuned(context, &steps, &per_item));
    TRY(gpurun_tuned(context, &groups_per_unit, &per_unit));

    uint64_t tile = (uint64_t)made->group_size * per_item * pack;
    uint64_t most_groups = (uint64_t)per_unit * context->info.device->compute_units;
    // Waking another core costs about as much as reading this many elements.
    uint64_t least_run = context->target.cpu_schedule ? 65536 : 1;
    made->run = round_up(larger(divide_up(input->count, most_groups), least_run), tile);
    made->groups = larger(divide_up(input->count, made->run), 1);

    if (made->groups > 1) { // each buffer adds to the cost of a launch
        TRY(gpurun_scratch(context, SCRATCH_SMALL, made->groups * GPURUN_CARRY_BYTES,
                           &made->partials));
        TRY(gpurun_scratch(context, SCRATCH_COUNTERS, sizeof(cl_uint), &made->finished));
    }
    return gpurun_library_program(
        context, &made->program, "array/reduce.cl",
        "%s;PACK=%u;ALIGNED=%d;GROUP_SIZE=%u;STEPS=%u;RESIDENT_ITEMS=1024", task->defines, pack,
        gpurun_operand_aligned(input, pack), made->group_size, per_item);
}

static gpurun_status launch(gpurun_context *context, const gpurun_reduce_args *args,
                            const gpurun_carry *carry, const plan *made)
{
    cl_ulong count = args->count;
    TRY(gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "reduce",
            .groups = made->groups,
            .group_size = made->group_size,
            ARGS(OPERAND_ARGS(made->input), GPURUN_ARG(count), GPURUN_ARG(made->run),
                 GPURUN_ARG(carry->position), GPURUN_ARG(made->partials),
                 GPURUN_ARG(made->finished), OPERAND_ARGS(made->output), GPURUN_ARG(carry->in),
                 GPURUN_ARG(carry->out)),
            .span = args->span,
        }));
    if (made->groups == 1 || gpurun_can(context, CAN_PROGRESS))
        return GPURUN_OK;
    return gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "reduce_partials",
            .groups = 1,
            .group_size = made->group_size,
            ARGS(GPURUN_ARG(made->partials), GPURUN_ARG(made->groups), OPERAND_ARGS(made->output),
                 GPURUN_ARG(carry->in), GPURUN_ARG(carry->out)),
            .span = args->span,
        });
}

gpurun_status gpurun_reduce(gpurun_context *context, const gpurun_reduce_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_reduce needs a context and arguments");
    operation task;
    TRY(gpurun_operation_prepare(context, args->op, args->type, args->out_type, false, &task));
    if (args->op != GPURUN_SUM && args->count == 0 && args->carry.position == 0)
        return INVALID("an empty array has no %s", gpurun_op_name(args->op));

    plan made = {
        .input = {"input", args->input, args->input_offset, args->count, .type = task.type},
        .output = {"output", args->output, args->output_offset, 1, .type = task.out},
    };
    gpurun_carry carry = args->carry;
    TRY(gpurun_operand_check(&made.input));
    TRY(gpurun_operand_check(&made.output));
    TRY(gpurun_carry_prepare(&carry));
    TRY(make_plan(context, &task, &made));
    return launch(context, args, &carry, &made);
}
