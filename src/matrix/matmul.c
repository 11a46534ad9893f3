// Checks a product's arguments, and reduces its orders and transposes to strides.
#include "matrix/product.h"

// Kernels count a row's bytes in 31 bits.
#define MAX_DIMENSION ((size_t)1 << 27)

static const struct {
    const char *name;
    gpurun_type type;
} precisions[] = {
    [GPURUN_PRECISION_F64] = {"f64", GPURUN_F64},
    [GPURUN_PRECISION_F32] = {"f32", GPURUN_F32},
    [GPURUN_PRECISION_F32_SPLIT] = {"f32-split", GPURUN_F32},
    [GPURUN_PRECISION_TF32] = {"tf32", GPURUN_F32},
    [GPURUN_PRECISION_F16] = {"f16", GPURUN_F16},
    [GPURUN_PRECISION_BF16] = {"bf16", GPURUN_BF16},
    [GPURUN_PRECISION_FP8] = {"fp8", GPURUN_U8},
};

const char *gpurun_precision_name(gpurun_precision precision)
{
    return (size_t)precision < COUNT_OF(precisions) ? precisions[precision].name : NULL;
}

gpurun_type gpurun_precision_type(gpurun_precision precision)
{
    return (size_t)precision < COUNT_OF(precisions) ? precisions[precision].type : 0;
}

static gpurun_status check_precision(const gpurun_context *context, gpurun_precision precision)
{
    if (!gpurun_precision_name(precision))
        return INVALID("the precision is missing or unknown (%d)", precision);
    return gpurun_type_check(context, gpurun_precision_type(precision));
}

// `inner_is_contiguous` tells which of the view's two directions runs along memory.
static gpurun_status make_view(const gpurun_matrix *matrix, cl_uint outer, cl_uint inner,
                               cl_uint batch, bool inner_is_contiguous, operand *array,
                               extent *shape, view *made)
{
    *shape = (extent){
        .lines = inner_is_contiguous ? outer : inner,
        .length = inner_is_contiguous ? inner : outer,
        .leading = matrix->leading,
        .repeats = batch - 1,
        .batch_stride = batch > 1 ? matrix->batch_stride : 0,
    };
    array->buffer = matrix->buffer;
    array->offset = matrix->offset;
    TRY(gpurun_extent_check(shape, array));
    *made = (view){
        .buffer = array->buffer,
        .at = {matrix->offset, inner_is_contiguous ? shape->leading : 1,
               inner_is_contiguous ? 1 : shape->leading, shape->batch_stride},
        .alignment = array->alignment,
        .rows = outer,
    };
    return GPURUN_OK;
}

static gpurun_status add_scales(const gpurun_matrix *matrix, const product *task, const char *name,
                                bool along_k, const operand *output, view *made)
{
    size_t outer = divide_up(made->rows, made->scale_rows),
           inner = divide_up(task->k, GPURUN_BLOCK);
    size_t count = outer * inner;
    extent shape = {made->at.batch ? task->batch : 1, .length = count};
    operand scales = {name, matrix->scales, matrix->scales_offset, .type = GPURUN_F32};
    TRY(gpurun_extent_check(&shape, &scales));
    made->scales = scales.buffer;
    made->scales_at = (layout){scales.offset, along_k ? inner : 1, along_k ? 1 : outer,
                               made->at.batch ? count : 0};
    return gpurun_operands_check_apart(&scales, output);
}

// The matrices of a batch may follow one another, or take turns line by line.
static gpurun_status check_outputs_apart(const product *task, bool by_rows)
{
    const layout *at = &task->c.at;
    uint64_t lines = by_rows ? task->m : task->n, length = by_rows ? task->n : task->m;
    uint64_t leading = by_rows ? at->outer : at->inner;
    bool follow = at->batch >= (lines - 1) * leading + length;
    bool take_turns = at->batch >= length && (task->batch - 1) * at->batch + length <= leading;
    if (task->batch > 1 && lines && length && !follow && !take_turns)
        return INVALID("the matrices of C overlap at a batch stride of %zu", (size_t)at->batch);
    return GPURUN_OK;
}

static gpurun_status make_views(const gpurun_matmul_args *args, product *task)
{
    gpurun_type type = gpurun_precision_type(task->precision);
    operand a = {"A", .type = type}, b = {"B", .type = type}, c = {"C", .type = task->out};
    extent of_a, of_b, of_c;
    bool b_along_k = args->b.transposed != args->column_major;
    bool c_by_rows = args->c.transposed == args->column_major;
    TRY(make_view(&args->a, task->m, task->k, task->batch, args->a.transposed == args->column_major,
                  &a, &of_a, &task->a));
    TRY(make_view(&args->b, task->n, task->k, task->batch, b_along_k, &b, &of_b, &task->b));
    TRY(make_view(&args->c, task->m, task->n, task->batch, c_by_rows, &c, &of_c, &task->c));
    TRY(check_outputs_apart(task, c_by_rows));
    TRY(gpurun_extents_check_apart(&of_a, &a, &of_c, &c));
    TRY(gpurun_extents_check_apart(&of_b, &b, &of_c, &c));
    if (task->precision != GPURUN_PRECISION_FP8)
        return args->a.scales || args->b.scales ? INVALID("only fp8 operands have scales")
                                                : GPURUN_OK;
    task->a.scale_rows = 1;
    task->b.scale_rows = GPURUN_BLOCK;
    TRY(add_scales(&args->a, task, "A scales", true, &c, &task->a));
    return add_scales(&args->b, task, "B scales", b_along_k, &c, &task->b);
}

// The transpose of C is the product of the transposes, in the other order.
static void transpose_product(product *task)
{
    product old = *task;
    task->a = old.b;
    task->b = old.a;
    task->m = old.n;
    task->n = old.m;
    task->c.at.outer = old.c.at.inner;
    task->c.at.inner = old.c.at.outer;
}

gpurun_status gpurun_matmul_on(gpurun_context *context, const matrix_unit *unit,
                               const gpurun_matmul_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_matmul needs a context and arguments");
    TRY(check_precision(context, args->precision));
    if (larger(larger(args->m, args->n), larger(args->k, args->batch)) > MAX_DIMENSION)
        return INVALID("M, N, K and the batch are at most %zu", MAX_DIMENSION);
    bool fp8 = args->precision == GPURUN_PRECISION_FP8;
    gpurun_type usual_out = fp8 ? GPURUN_BF16 : gpurun_precision_type(args->precision);
    double alpha = args->alpha ? *args->alpha : 1;
    product task = {
        .m = args->m,
        .n = args->n,
        .k = alpha == 0 ? 0 : args->k,
        .batch = larger(args->batch, 1),
        .precision = args->precision,
        .out = args->out_type ? args->out_type : usual_out,
        .alpha = alpha,
        .beta = args->beta,
        .span = args->span,
    };
    TRY(gpurun_type_check(context, task.out));
    if (!gpurun_type_is_float(task.out))
        return INVALID("a product is f16, bf16, f32 or f64, not %s", gpurun_type_name(task.out));
    TRY(make_views(args, &task));
    if (task.m == 0 || task.n == 0)
        return gpurun_span_mark(context->info.queue, args->span);
    bool small;
    TRY(gpurun_product_is_small(context, args, &small));
    if (small)
        return gpurun_product_run_small(context, &task);
    if (!unit)
        TRY(gpurun_product_unit(context, task.precision, &unit));
    // Kernels store fastest along rows. For fp8, A and B have different blocks and cannot swap.
    if (task.c.at.inner != 1 && !fp8)
        transpose_product(&task);
    if (gpurun_product_wants_raw(unit, &task, &task.b, &task.a))
        transpose_product(&task);
    return gpurun_product_run_in_pieces(context, unit, &task);
}

gpurun_status gpurun_matmul(gpurun_context *context, const gpurun_matmul_args *args)
{
    return gpurun_matmul_on(context, NULL, args);
}

gpurun_status gpurun_matmul_unit(gpurun_context *context, const gpurun_matmul_args *args,
                                 const char **name)
{
    if (!context || !args || !name)
        return INVALID("gpurun_matmul_unit needs a context, arguments and a place for the name");
    TRY(check_precision(context, args->precision));
    bool small;
    TRY(gpurun_product_is_small(context, args, &small));
    const matrix_unit *unit = &gpurun_plain_unit;
    if (!small)
        TRY(gpurun_product_unit(context, args->precision, &unit));
    *name = unit->name;
    return GPURUN_OK;
}
