#include "formats/element.h"
#include "workloads/sum_accuracy.h"
#include "workloads/widen.h"
#include "workloads/workload.h"

#include <math.h>

static const option options[] = {
    {"op", "sum|min|max", "the operation (default sum)"}, // in gpurun_op's order
    {"exclusive", NULL, "leave each element out of its own result"},
    {0},
};

// The reference's running result: one of the two, by the input's type.
typedef struct {
    uint64_t integer;
    double real;
    long double sum, lost, magnitude; // of the floats before the current block
} running;

typedef struct {
    int op;
    bool exclusive;
    running so_far;
} scan_state;

static running identity(const job *work)
{
    int op = ((const scan_state *)work->state)->op;
    gpurun_type type = work->inputs[0].type;
    if (op == GPURUN_SUM)
        return (running){0};
    uint64_t highest = type == GPURUN_BOOL ? 1 : UINT64_MAX >> (64 - 8 * gpurun_type_size(type));
    highest >>= gpurun_type_is_signed(type);
    uint64_t lowest = gpurun_type_is_signed(type) ? ~highest : 0;
    return op == GPURUN_MIN ? (running){.integer = highest, .real = INFINITY}
                            : (running){.integer = lowest, .real = -INFINITY};
}

static bool plan(job *work)
{
    scan_state *state = work->state;
    gpurun_type type = work->inputs[0].type, asked = 0, out;
    if (!option_choice(work->given, "op", &state->op) ||
        !option_type(work->given, "out-type", &asked) ||
        !succeeded(gpurun_result_type(state->op, type, asked, &out)))
        return false;
    state->exclusive = option_text(work->given, "exclusive");
    state->so_far = identity(work);

    job_param(work, "op", gpurun_op_name(state->op));
    job_flag(work, "exclusive", state->exclusive);
    job_param(work, "type", gpurun_type_name(type));
    job_out_type(work, state->op, out);
    job_add_output(work, out, &(array_shape){1, {work->count}}, "output");
    work->check_method = operation_check_method(state->op, out);
    return true;
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    const scan_state *state = work->state;
    return gpurun_scan(work->context, &(gpurun_scan_args){
                                          .input = chunk->inputs[0],
                                          .input_offset = chunk->input_offsets[0],
                                          .output = chunk->outputs[0],
                                          .count = chunk->count,
                                          .type = work->inputs[0].type,
                                          .out_type = work->outputs[0].type,
                                          .op = state->op,
                                          .exclusive = state->exclusive,
                                          .carry = carry,
                                          .span = span,
                                      });
}

// These two put the result so far in values[0], and scan the block that follows it in place.
static void scan_integers(int op, gpurun_type type, running *so_far, uint64_t *values, size_t count)
{
    // With these bits flipped, the better of two is the greater as unsigned.
    uint64_t flip = (gpurun_type_is_signed(type) ? 1ULL << 63 : 0) ^ (op == GPURUN_MIN ? ~0ULL : 0);
    uint64_t result = values[0] = so_far->integer;
    for (size_t i = 1; op == GPURUN_SUM && i <= count; i++)
        values[i] = result += values[i];
    for (size_t i = 1; op != GPURUN_SUM && i <= count; i++)
        values[i] = result = (values[i] ^ flip) > (result ^ flip) ? values[i] : result;
    so_far->integer = result;
}

static void scan_floats(int op, running *so_far, double *values, size_t count)
{
    double result = values[0] = so_far->real;
    for (size_t i = 1; op == GPURUN_SUM && i <= count; i++)
        values[i] = result += values[i];
    for (size_t i = 1; op != GPURUN_SUM && i <= count; i++) {
        bool better = op == GPURUN_MIN ? values[i] < result : values[i] > result;
        values[i] = result = better || isnan(values[i]) ? values[i] : result;
    }
    so_far->real = result;
}

typedef union {
    uint64_t integers[WIDE_BLOCK + 1];
    double reals[WIDE_BLOCK + 1];
} wide_block;

// The next `count` results, in the output's type.
static void scan_block(const job *work, running *so_far, size_t first, size_t count, void *results)
{
    const scan_state *state = work->state;
    const host_array *input = &work->inputs[0];
    gpurun_type out = work->outputs[0].type;
    wide_block block;
    if (gpurun_type_is_float(input->type)) {
        widen_floats(input->type, input->data, first, count, block.reals + 1);
        scan_floats(state->op, so_far, block.reals, count);
        narrow_floats(out, block.reals + !state->exclusive, count, results);
    } else {
        widen_integers(input->type, input->data, first, count, block.integers + 1);
        scan_integers(state->op, input->type, so_far, block.integers, count);
        narrow_integers(out, block.integers + !state->exclusive, count, results);
    }
}

static void check_sums(job *work, size_t first, size_t count, const char *got)
{
    scan_state *state = work->state;
    gpurun_type out = work->outputs[0].type;
    double values[WIDE_BLOCK], sums[WIDE_BLOCK];
    widen_floats(work->inputs[0].type, work->inputs[0].data, first, count, values);
    widen_floats(out, got, 0, count, sums);
    // Summing each block apart keeps the reference's own error far below the bound.
    long double before = state->so_far.sum, in_block = 0, magnitude = state->so_far.magnitude;
    long double tolerance = sum_tolerance(out);
    for (size_t i = 0; i < count; i++) {
        long double exact = before + in_block, bound = magnitude;
        in_block += values[i];
        magnitude += fabs(values[i]);
        exact = state->exclusive ? exact : before + in_block;
        bound = state->exclusive ? bound : magnitude;
        if (fabsl(sums[i] - exact) < tolerance * bound ||
            sum_is_accurate(out, sums[i], exact, bound))
            continue;
        _Alignas(8) char expected[8];
        element_store_float(out, (double)exact, expected);
        job_mismatch_at(work, first + i, out, got + i * gpurun_type_size(out), expected);
    }
    // Kahan's sum, or the blocks' rounding errors would pass the bound for f64 in a long array.
    long double term = in_block - state->so_far.lost, sum = before + term;
    state->so_far.lost = isfinite(sum) ? (sum - before) - term : 0;
    state->so_far.sum = sum;
    state->so_far.magnitude = magnitude;
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    scan_state *state = work->state;
    gpurun_type out = work->outputs[output].type;
    for (size_t done = 0; done < count && !work->mismatch[0]; done += WIDE_BLOCK) {
        size_t length = block_length(done, count);
        const char *got = (const char *)elements + done * gpurun_type_size(out);
        if (state->op == GPURUN_SUM && gpurun_type_is_float(out)) {
            check_sums(work, first + done, length, got);
            continue;
        }
        wide_block expected;
        scan_block(work, &state->so_far, first + done, length, &expected);
        job_compare(work, out, first + done, length, got, &expected, ZEROS_ALIKE);
    }
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    running so_far = identity(work);
    size_t size = gpurun_type_size(work->outputs[0].type);
    for (size_t first = 0; first < work->count; first += WIDE_BLOCK)
        scan_block(work, &so_far, first, block_length(first, work->count),
                   (char *)outputs[0] + first * size);
    return true;
}

static const workload scan_workload = {
    .files = 1,
    .default_type = GPURUN_F32,
    .gpu_count = 1 << 28,
    .cpu_count = 1 << 24,
    .state_size = sizeof(scan_state),
    .plan = plan,
    .run = run,
    .check = check,
    .run_on_cpu = run_on_cpu,
};

const command scan_command = {
    .name = "scan",
    .operands = "[FILE]",
    .summary = "Compute an array's running sums, minima or maxima",
    .examples = "gpurun scan counts.npy --exclusive --output=offsets.npy\n"
                "gpurun scan prices.csv --op=max --format=table\n"
                "gpurun scan --type=u32 --out-type=u32 --size=256M\n",
    .options = {options, selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &scan_workload,
};
