#include "workloads/matrix_input.h"

static bool plan(job *work)
{
    const host_array *input = &work->inputs[0];
    if (!job_takes_matrices(work))
        return false;
    job_param(work, "type", gpurun_type_name(input->type));
    job_add_output(work, input->type, &(array_shape){2, {columns_of(input), rows_of(input)}},
                   "output");
    work->check_method = "exact, against the CPU";
    return job_requires_out_type(work, input->type);
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    return gpurun_transpose(work->context, &(gpurun_transpose_args){
                                               .input = chunk->inputs[0],
                                               .output = chunk->outputs[0],
                                               .rows = rows_of(work->inputs),
                                               .columns = columns_of(work->inputs),
                                               .type = work->inputs[0].type,
                                               .span = span,
                                           });
}

// Elements `first` to `first + count` of the transpose. Taking them a band of the input's rows at
// a time uses each cache line fully.
static void gather(const host_array *input, size_t first, size_t count, void *elements)
{
    enum { BAND = 16 };
    size_t rows = rows_of(input), columns = columns_of(input), end = first + count;
#define GATHER(scalar)                                                                             \
    for (size_t row = top; row < top + BAND && row < rows; row++) {                                \
        size_t at = column * rows + row;                                                           \
        if (at >= first && at < end)                                                               \
            ((scalar *)elements)[at - first] =                                                     \
                ((const scalar *)input->data)[row * columns + column];                             \
    }
    size_t size = gpurun_type_size(input->type);
    for (size_t top = 0; top < rows; top += BAND)
        for (size_t column = first / rows; column * rows < end; column++) {
            if (size == 8)
                GATHER(uint64_t)
            else if (size == 4)
                GATHER(uint32_t)
            else if (size == 2)
                GATHER(uint16_t)
            else
                GATHER(uint8_t)
        }
#undef GATHER
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    host_array expected;
    if (!array_allocate(work->outputs[output].type, &(array_shape){1, {count}}, &expected))
        return; // the failure is recorded, and ends the run
    gather(work->inputs, first, count, expected.mapping);
    job_compare(work, expected.type, first, count, elements, expected.data, ZEROS_DIFFER);
    array_free(&expected);
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    gather(work->inputs, 0, work->count, outputs[0]);
    return true;
}

static const workload transpose_workload = {
    .files = 1,
    .default_type = GPURUN_F32,
    .gpu_count = 1 << 26,
    .cpu_count = 1 << 24,
    .takes_matrices = true,
    .load = matrix_load,
    .plan = plan,
    .run = run,
    .check = check,
    .run_on_cpu = run_on_cpu,
};

const command transpose_command = {
    .name = "transpose",
    .operands = "[FILE]",
    .summary = "Transpose a matrix",
    .examples = "gpurun transpose a.npy --output=t.npy\n"
                "gpurun transpose --size=4095x4097 --type=u8\n",
    .options = {selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &transpose_workload,
};
