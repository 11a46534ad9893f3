// Launches a product: its operands are made readable, multiplied, and, if K was cut, combined.
#include "matrix/product.h"

// Rows of tiles; see tile_at in cl/matrix/product.cl.
static const tunable band_rows = {"matmul.band", .gpu = 16, .cpu = 4, .most = 1024};
static const tunable combine_group = {"combine.group", .gpu = 256, .cpu = 1, .most = 1024};

enum { DESCRIPTOR_BYTES = 256 }; // for each work-group of a pipeline
enum { MANY_SLICES = 16 };

static const char *format_name(const product_plan *plan)
{
    return plan->format == FORMAT_TF32   ? "tf32"
           : plan->format == FORMAT_E4M3 ? "e4m3"
                                         : gpurun_type_name(plan->packed);
}

static factor factor_of(const product_plan *plan, double value)
{
    return plan->real == GPURUN_F64 ? (factor){.f64 = value} : (factor){.f32 = (float)value};
}

static kernel_product describe(const product *task, const product_plan *plan)
{
    const layout *c = &task->c.at;
    return (kernel_product){
        .c = *c,
        .a_scales = task->a.scales_at,
        .b_scales = task->b.scales_at,
        .alpha = factor_of(plan, task->k ? task->alpha : 0),
        .beta = factor_of(plan, task->beta),
        .m = task->m,
        .n = task->n,
        .k = task->k,
        .steps = plan->steps,
        .slice_steps = plan->slice_steps,
        .slices = plan->slices,
        .c_aligned = c->inner == 1 && (c->outer | c->batch) % 4 == 0 &&
                     task->c.alignment >= 4 * gpurun_type_size(task->out),
    };
}

static gpurun_status build(gpurun_context *context, const product *task, const product_plan *plan,
                           bool a_across, bool b_across, library_program **program)
{
    const tiling *tile = &plan->tile;
    bool pipeline = plan->unit->kind == UNIT_PIPELINE;
    char register_limit[32] = ""; // a pipeline deals out its own, and f64 needs them all
    if (!pipeline && plan->real == GPURUN_F32 && tile->resident * plan->group_size > 256)
        snprintf(register_limit, sizeof register_limit, ";RESIDENT_ITEMS=%u",
                 tile->resident * plan->group_size);
    unsigned band;
    TRY(gpurun_tuned(context, &band_rows, &band));
    return gpurun_library_program(
        context, program, gpurun_product_file(context, plan->unit),
        "%s;A_RAW=%d;ASYNC_COPY=%d;FORMAT=%s;SPLIT=%d;SCALED=%d;REAL=%s;OUT=%s;GROUP_SIZE=%u;TILE_"
        "M=%u;"
        "TILE_N=%u;ITEM_M=%u;ITEM_N=%u;WIDTH=%u;STEP_K=%u;STAGES=%u;BAND=%u;A_ACROSS=%d;"
        "B_ACROSS=%d%s",
        plan->unit->defines, plan->raw_a, plan->unit->async_copy, format_name(plan), plan->split,
        plan->scaled, real_name(plan), gpurun_type_name(task->out), plan->group_size, tile->m,
        tile->n, tile->item_m, tile->item_n, tile->item_n / 3, plan->step_k, plan->stages, band,
        pipeline && a_across, pipeline && b_across, register_limit);
}

static gpurun_status multiply(gpurun_context *context, const product *task,
                              const product_plan *plan)
{
    uint64_t tiles = divide_up(task->m, plan->tile.m) * divide_up(task->n, plan->tile.n);
    TRY(gpurun_groups_check((double)tiles * plan->slices * task->batch));
    kernel_operand a, b;
    TRY(gpurun_product_operands(context, task, plan, &a, &b));
    library_program *program;
    TRY(build(context, task, plan, a.across, b.across, &program));

    kernel_product described = describe(task, plan);
    described.a = a.at;
    described.b = b.at;
    size_t groups = described.tiles = tiles * plan->slices * task->batch;
    cl_mem descriptors = NULL;
    if (plan->unit->kind == UNIT_PIPELINE) {
        groups = smaller(groups, context->info.device->compute_units);
        TRY(gpurun_scratch(context, SCRATCH_DESCRIPTORS, groups * DESCRIPTOR_BYTES, &descriptors));
    }
    return gpurun_library_launch(
        context, program,
        &(library_launch){
            .kernel = "multiply",
            .groups = groups,
            .group_size = plan->group_size,
            ARGS(GPURUN_ARG(a.buffer), GPURUN_ARG(b.buffer), GPURUN_ARG(task->c.buffer),
                 GPURUN_ARG(task->a.scales), GPURUN_ARG(task->b.scales), GPURUN_ARG(descriptors),
                 GPURUN_ARG(described)),
            .span = task->span,
        });
}

gpurun_status gpurun_product_combine(gpurun_context *context, const product *task,
                                     const product_plan *plan, cl_mem sums)
{
    unsigned group;
    TRY(gpurun_tuned_group(context, &combine_group, &group));
    bool has_room = group * sizeof(cl_double4) <= context->target.local_bytes;
    unsigned shares = plan->slices >= MANY_SLICES && has_room ? smaller(group, MANY_SLICES) : 1;
    library_program *program;
    TRY(gpurun_library_program(context, &program, "matrix/combine.cl",
                               "REAL=%s;OUT=%s;GROUP_SIZE=%u;SHARES=%u;TILE_M=1;TILE_N=4;BAND=1",
                               real_name(plan), gpurun_type_name(task->out), group, shares));
    kernel_product described = describe(task, plan);
    cl_ulong runs = divide_up(task->n, 4) * task->m * task->batch;
    return gpurun_library_launch(context, program,
                                 &(library_launch){
                                     .kernel = "combine",
                                     .groups = divide_up(runs, group / shares),
                                     .group_size = group,
                                     ARGS(GPURUN_ARG(sums), GPURUN_ARG(task->c.buffer),
                                          GPURUN_ARG(runs), GPURUN_ARG(described)),
                                     .span = task->span,
                                 });
}

gpurun_status gpurun_product_run_small(gpurun_context *context, const product *task)
{
    library_program *program;
    TRY(gpurun_library_program(context, &program, "matrix/multiply_small.cl",
                               "REAL=float;OUT=%s;GROUP_SIZE=%d;TILE_M=%d;TILE_N=%d;BAND=1;STEP_K=%"
                               "d;TF32=%d;RESIDENT_ITEMS=512",
                               gpurun_type_name(task->out), SMALL_GROUP, SMALL_TILE, SMALL_TILE,
                               context->target.local_bytes >= 40 * KIB ? 128 : 64,
                               task->precision == GPURUN_PRECISION_TF32));
    kernel_product described = describe(task, &(product_plan){.real = GPURUN_F32, .slices = 1});
    described.a = task->a.at;
    described.b = task->b.at;
    return gpurun_library_launch(
        context, program,
        &(library_launch){
            .kernel = "multiply",
            .groups = divide_up(task->m, SMALL_TILE) * divide_up(task->n, SMALL_TILE) * task->batch,
            .group_size = SMALL_GROUP,
            ARGS(GPURUN_ARG(task->a.buffer), GPURUN_ARG(task->b.buffer), GPURUN_ARG(task->c.buffer),
                 GPURUN_ARG(described)),
            .span = task->span,
        });
}

product gpurun_product_into_sums(const product *task, const product_plan *plan, size_t *bytes)
{
    product summing = *task;
    uint64_t row = round_up(task->n, 4), matrix = row * task->m;
    summing.c = (view){.at = {0, row, 1, matrix}, .alignment = 128};
    summing.out = plan->real;
    summing.alpha = 1;
    summing.beta = 0;
    *bytes = matrix * plan->slices * task->batch * gpurun_type_size(plan->real);
    return summing;
}

gpurun_status gpurun_product_run(gpurun_context *context, const product *task,
                                 const product_plan *plan)
{
    if (plan->slices == 0)
        return gpurun_product_combine(context, task, plan, NULL);
    if (plan->slices == 1)
        return multiply(context, task, plan);

    size_t bytes;
    product sliced = gpurun_product_into_sums(task, plan, &bytes);
    TRY(gpurun_scratch(context, SCRATCH_SMALL, bytes, &sliced.c.buffer));
    TRY(multiply(context, &sliced, plan));
    return gpurun_product_combine(context, task, plan, sliced.c.buffer);
}
