#include "workloads/matmul_operands.h"

#include "formats/element.h"
#include "report/json.h"
#include "workloads/fp8_reference.h"
#include "workloads/stopwatch.h"
#include "workloads/widen.h"

#include <float.h>
#include <math.h>

double matmul_operand_round(gpurun_precision precision, double value)
{
    bool fp8 = precision == GPURUN_PRECISION_FP8;
    value = element_round(fp8 ? GPURUN_F32 : gpurun_precision_type(precision), value);
    if (precision != GPURUN_PRECISION_TF32 || !isnormal(value))
        return value;
    double step = ldexp(1, (fabs(value) < FLT_MIN ? FLT_MIN_EXP - 1 : ilogb(value)) - 10);
    return (float)(nearbyint(value / step) * step);
}

static bool check_range(const host_array *matrix, const char *name, gpurun_precision precision)
{
    static const double largest[] = {
        [GPURUN_PRECISION_F64] = DBL_MAX,       [GPURUN_PRECISION_F32] = FLT_MAX,
        [GPURUN_PRECISION_F32_SPLIT] = FLT_MAX, [GPURUN_PRECISION_TF32] = 0x1.ffcp127,
        [GPURUN_PRECISION_F16] = 0x1.ffcp15,    [GPURUN_PRECISION_BF16] = 0x1.fep127,
        [GPURUN_PRECISION_FP8] = FLT_MAX,
    };
    for (size_t first = 0; first < matrix->count; first += WIDE_BLOCK) {
        double block[WIDE_BLOCK];
        size_t length = block_length(first, matrix->count);
        widen_floats(matrix->type, matrix->data, first, length, block);
        for (size_t i = 0; i < length; i++)
            if (fabs(block[i]) > largest[precision] && isfinite(block[i]) &&
                isinf(matmul_operand_round(precision, block[i])))
                return fail_input("%s holds %.8g at row %zu, column %zu, but --precision=%s takes "
                                  "magnitudes up to %.8g",
                                  name, block[i], (first + i) / columns_of(matrix),
                                  (first + i) % columns_of(matrix),
                                  gpurun_precision_name(precision), largest[precision]);
    }
    return true;
}

bool matmul_operands_fit(const job *work, gpurun_precision precision)
{
    if (work->inputs[0].type == gpurun_precision_type(precision) &&
        precision != GPURUN_PRECISION_TF32)
        return true;
    char *const *files = work->given->file_count ? work->given->files : (char *[]){"A", "B"};
    return check_range(&work->inputs[0], files[0], precision) &&
           check_range(&work->inputs[1], files[1], precision);
}

static bool convert(job *work, gpurun_type type, gpurun_chunk *chunk)
{
    double start = gpurun_clock_ms();
    bool done = true;
    for (unsigned i = 0; done && i < 2; i++) {
        host_array converted = {0};
        size_t size = work->inputs[i].count * gpurun_type_size(type);
        clReleaseMemObject(chunk->inputs[i]);
        done = succeeded(gpurun_buffer_create(work->context, size, &chunk->inputs[i])) &&
               matrix_convert(&work->inputs[i], type, &converted) &&
               succeeded(gpurun_upload(work->context, chunk->inputs[i], 0, converted.data, size));
        array_free(&converted);
    }
    cJSON_AddItemToObject(work->times, "convert", json_figure(gpurun_clock_ms() - start));
    return done;
}

typedef struct {
    const job *work;
    gpurun_type type;
    const cl_mem *values;
    gpurun_chunk made; // its outputs hold B's codes and scales until they are transposed
} quantizing;

static gpurun_status quantize_one(const quantizing *task, unsigned index, cl_mem codes,
                                  cl_mem scales, gpurun_span *span)
{
    return gpurun_quantize(task->work->context,
                           &(gpurun_quantize_args){
                               .values = task->values[index],
                               .codes = codes,
                               .scales = scales,
                               .rows = rows_of(&task->work->inputs[index]),
                               .columns = columns_of(&task->work->inputs[index]),
                               .block_rows = index == OPERAND_A ? 1 : GPURUN_BLOCK,
                               .type = task->type,
                               .span = span,
                           });
}

static gpurun_status quantize_both(void *user, gpurun_span *span)
{
    const quantizing *task = user;
    const cl_mem *ready = task->made.inputs, *of_b = task->made.outputs;
    const host_array *b = &task->work->inputs[1];
    array_shape shapes[] = {b->shape, fp8_blocks(b, GPURUN_BLOCK)};
    gpurun_status status = quantize_one(task, OPERAND_A, ready[OPERAND_A], ready[SCALES_A], span);
    if (status == GPURUN_OK)
        status = quantize_one(task, OPERAND_B, of_b[0], of_b[1], span);
    for (unsigned i = 0; status == GPURUN_OK && i < 2; i++)
        status =
            gpurun_transpose(task->work->context, &(gpurun_transpose_args){
                                                      .input = of_b[i],
                                                      .output = ready[i ? SCALES_B : OPERAND_B],
                                                      .rows = shapes[i].extent[0],
                                                      .columns = shapes[i].extent[1],
                                                      .type = i ? GPURUN_F32 : GPURUN_U8,
                                                      .span = span,
                                                  });
    return status;
}

static bool create_codes(const job *work, unsigned index, cl_mem *codes, cl_mem *scales)
{
    array_shape blocks = fp8_blocks(&work->inputs[index], index == OPERAND_A ? 1 : GPURUN_BLOCK);
    return succeeded(gpurun_buffer_create(work->context, work->inputs[index].count, codes)) &&
           succeeded(
               gpurun_buffer_create(work->context, shape_count(&blocks) * sizeof(float), scales));
}

static bool quantize(job *work, gpurun_type type, gpurun_chunk *chunk)
{
    quantizing task = {work, type, .values = chunk->inputs};
    cl_mem *ready = task.made.inputs;
    bool once = work->given->file_count > 0;
    stopwatch watch = {.context = work->context, .warm_up = !once, .count = once ? 1 : 3};
    bool done = create_codes(work, OPERAND_A, &ready[OPERAND_A], &ready[SCALES_A]) &&
                create_codes(work, OPERAND_B, &ready[OPERAND_B], &ready[SCALES_B]) &&
                create_codes(work, OPERAND_B, &task.made.outputs[0], &task.made.outputs[1]) &&
                succeeded(stopwatch_run(&watch, 1, quantize_both, NULL, &task)) &&
                succeeded(stopwatch_collect(&watch));
    stopwatch_release(&watch);
    cJSON_AddItemToObject(work->times, "quantize",
                          json_figure(median_of(watch.samples, watch.count)));
    for (unsigned i = 0; i < GPURUN_STREAM_ARRAYS; i++) {
        cl_mem values = chunk->inputs[i];
        chunk->inputs[i] = ready[i];
        ready[i] = values;
    }
    chunk_release(&task.made);
    return done;
}

bool matmul_operands_prepare(job *work, gpurun_precision precision, gpurun_chunk *chunk)
{
    bool fp8 = precision == GPURUN_PRECISION_FP8;
    gpurun_type given = work->inputs[0].type;
    gpurun_type type = !fp8                  ? gpurun_precision_type(precision)
                       : given == GPURUN_F64 ? GPURUN_F32
                                             : given;
    return (type == given || convert(work, type, chunk)) && (!fp8 || quantize(work, type, chunk));
}
