// Brings a product's operands into the form that its kernel reads.
#include "matrix/product.h"

static const tunable group_size = {"pack.group", .gpu = 256, .cpu = 1, .most = 256};

// As in cl/matrix/pack.cl.
typedef struct {
    layout from, scales, to;
    cl_uint rows, k, padded_rows, padded_k;
    cl_uint width, scale_shift;
} packing;

static layout in_bytes(layout at, size_t size)
{
    return (layout){at.offset * size, at.outer * size, at.inner * size, at.batch * size};
}

bool gpurun_view_is_aligned(const view *source, size_t size)
{
    uint64_t strides =
        (source->at.inner == 1 ? source->at.outer : source->at.inner) | source->at.batch;
    return (strides * size | source->alignment) % 16 == 0;
}

static bool is_readable(const gpurun_context *context, const product *task,
                        const product_plan *plan, const view *source, unsigned panel)
{
    size_t size = gpurun_type_size(plan->packed);
    bool along_k = source->at.inner == 1, whole_steps = task->k % plan->step_k == 0;
    if (plan->packed != gpurun_precision_type(task->precision) ||
        task->precision == GPURUN_PRECISION_TF32 || !gpurun_view_is_aligned(source, size))
        return false;
    if (plan->unit->kind == UNIT_PIPELINE) // which pads edges itself, and can turn 16-bit operands
        return along_k || size == 2;
    if (plan->unit->kind == UNIT_WARP)
        return along_k && whole_steps;
    // A CPU's narrow panels must be contiguous to stay in its cache.
    return !context->target.cpu_schedule && !along_k && whole_steps && source->rows % panel == 0;
}

static bool stays(const gpurun_context *context, const product *task, const product_plan *plan,
                  bool is_b)
{
    return is_b ? is_readable(context, task, plan, &task->b, plan->panel_n)
                : plan->raw_a || is_readable(context, task, plan, &task->a, plan->panel_m);
}

// The three parts of a split value take four places.
static unsigned places_per_value(const product_plan *plan)
{
    return plan->split ? 4 : 1;
}

static size_t matrices_in(const product *task, const view *source)
{
    return source->at.batch ? task->batch : 1;
}

static packing plan_packing(const product *task, const product_plan *plan, const view *source,
                            unsigned panel)
{
    packing made = {
        .from = source->at,
        .scales = source->scales_at,
        .rows = source->rows,
        .k = task->k,
        .padded_rows = panel ? round_up(source->rows, panel) : source->rows,
        .padded_k = plan->steps * plan->step_k,
        .width = panel,
        .scale_shift = source->scale_rows == GPURUN_BLOCK ? 7 : 0,
    };
    uint64_t row = (uint64_t)made.padded_k * places_per_value(plan);
    made.to = (layout){0, panel ? row * panel : row, panel ? panel : 1, row * made.padded_rows};
    return made;
}

packed_size gpurun_packed_size(const gpurun_context *context, const product *task,
                               const product_plan *plan, bool is_b)
{
    const view *source = is_b ? &task->b : &task->a;
    packing made = plan_packing(task, plan, source, is_b ? plan->panel_n : plan->panel_m);
    double bytes = (double)(gpurun_type_size(plan->packed) * matrices_in(task, source));
    return (packed_size){
        .scratch = stays(context, task, plan, is_b) ? 0 : bytes * (double)made.to.batch,
        .unpadded = bytes * made.rows * made.k * places_per_value(plan),
    };
}

typedef struct {
    const view *source;
    packing made;
    cl_mem packed;
    cl_uint groups; // zero if the operand stays where it is
} pack_job;

// Of the square that a work-group moves.
static unsigned side_of(const gpurun_context *context, const product_plan *plan)
{
    return plan->real == GPURUN_F64 || context->target.local_bytes < 32 * KIB ? 32 : 64;
}

static gpurun_status launch(gpurun_context *context, const product *task, const product_plan *plan,
                            const pack_job *a, const pack_job *b)
{
    unsigned group;
    TRY(gpurun_tuned_group(context, &group_size, &group));
    bool codes = task->precision == GPURUN_PRECISION_FP8 && plan->format != FORMAT_E4M3;
    library_program *program;
    TRY(gpurun_library_program(
        context, &program, "matrix/pack.cl",
        "FROM=%s;TO=%s;REAL=%s;SIDE=%u;GROUP_SIZE=%u;PANELS=%d;CODES=%d;SCALED=%d;TF32=%d;SPLIT=%d;"
        "RESIDENT_ITEMS=1024",
        gpurun_type_name(gpurun_precision_type(task->precision)), gpurun_type_name(plan->packed),
        real_name(plan), side_of(context, plan), group, plan->panel_m > 0, codes,
        codes && !plan->scaled, task->precision == GPURUN_PRECISION_TF32, plan->split));
    return gpurun_library_launch(
        context, program,
        &(library_launch){
            .kernel = "pack",
            .groups = (size_t)a->groups + b->groups,
            .group_size = group,
            ARGS(GPURUN_ARG(a->source->buffer), GPURUN_ARG(a->source->scales),
                 GPURUN_ARG(a->packed), GPURUN_ARG(a->made), GPURUN_ARG(b->source->buffer),
                 GPURUN_ARG(b->source->scales), GPURUN_ARG(b->packed), GPURUN_ARG(b->made),
                 GPURUN_ARG(a->groups)),
            .span = task->span,
        });
}

static gpurun_status place(gpurun_context *context, const product *task, const product_plan *plan,
                           bool is_b, kernel_operand *ready, pack_job *job)
{
    const view *source = is_b ? &task->b : &task->a;
    *job = (pack_job){.source = source};
    unsigned panel = is_b ? plan->panel_n : plan->panel_m;
    bool raw = plan->raw_a && !is_b;
    size_t size = gpurun_type_size(raw ? GPURUN_F32 : plan->packed);
    if (stays(context, task, plan, is_b)) {
        *ready =
            (kernel_operand){source->buffer, in_bytes(source->at, size), source->at.inner != 1};
        ready->at.outer *= larger(panel, 1);
        return GPURUN_OK;
    }
    job->made = plan_packing(task, plan, source, panel);
    size_t matrices = matrices_in(task, source), side = side_of(context, plan);
    job->groups =
        divide_up(job->made.padded_rows, side) * divide_up(job->made.padded_k, side) * matrices;
    layout at = in_bytes(job->made.to, size);
    TRY(gpurun_scratch(context, is_b ? SCRATCH_LARGE_2 : SCRATCH_LARGE, at.batch * matrices,
                       &job->packed));
    at.batch = source->at.batch ? at.batch : 0;
    *ready = (kernel_operand){job->packed, .at = at};
    return GPURUN_OK;
}

gpurun_status gpurun_product_operands(gpurun_context *context, const product *task,
                                      const product_plan *plan, kernel_operand *a,
                                      kernel_operand *b)
{
    pack_job of_a, of_b;
    TRY(place(context, task, plan, false, a, &of_a));
    TRY(place(context, task, plan, true, b, &of_b));
    return of_a.groups || of_b.groups ? launch(context, task, plan, &of_a, &of_b) : GPURUN_OK;
}
