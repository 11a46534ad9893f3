#include "workloads/distribution.h"
#include "workloads/driver.h"
#include "workloads/input.h"
#include "workloads/sort_baseline.h"
#include "workloads/sort_check.h"

#include <string.h>

static const option options[] = {
    {"method", "radix|merge", "how to sort (default radix, or merge with --less)"},
    {"descending", NULL, "largest first; NaN still comes last"},
    {"indices", NULL, "give the keys' positions in sorted order, as a stable argsort does"},
    {"values", "FILE", "values of 4 or 8 bytes that move with their keys"},
    {"values-type", "TYPE", "of raw or text values; with generated keys, generate values too"},
    {"values-output", "FILE", "save the values in their new order"},
    {"less", "EXPRESSION", "OpenCL C that is true if key a goes before key b"},
    {"distribution", DISTRIBUTION_NAMES, "of generated keys (default uniform)"},
    {0},
};

typedef struct {
    sort_check check;
    cl_mem sorted_keys; // where the indices are the only output
} sort_state;

// `key_type` and `value_type` are those of the input; the second is 0 for keys alone.
static bool read_request(const arguments *given, gpurun_type key_type, gpurun_type value_type,
                         gpurun_sort_args *sort)
{
    *sort = (gpurun_sort_args){
        .type = key_type,
        .descending = option_text(given, "descending"),
        .indices = option_text(given, "indices"),
        .less = option_text(given, "less"),
    };
    sort->value_size = sort->indices ? sizeof(int64_t) : gpurun_type_size(value_type);
    int method = sort->less ? GPURUN_SORT_MERGE : GPURUN_SORT_RADIX;
    if (!option_choice(given, "method", &method))
        return false;
    sort->method = method;
    if (sort->less && method != GPURUN_SORT_MERGE)
        return fail_input("--less needs --method=merge");
    if (sort->less && option_text(given, "cpu"))
        return fail_input("--cpu cannot run --less, which is OpenCL C");
    if (sort->indices && value_type)
        return fail_input("give values or ask for --indices, not both");
    if (value_type && sort->value_size < 4)
        return fail_input("values have 4 or 8 bytes each, which %s has not",
                          gpurun_type_name(value_type));
    return value_type || !option_text(given, "values-output") ||
           fail_input("--values-output needs --values");
}

static bool load_values(const arguments *given, host_array inputs[JOB_ARRAYS])
{
    const char *path = option_text(given, "values");
    gpurun_type type = 0;
    if (!option_type(given, "values-type", &type))
        return false;
    if (path)
        return array_load(path, type, &inputs[1]) &&
               (inputs[1].count == inputs[0].count ||
                fail_input("there are %zu keys, but %s holds %zu values", inputs[0].count, path,
                           inputs[1].count));
    if (!type)
        return true;
    if (given->file_count)
        return fail_input("with a file of keys, --values-type needs --values");
    if (!array_allocate(type, &inputs[0].shape, &inputs[1]))
        return false;
    fill_uniform(&inputs[1], 1);
    return true;
}

static void name_job(job *work, const gpurun_sort_args *sort)
{
    job_param(work, "method", sort->method == GPURUN_SORT_MERGE ? "merge" : "radix");
    job_flag(work, "descending", sort->descending);
    job_flag(work, "indices", sort->indices);
    job_param(work, "type", gpurun_type_name(sort->type));
    if (work->input_count > 1) {
        char values[16];
        snprintf(values, sizeof values, "values-%s", gpurun_type_name(work->inputs[1].type));
        job_param(work, "values", values);
    }
    const char *kind = option_text(work->given, "distribution");
    if (kind && strcmp(kind, "uniform") != 0)
        job_param(work, "distribution", kind);
    if (sort->less)
        job_param(work, "less", sort->less);
}

static bool check_size(const job *work, const sort_check *check)
{
    size_t unchecked = gpurun_sort_capacity(work->context, &check->sort);
    size_t checked =
        option_text(work->given, "no-check") ? SIZE_MAX : sort_check_capacity(work, check);
    size_t capacity = checked < unchecked ? checked : unchecked;
    return work->count <= capacity ||
           fail_input("a sort of %zu keys does not fit the memory of %s; at most %zu do%s",
                      work->count, gpurun_context_about(work->context)->device->name, capacity,
                      checked < unchecked ? ", or more with --no-check" : "");
}

// Generating takes seconds, so a large --size is put to the first device before that. The driver
// has opened none yet, since one input serves them all.
static bool check_size_early(const arguments *given, const selection *devices,
                             const input_recipe *keys)
{
    enum { QUICKLY_GENERATED = 1 << 28 };
    job trial = {.given = given, .count = shape_count(&keys->shape)};
    if (trial.count <= QUICKLY_GENERATED)
        return true;
    gpurun_type value_type = 0;
    sort_check check = {0};
    bool fits = option_type(given, "values-type", &value_type) &&
                read_request(given, keys->type, value_type, &check.sort) &&
                workload_open_context(given, devices->devices[0]->index, &trial.context) &&
                check_size(&trial, &check);
    gpurun_context_close(trial.context);
    return fits;
}

static bool generate_keys(const arguments *given, const selection *devices, host_array *keys)
{
    int kind = UNIFORM;
    input_recipe recipe;
    if (!option_choice(given, "distribution", &kind) || !recipe_read(given, devices, &recipe) ||
        !check_size_early(given, devices, &recipe) ||
        !array_allocate(recipe.type, &recipe.shape, keys))
        return false;
    // Uniform keys are those that any other workload makes from this seed.
    fill_distribution(keys, kind,
                      kind == UNIFORM ? input_seed(recipe.seed, 0) : random_at(recipe.seed, 0));
    return true;
}

static bool load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    if (given->file_count && option_text(given, "distribution"))
        return fail_input("--distribution is for generated keys, not for a file");
    bool has_keys = given->file_count ? inputs_load(given, devices, inputs)
                                      : generate_keys(given, devices, &inputs[0]);
    return has_keys && load_values(given, inputs);
}

static bool plan(job *work)
{
    sort_state *state = work->state;
    gpurun_sort_args *sort = &state->check.sort;
    if (!read_request(work->given, work->inputs[0].type, work->inputs[1].type, sort) ||
        !check_size(work, &state->check))
        return false;
    if (option_text(work->given, "values") && option_text(work->given, "output") &&
        !option_text(work->given, "values-output"))
        fputs("gpurun: --output saves only the keys; --values-output saves the values\n", stderr);
    name_job(work, sort);
    array_shape flat = {1, {work->count}};
    job_add_output(work, sort->indices ? GPURUN_I64 : sort->type, &flat, "output");
    if (work->input_count > 1)
        job_add_output(work, work->inputs[1].type, &flat, "values-output");
    work->whole = true;
    work->check_method = sort->value_size || sort->method == GPURUN_SORT_MERGE
                             ? "order, the same elements and stability, on the CPU"
                             : "order and the same elements, on the CPU";
    return job_requires_out_type(work, work->outputs[0].type);
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    sort_state *state = work->state;
    gpurun_sort_args sort = state->check.sort;
    if (sort.indices && !state->sorted_keys) {
        size_t size = work->count * gpurun_type_size(sort.type);
        gpurun_status status = gpurun_buffer_create(work->context, size, &state->sorted_keys);
        if (status != GPURUN_OK)
            return status;
    }
    sort.count = chunk->count;
    sort.keys = chunk->inputs[0];
    sort.keys_offset = chunk->input_offsets[0];
    sort.values = chunk->inputs[1];
    sort.values_offset = chunk->input_offsets[1];
    sort.sorted_keys = sort.indices ? state->sorted_keys : chunk->outputs[0];
    sort.sorted_values = chunk->outputs[sort.indices ? 0 : 1];
    sort.span = span;
    return gpurun_sort(work->context, &sort);
}

static bool prepare_check(job *work)
{
    return sort_check_prepare(work, &((sort_state *)work->state)->check);
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    sort_check_piece(work, &((sort_state *)work->state)->check, output, elements, first, count);
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    const gpurun_sort_args *sort = &((sort_state *)work->state)->check.sort;
    const host_array *keys = &work->inputs[0];
    if (!sort->indices)
        return sort_on_cpu(keys, outputs[1] ? &work->inputs[1] : NULL, sort->descending, outputs[0],
                           outputs[1]);
    host_array sorted;
    bool done = array_allocate(keys->type, &keys->shape, &sorted) &&
                sort_on_cpu(keys, NULL, sort->descending, sorted.mapping, outputs[0]);
    array_free(&sorted);
    return done;
}

static void release(job *work)
{
    sort_state *state = work->state;
    sort_check_release(&state->check);
    release_buffers(&state->sorted_keys, 1);
}

static const workload sort_workload = {
    .files = 1,
    .default_type = GPURUN_U32,
    .gpu_count = 1 << 28,
    .cpu_count = 1 << 24,
    .unit = "Gkeys/s",
    .state_size = sizeof(sort_state),
    .load = load,
    .plan = plan,
    .run = run,
    .prepare_check = prepare_check,
    .check = check,
    .run_on_cpu = run_on_cpu,
    .release = release,
};

const command sort_command = {
    .name = "sort",
    .operands = "[KEYS]",
    .summary = "Sort keys, alone or with values, or find the order that sorts them",
    .examples = "gpurun sort keys.npy --output=sorted.npy\n"
                "gpurun sort scores.csv --descending --indices --output=ranking.txt\n"
                "gpurun sort keys.npy --values=ids.npy --values-output=sorted_ids.npy\n"
                "gpurun sort --type=f32 --size=1M --less='fabs(a - 0.5f) < fabs(b - 0.5f)'\n"
                "gpurun sort --distribution=zipf --size=16M --cpu\n",
    .options = {options, selection_options, workload_options},
    .max_files = 1,
    .run = workload_command,
    .workload = &sort_workload,
};
