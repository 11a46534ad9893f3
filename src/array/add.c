#include "array/operand.h"

static const tunable group_size = {"add.group", .gpu = 1024, .cpu = 1, .most = 1024};
static const tunable steps = {"add.steps", .gpu = 1, .cpu = 2048, .most = 65536};

// KIND in add.cl.
static int kind_of(gpurun_type type)
{
    return type == GPURUN_BOOL ? 0 : gpurun_type_is_float(type) ? 2 : 1;
}

gpurun_status gpurun_add(gpurun_context *context, const gpurun_add_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_add needs a context and arguments");
    TRY(gpurun_type_check(context, args->type));
    operand arrays[] = {
        {.name = "output", .buffer = args->output, .offset = args->output_offset},
        {.name = "input a", .buffer = args->a, .offset = args->a_offset},
        {.name = "input b", .buffer = args->b, .offset = args->b_offset},
    };
    unsigned pack = gpurun_pack_width(context, gpurun_type_size(args->type)), group, per_item;
    bool aligned = true;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        arrays[i].type = args->type;
        arrays[i].count = args->count;
        TRY(gpurun_operand_check(&arrays[i]));
        TRY(gpurun_operand_check_in_place(&arrays[i], &arrays[0]));
        aligned = aligned && gpurun_operand_aligned(&arrays[i], pack);
    }
    TRY(gpurun_tuned_group(context, &group_size, &group));
    TRY(gpurun_tuned(context, &steps, &per_item));
    if (args->count == 0)
        return gpurun_span_mark(context->info.queue, args->span);

    library_program *program;
    TRY(gpurun_library_program(
        context, &program, "array/add.cl",
        "TYPE=%s;KIND=%d;PACK=%u;ALIGNED=%d;BYPASS_CACHE=%d;GROUP_SIZE=%u;STEPS=%u",
        gpurun_type_name(args->type), kind_of(args->type), pack, aligned,
        aligned && gpurun_bypasses_cache(context, &arrays[0]), group, per_item));
    cl_ulong count = args->count;
    return gpurun_library_launch(context, program,
                                 &(library_launch){
                                     .kernel = "add",
                                     .groups = divide_up(count, (uint64_t)group * per_item * pack),
                                     .group_size = group,
                                     ARGS(OPERAND_ARGS(arrays[1]), OPERAND_ARGS(arrays[2]),
                                          OPERAND_ARGS(arrays[0]), GPURUN_ARG(count)),
                                     .span = args->span,
                                 });
}
