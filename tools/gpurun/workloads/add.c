#include "formats/element.h"
#include "parallel.h"
#include "workloads/input.h"
#include "workloads/widen.h"

static bool plan(job *work)
{
    const host_array *a = &work->inputs[0], *b = &work->inputs[1];
    char *const *files = work->given->files;
    if (a->type != b->type)
        return fail_input("add takes equal types, but %s is %s and %s is %s%s", files[0],
                          gpurun_type_name(a->type), files[1], gpurun_type_name(b->type),
                          inputs_type_hint(work->inputs));
    if (a->shape.rank != b->shape.rank ||
        memcmp(a->shape.extent, b->shape.extent, a->shape.rank * sizeof(size_t)) != 0)
        return fail_input("add takes equal shapes, but %s is %s and %s is %s", files[0],
                          shape_describe(&a->shape).text, files[1], shape_describe(&b->shape).text);
    job_param(work, "type", gpurun_type_name(a->type));
    job_add_output(work, a->type, &a->shape, "output");
    work->check_method = "exact, against the CPU";
    return job_requires_out_type(work, a->type);
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    return gpurun_add(work->context, &(gpurun_add_args){
                                         .a = chunk->inputs[0],
                                         .a_offset = chunk->input_offsets[0],
                                         .b = chunk->inputs[1],
                                         .b_offset = chunk->input_offsets[1],
                                         .output = chunk->outputs[0],
                                         .count = chunk->count,
                                         .type = work->inputs[0].type,
                                         .span = span,
                                     });
}

VECTORISED static void add_range(const job *work, size_t first, size_t count, void *sums)
{
    gpurun_type type = work->inputs[0].type;
    const void *as = work->inputs[0].data, *bs = work->inputs[1].data;
#define ADD(scalar, sum)                                                                           \
    for (size_t i = 0; i < count; i++) {                                                           \
        scalar a = ((const scalar *)as)[first + i], b = ((const scalar *)bs)[first + i];           \
        ((scalar *)sums)[i] = (sum);                                                               \
    }
    if (type == GPURUN_F64)
        ADD(double, a + b)
    else if (type == GPURUN_F32)
        ADD(float, a + b)
    else if (type == GPURUN_F16)
        ADD(uint16_t, f16_from_double((double)f16_to_float(a) + f16_to_float(b)))
    else if (type == GPURUN_BF16)
        ADD(uint16_t, bf16_from_double((double)bf16_to_float(a) + bf16_to_float(b)))
    else if (gpurun_type_size(type) == 8)
        ADD(uint64_t, a + b)
    else if (gpurun_type_size(type) == 4)
        ADD(uint32_t, a + b)
    else if (gpurun_type_size(type) == 2)
        ADD(uint16_t, a + b)
    else
        ADD(uint8_t, type == GPURUN_BOOL ? a | b : a + b)
#undef ADD
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    gpurun_type type = work->outputs[output].type;
    size_t size = gpurun_type_size(type);
    for (size_t done = 0; done < count && !work->mismatch[0]; done += WIDE_BLOCK) {
        _Alignas(8) char expected[WIDE_BLOCK * 8];
        size_t length = block_length(done, count);
        const char *got = (const char *)elements + done * size;
        add_range(work, first + done, length, expected);
        job_compare(work, type, first + done, length, got, expected, ZEROS_DIFFER);
    }
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    add_range(work, 0, work->count, outputs[0]);
    return true;
}

static const workload add_workload = {
    .files = 2,
    .default_type = GPURUN_F32,
    .gpu_count = 1 << 28,
    .cpu_count = 1 << 25,
    .plan = plan,
    .run = run,
    .check = check,
    .run_on_cpu = run_on_cpu,
};

const command add_command = {
    .name = "add",
    .operands = "[A B]",
    .summary = "Add two arrays of one shape and type",
    .examples = "gpurun add a.npy b.npy --output=sum.npy\n"
                "gpurun add --size=16M --type=f16 --device=all --format=table\n",
    .options = {selection_options, workload_options},
    .max_files = 2,
    .run = workload_command,
    .workload = &add_workload,
};
