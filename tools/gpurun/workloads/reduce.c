#include "formats/element.h"
#include "workloads/reduce_reference.h"
#include "workloads/sum_accuracy.h"
#include "workloads/widen.h"
#include "workloads/workload.h"

static const option options[] = {
    {"op", "sum|min|max|argmin|argmax", "the operation (default sum)"}, // in gpurun_op's order
    {0},
};

static gpurun_op op_of(const job *work)
{
    return *(const int *)work->state;
}

static bool plan(job *work)
{
    gpurun_type type = work->inputs[0].type, asked = 0, out;
    if (!option_choice(work->given, "op", work->state) ||
        !option_type(work->given, "out-type", &asked) ||
        !succeeded(gpurun_result_type(op_of(work), type, asked, &out)))
        return false;
    if (work->count == 0 && op_of(work) != GPURUN_SUM)
        return fail_input("an empty array has no %s", gpurun_op_name(op_of(work)));

    job_param(work, "op", gpurun_op_name(op_of(work)));
    job_param(work, "type", gpurun_type_name(type));
    job_out_type(work, op_of(work), out);
    job_add_output(work, out, &(array_shape){0}, "output");
    work->summary = true;
    work->check_method = operation_check_method(op_of(work), out);
    return true;
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    return gpurun_reduce(work->context, &(gpurun_reduce_args){
                                            .input = chunk->inputs[0],
                                            .input_offset = chunk->input_offsets[0],
                                            .output = chunk->outputs[0],
                                            .count = chunk->count,
                                            .type = work->inputs[0].type,
                                            .out_type = work->outputs[0].type,
                                            .op = op_of(work),
                                            .carry = carry,
                                            .span = span,
                                        });
}

// The reference's answer as an element of the result's type.
static void store_answer(const job *work, const reduction *answer, void *element)
{
    gpurun_type out = work->outputs[0].type;
    size_t size = gpurun_type_size(out);
    if (op_of(work) == GPURUN_MIN || op_of(work) == GPURUN_MAX)
        memcpy(element, (const char *)work->inputs[0].data + answer->best * size, size);
    else if (op_of(work) != GPURUN_SUM)
        *(uint64_t *)element = answer->best;
    else if (gpurun_type_is_float(out))
        element_store_float(out, (double)answer->sum, element);
    else
        narrow_integers(out, &answer->integer_sum, 1, element);
}

static void check(job *work, unsigned output, const void *got, size_t first, size_t count)
{
    gpurun_type out = work->outputs[output].type;
    reduction answer = reduce_on_cpu(&work->inputs[0], op_of(work), true);
    _Alignas(8) char expected[8];
    store_answer(work, &answer, expected);

    if (op_of(work) != GPURUN_SUM || !gpurun_type_is_float(out))
        job_compare(work, out, first, count, got, expected, ZEROS_ALIKE);
    else if (!sum_is_accurate(out, element_load_float(out, got), answer.sum, answer.magnitude))
        job_mismatch_at(work, first, out, got, expected);
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    reduction answer = reduce_on_cpu(&work->inputs[0], op_of(work), false);
    store_answer(work, &answer, outputs[0]);
    return true;
}

static const workload reduce_workload = {
    .files = 1,
    .default_type = GPURUN_F32,
    .gpu_count = 1 << 28,
    .cpu_count = 1 << 26,
    .state_size = sizeof(int),
    .plan = plan,
    .run = run,
    .check = check,
    .run_on_cpu = run_on_cpu,
};

const command reduce_command = {
    .name = "reduce",
    .operands = "[FILE]",
    .summary = "Reduce an array to its sum, its minimum or maximum, or the index of one",
    .examples = "gpurun reduce data.npy --device=1\n"
                "gpurun reduce samples.bin --type=f32 --op=argmax\n"
                "seq 1 100 | gpurun reduce -\n"
                "gpurun reduce --op=max --type=u32 --size=256M --cpu\n",
    .options = {options, selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &reduce_workload,
};
