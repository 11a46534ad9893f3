// quantize, and its inverse.
#include "workloads/fp8_reference.h"
#include "workloads/widen.h"

static const option block_options[] = {
    {"block", "1x128|128x128", "what shares a scale (default 1x128, or what the scales fit)"},
    {0},
};

static const option scales_options[] = {
    {"scales-output", "FILE", "save the scales"},
    {0},
};

typedef struct {
    size_t block_rows;
    host_array expected[2]; // codes and scales
} state;

static bool read_block_rows(const arguments *given, size_t *block_rows)
{
    int choice = *block_rows == GPURUN_BLOCK;
    bool valid = option_choice(given, "block", &choice);
    *block_rows = choice ? GPURUN_BLOCK : 1;
    return valid;
}

static bool plan_blocks(job *work, gpurun_type type)
{
    state *self = work->state;
    if (!read_block_rows(work->given, &self->block_rows))
        return false;
    if (type != GPURUN_F32 && type != GPURUN_F16 && type != GPURUN_BF16)
        return fail_input("%s works on values of f32, f16 or bf16, not %s",
                          work->given->command->name, gpurun_type_name(type));
    job_param(work, "block", self->block_rows == 1 ? "1x128" : "128x128");
    job_param(work, "type", gpurun_type_name(type));
    work->check_method = "exact, against the CPU";
    return true;
}

static gpurun_quantize_args arguments_for(const job *work, gpurun_type type, cl_mem values,
                                          const cl_mem codes_and_scales[2], gpurun_span *span)
{
    return (gpurun_quantize_args){
        .values = values,
        .codes = codes_and_scales[0],
        .scales = codes_and_scales[1],
        .rows = rows_of(work->inputs),
        .columns = columns_of(work->inputs),
        .block_rows = ((const state *)work->state)->block_rows,
        .type = type,
        .span = span,
    };
}

static bool plan_quantize(job *work)
{
    const state *self = work->state;
    if (!job_takes_matrices(work) || !plan_blocks(work, work->inputs[0].type))
        return false;
    array_shape blocks = fp8_blocks(work->inputs, self->block_rows);
    job_add_output(work, GPURUN_U8, &work->inputs[0].shape, "output");
    job_add_output(work, GPURUN_F32, &blocks, "scales-output");
    work->outputs[1].report = "scales";
    if (work->outputs[0].path && !work->outputs[1].path)
        return fail_input(
            "--output needs --scales-output: codes mean nothing without their scales");
    return job_requires_out_type(work, GPURUN_U8);
}

static gpurun_status run_quantize(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                                  gpurun_span *span)
{
    (void)carry;
    gpurun_quantize_args args =
        arguments_for(work, work->inputs[0].type, chunk->inputs[0], chunk->outputs, span);
    return gpurun_quantize(work->context, &args);
}

static bool expect_codes(job *work)
{
    state *self = work->state;
    host_array *expected = self->expected;
    for (int i = 0; i < 2; i++)
        if (!array_allocate(work->outputs[i].type, &work->outputs[i].shape, &expected[i]))
            return false;
    fp8_quantize(work->inputs, self->block_rows, true, expected[1].mapping, expected[0].mapping);
    return true;
}

static void check_quantize(job *work, unsigned output, const void *elements, size_t first,
                           size_t count)
{
    const host_array *expected = ((const state *)work->state)->expected;
    gpurun_type type = expected[output].type;
    job_compare(work, type, first, count, elements,
                (const char *)expected[output].data + first * gpurun_type_size(type), ZEROS_DIFFER);
}

static bool quantize_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    const state *self = work->state;
    fp8_quantize(work->inputs, self->block_rows, false, outputs[1], outputs[0]);
    return true;
}

static void release_expected(job *work)
{
    state *self = work->state;
    array_free(&self->expected[0]);
    array_free(&self->expected[1]);
}

static const workload quantize_workload = {
    .files = 1,
    .default_type = GPURUN_F32,
    .gpu_count = 1 << 26,
    .cpu_count = 1 << 24,
    .state_size = sizeof(state),
    .takes_matrices = true,
    .load = matrix_load,
    .plan = plan_quantize,
    .run = run_quantize,
    .prepare_check = expect_codes,
    .check = check_quantize,
    .run_on_cpu = quantize_on_cpu,
    .release = release_expected,
};

const command quantize_command = {
    .name = "quantize",
    .operands = "[FILE]",
    .summary = "Turn a matrix into fp8 codes, with a scale for each block",
    .examples = "gpurun quantize w.npy --block=128x128 --output=codes.npy --scales-output=s.npy\n",
    .options = {block_options, scales_options, selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &quantize_workload,
};

static bool load_codes(const arguments *given, const selection *devices,
                       host_array inputs[JOB_ARRAYS])
{
    if (option_text(given, "type"))
        return fail_input("codes are u8 and scales are f32; --out-type sets the result's type");
    if (given->file_count)
        return inputs_load_as(given, (gpurun_type[]){GPURUN_U8, GPURUN_F32}, inputs);
    size_t block_rows = 1;
    if (!read_block_rows(given, &block_rows) || !matrix_load(given, devices, inputs))
        return false;
    array_shape blocks = fp8_blocks(inputs, block_rows);
    return matrix_generate(given, GPURUN_F32, blocks.extent[0], blocks.extent[1], 1, &inputs[1]);
}

static bool plan_dequantize(job *work)
{
    state *self = work->state;
    const host_array *codes = &work->inputs[0], *scales = &work->inputs[1];
    gpurun_type out = GPURUN_F32;
    if (!job_takes_matrices(work) || !option_type(work->given, "out-type", &out))
        return false;
    self->block_rows = rows_of(scales) == rows_of(codes) ? 1 : GPURUN_BLOCK;
    if (!plan_blocks(work, out))
        return false;
    array_shape blocks = fp8_blocks(codes, self->block_rows);
    if (rows_of(scales) != blocks.extent[0] || columns_of(scales) != blocks.extent[1])
        return fail_input("%zux%zu codes in blocks of %zux128 have %zux%zu scales, not %zux%zu",
                          rows_of(codes), columns_of(codes), self->block_rows, blocks.extent[0],
                          blocks.extent[1], rows_of(scales), columns_of(scales));
    job_add_output(work, out, &codes->shape, "output");
    return true;
}

static gpurun_status run_dequantize(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                                    gpurun_span *span)
{
    (void)carry;
    gpurun_quantize_args args =
        arguments_for(work, work->outputs[0].type, chunk->outputs[0], chunk->inputs, span);
    return gpurun_dequantize(work->context, &args);
}

// At most WIDE_BLOCK values, from element `first` on.
static void dequantize_block(const job *work, size_t first, size_t count, void *values)
{
    const host_array *codes = &work->inputs[0];
    const float *scales = work->inputs[1].data;
    size_t block_rows = ((const state *)work->state)->block_rows;
    size_t row = first / columns_of(codes), column = first % columns_of(codes);
    double wide[WIDE_BLOCK];
    float scale = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || column % GPURUN_BLOCK == 0)
            scale = scales[fp8_block_of(codes, block_rows, row, column)];
        wide[i] = e4m3_value(((const uint8_t *)codes->data)[first + i]) * scale;
        column = column + 1 < columns_of(codes) ? column + 1 : 0;
        row += column == 0;
    }
    narrow_floats(work->outputs[0].type, wide, count, values);
}

static void check_dequantize(job *work, unsigned output, const void *elements, size_t first,
                             size_t count)
{
    gpurun_type type = work->outputs[output].type;
    for (size_t done = 0; done < count && !work->mismatch[0]; done += WIDE_BLOCK) {
        _Alignas(float) char expected[WIDE_BLOCK * sizeof(float)];
        size_t length = block_length(done, count);
        dequantize_block(work, first + done, length, expected);
        job_compare(work, type, first + done, length,
                    (const char *)elements + done * gpurun_type_size(type), expected, ZEROS_DIFFER);
    }
}

static bool dequantize_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    for (size_t first = 0; first < work->count; first += WIDE_BLOCK)
        dequantize_block(work, first, block_length(first, work->count),
                         (char *)outputs[0] + first * gpurun_type_size(work->outputs[0].type));
    return true;
}

static const workload dequantize_workload = {
    .files = 2,
    .default_type = GPURUN_U8,
    .gpu_count = 1 << 26,
    .cpu_count = 1 << 24,
    .state_size = sizeof(state),
    .takes_matrices = true,
    .load = load_codes,
    .plan = plan_dequantize,
    .run = run_dequantize,
    .check = check_dequantize,
    .run_on_cpu = dequantize_on_cpu,
};

const command dequantize_command = {
    .name = "dequantize",
    .operands = "[CODES SCALES]",
    .summary = "Turn fp8 codes and their scales back into floats",
    .examples = "gpurun dequantize codes.npy s.npy --out-type=f16 --output=w.npy\n",
    .options = {block_options, selection_options, workload_options},
    .max_files = 2,
    .run = workload_command,
    .workload = &dequantize_workload,
};
