#include "formats/element.h"
#include "parallel.h"
#include "report/json.h"
#include "workloads/matmul_operands.h"
#include "workloads/matmul_reference.h"
#include "workloads/widen.h"

#include <math.h>

static const option options[] = {
    {"precision", "f64|f32|f32-split|tf32|f16|bf16|fp8", // in gpurun_precision's order
     "what the operands are rounded to (default: their own type)"},
    {0},
};

typedef struct {
    gpurun_precision precision;
    const char *unit;
    matmul_reference reference;
    // Sums of squared errors, each relative to its crossing's norm.
    double errors, per_tensor_errors;
    size_t error_count;
} state;

// Leaves 0 if none is asked for.
static bool read_precision(const arguments *given, gpurun_precision *precision)
{
    int choice = -1;
    bool valid = option_choice(given, "precision", &choice);
    *precision = GPURUN_PRECISION_F64 + choice;
    return valid;
}

static gpurun_type usual_type(gpurun_precision precision)
{
    return precision == GPURUN_PRECISION_FP8 ? GPURUN_BF16 : gpurun_precision_type(precision);
}

// The first that takes this float type as it is.
static gpurun_precision own_precision(gpurun_type type)
{
    gpurun_precision precision = GPURUN_PRECISION_F64;
    while (gpurun_precision_type(precision) != type)
        precision++;
    return precision;
}

static bool load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    if (given->file_count)
        return inputs_load(given, devices, inputs);
    gpurun_precision precision;
    if (!read_precision(given, &precision))
        return false;
    gpurun_type type = precision ? usual_type(precision) : GPURUN_F32;
    array_shape size;
    return option_type(given, "type", &type) && matrix_size(given, devices, type, 3, &size) &&
           matrix_generate(given, type, size.extent[0], size.extent[2], 0, &inputs[0]) &&
           matrix_generate(given, type, size.extent[2], size.extent[1], 1, &inputs[1]);
}

static bool check_inputs(const host_array inputs[JOB_ARRAYS], gpurun_type out)
{
    const host_array *a = &inputs[0], *b = &inputs[1];
    if (!gpurun_type_is_float(a->type) || a->type != b->type)
        return fail_input("matmul takes two matrices of one float type, not %s and %s%s",
                          gpurun_type_name(a->type), gpurun_type_name(b->type),
                          inputs_type_hint(inputs));
    if (!gpurun_type_is_float(out))
        return fail_input("a product is f16, bf16, f32 or f64, not %s", gpurun_type_name(out));
    if (columns_of(a) != rows_of(b))
        return fail_input("A is %zux%zu and B is %zux%zu, but A must have as many columns as B has "
                          "rows",
                          rows_of(a), columns_of(a), rows_of(b), columns_of(b));
    return true;
}

static bool plan(job *work)
{
    state *self = work->state;
    const host_array *a = &work->inputs[0], *b = &work->inputs[1];
    gpurun_type out = a->type;
    if (!job_takes_matrices(work) || !option_type(work->given, "out-type", &out) ||
        !check_inputs(work->inputs, out) || !read_precision(work->given, &self->precision))
        return false;
    if (!self->precision)
        self->precision = own_precision(a->type);

    job_param(work, "precision", gpurun_precision_name(self->precision));
    job_type(work, "type", "from", a->type, usual_type(self->precision));
    job_type(work, "out_type", "to", out, a->type);
    job_add_output(work, out, &(array_shape){2, {rows_of(a), columns_of(b)}}, "output");
    work->shaped = (array_shape){3, {rows_of(a), columns_of(b), columns_of(a)}};
    work->flops = 2 * (double)a->count * (double)columns_of(b);
    work->check_method = "sampled rows and columns, against float64 on the operands as rounded";
    gpurun_matmul_args size = {
        .m = rows_of(a), .n = columns_of(b), .k = columns_of(a), .precision = self->precision};
    return matmul_operands_fit(work, self->precision) &&
           succeeded(gpurun_matmul_unit(work->context, &size, &self->unit));
}

static bool prepare(job *work, gpurun_chunk *chunk)
{
    return matmul_operands_prepare(work, ((const state *)work->state)->precision, chunk);
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    const state *self = work->state;
    return gpurun_matmul(work->context,
                         &(gpurun_matmul_args){
                             .a = {chunk->inputs[OPERAND_A], .scales = chunk->inputs[SCALES_A]},
                             .b = {chunk->inputs[OPERAND_B], .scales = chunk->inputs[SCALES_B],
                                   .transposed = self->precision == GPURUN_PRECISION_FP8},
                             .c = {.buffer = chunk->outputs[0]},
                             .m = work->shaped.extent[0],
                             .n = work->shaped.extent[1],
                             .k = work->shaped.extent[2],
                             .precision = self->precision,
                             .out_type = work->outputs[0].type,
                             .span = span,
                         });
}

static bool prepare_check(job *work)
{
    state *self = work->state;
    bool on_cores = strncmp(self->unit, "fma", strlen("fma")) != 0;
    return matmul_reference_compute(work->inputs, self->precision, on_cores, work->outputs[0].type,
                                    &self->reference);
}

static void compare(job *work, size_t i, size_t j, double got)
{
    state *self = work->state;
    const crossing *expected = &self->reference.at[i][j];
    if (!matmul_reference_admits(&self->reference, i, j, got))
        job_mismatch(work, "row %zu, column %zu is %.9g, not within %.3g of %.9g",
                     self->reference.rows[i], self->reference.columns[j], got, expected->bound,
                     expected->exact);
    if (!isnormal(expected->norm) || !isfinite(got))
        return;
    self->errors += pow((got - expected->unrounded) / expected->norm, 2);
    self->per_tensor_errors +=
        pow((expected->per_tensor - expected->unrounded) / expected->norm, 2);
    self->error_count++;
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    const matmul_reference *reference = &((const state *)work->state)->reference;
    gpurun_type out = work->outputs[output].type;
    for (size_t i = 0; i < reference->row_count; i++)
        for (size_t j = 0; j < reference->column_count; j++) {
            size_t at = reference->rows[i] * work->shaped.extent[1] + reference->columns[j];
            if (at >= first && at - first < count)
                compare(work, i, j,
                        element_load_float(out, (const char *)elements +
                                                    (at - first) * gpurun_type_size(out)));
        }
}

static void describe(const job *work, cJSON *result)
{
    const state *self = work->state;
    cJSON_AddStringToObject(result, "instructions", self->unit);
    if (self->error_count == 0)
        return;
    double count = (double)self->error_count;
    cJSON *error = cJSON_AddObjectToObject(result, "error");
    cJSON_AddItemToObject(error, "rms", json_figure(sqrt(self->errors / count)));
    if (self->precision == GPURUN_PRECISION_FP8)
        cJSON_AddItemToObject(error, "rms_with_one_scale_per_tensor",
                              json_figure(sqrt(self->per_tensor_errors / count)));
}

// Up to WIDE_BLOCK elements of one row of the product.
VECTORISED static void multiply_run(const host_array *a, const host_array *b, size_t row,
                                    size_t column, size_t count, double *sums)
{
    for (size_t k = 0; k < columns_of(a); k++) {
        double factor, values[WIDE_BLOCK];
        widen_floats(a->type, a->data, row * columns_of(a) + k, 1, &factor);
        widen_floats(b->type, b->data, k * columns_of(b) + column, count, values);
        for (size_t i = 0; i < count; i++)
            sums[i] += factor * values[i];
    }
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    if (work->flops > 0x1p35)
        return fail_input("--cpu would take minutes; M x N x K may be 2^34 at most");
    size_t m = work->shaped.extent[0], n = work->shaped.extent[1];
    gpurun_type out = work->outputs[0].type;
    for (size_t column = 0; column < n; column += WIDE_BLOCK)
        for (size_t row = 0; row < m; row++) {
            double sums[WIDE_BLOCK] = {0};
            size_t count = block_length(column, n);
            multiply_run(&work->inputs[0], &work->inputs[1], row, column, count, sums);
            narrow_floats(out, sums, count,
                          (char *)outputs[0] + (row * n + column) * gpurun_type_size(out));
        }
    return true;
}

static void release(job *work)
{
    matmul_reference_release(&((state *)work->state)->reference);
}

static const workload matmul_workload = {
    .files = 2,
    .gpu_count = 1 << 26,
    .cpu_count = 1 << 22,
    .unit = "TFLOP/s",
    .state_size = sizeof(state),
    .takes_matrices = true,
    .load = load,
    .plan = plan,
    .prepare = prepare,
    .run = run,
    .prepare_check = prepare_check,
    .check = check,
    .describe = describe,
    .run_on_cpu = run_on_cpu,
    .release = release,
};

const command matmul_command = {
    .name = "matmul",
    .operands = "[A B]",
    .summary = "Multiply two matrices, on matrix cores where there are any",
    .examples = "gpurun matmul a.npy b.npy --output=c.npy\n"
                "gpurun matmul --size=4096x7168x16384 --precision=bf16\n"
                "gpurun matmul --size=1024 --precision=fp8 --distribution=outliers\n",
    .options = {options, distribution_options, selection_options, workload_options},
    .max_files = 2,
    .run = workload_command,
    .workload = &matmul_workload,
};
