#include "array/sort.h"
#include "runtime/file.h"

#include <stdlib.h>

static const tunable group_size = {"merge.group", .gpu = 512, .cpu = 1, .most = 1024};
static const tunable item_bytes = {"merge.bytes", .gpu = 132, .cpu = 131072, .most = 1 << 20};
static const tunable resident = {"merge.resident", .gpu = 1024, .cpu = 1, .most = 2048};

enum { WAYS = 4, SEARCH_GROUP = 64, MOST_ITEMS = 63 };

// The kernels for one size of tile.
typedef struct {
    library_program *program;
    unsigned group_size, items;
    unsigned spacing, samples; // see merge_sort.cl
    bool own_cuts;
} tiling;

typedef struct {
    const sort_task *task;
    tiling runs, slices; // for the first runs, and for the merges
    cl_mem cuts, failed;
} plan;

// Padding may make an entry larger than its parts.
static size_t entry_size(const sort_task *task)
{
    if (!task->value_size)
        return task->key_size;
    size_t size = round_up(task->key_size, task->value_size) + task->value_size;
    return round_up(size, task->key_size & -task->key_size);
}

// Returns how many entries a slice may have.
static unsigned fit_gpu_tile(const gpurun_context *context, size_t entry, unsigned bytes,
                             tiling *made)
{
    uint64_t local = context->target.local_bytes - 64;
    size_t group = made->group_size;
    while (group > 1 && (group + 2) * (entry + 4) > local)
        group /= 2;
    size_t fitting = smaller(((local - 4 * group) / entry - 1) / (group + 1), MOST_ITEMS);
    made->group_size = group;
    made->items = (larger(smaller(bytes / larger(entry, 4), fitting), 1) - 1) | 1;
    return (made->group_size - 1) * made->items;
}

// There are two arrays of it, in whole shares of 8.
static unsigned fit_cpu_tile(const gpurun_context *context, size_t entry, unsigned bytes,
                             tiling *made)
{
    size_t fitting = smaller(bytes, (context->target.local_bytes - 64) / 2) / entry;
    return made->items = larger(fitting / 8, 1) * 8;
}

static gpurun_status choose_shape(gpurun_context *context, const sort_task *task, unsigned bytes,
                                  tiling *made)
{
    TRY(gpurun_tuned_group(context, &group_size, &made->group_size));
    unsigned capacity = (context->target.cpu_schedule ? fit_cpu_tile : fit_gpu_tile)(
        context, entry_size(task), bytes, made);
    if (capacity <= WAYS)
        return FAIL(GPURUN_NO_DEVICE, "the work-groups of %s are too small for the merge sort",
                    context->info.device->name);
    made->spacing = larger(capacity / (made->own_cuts ? 16 : 64), 1);
    made->samples = capacity / made->spacing - WAYS;
    return GPURUN_OK;
}

// The user's text, under names that a compiler's message can point to. The caller frees it.
static char *comparison_source(const gpurun_sort_args *args)
{
    if (!args->less)
        return gpurun_format("%s", "");
    const char *type = args->record_size ? "record" : "VALUE(TYPE)";
    return gpurun_format("#include \"lib/types.cl\"\n"
                         "#line 1 \"declarations\"\n%s\n"
                         "INLINE bool less(%s a, %s b) { return (\n"
                         "#line 1 \"less\"\n%s\n) != 0; }\n",
                         args->declarations ? args->declarations : "", type, type, args->less);
}

// A device that flushes subnormal floats to zero would call them equal.
static bool compares_natively(const gpurun_device *device, gpurun_type type)
{
    return type == GPURUN_F64 ? device->fp64
                              : gpurun_type_is_float(type) && device->fp32_subnormals;
}

static gpurun_status build(gpurun_context *context, const sort_task *task, unsigned bytes,
                           tiling *made)
{
    const gpurun_sort_args *args = task->args;
    TRY(choose_shape(context, task, bytes, made));
    unsigned resident_items;
    TRY(gpurun_tuned(context, &resident, &resident_items));
    char *comparison = comparison_source(args);
    if (!comparison)
        return NO_HOST_MEMORY();
    gpurun_status status = gpurun_library_program_after(
        context, &made->program, comparison, "array/merge_sort.cl",
        "%s;RECORDS=%d;USERS_ORDER=%d;NATIVE_ORDER=%d;GROUP_SIZE=%u;ITEMS=%u;SPACING=%u;SAMPLES=%u;"
        "OWN_CUTS=%d;RESIDENT_ITEMS=%u",
        task->defines, args->record_size != 0, args->less != NULL,
        compares_natively(context->info.device, args->type), made->group_size, made->items,
        made->spacing, made->samples, made->own_cuts, resident_items);
    free(comparison);
    return status;
}

typedef struct {
    cl_uint tag, to_output, slices_each;
    cl_ulong run_length;
    size_t samples, slices;
} pass;

static pass plan_pass(const plan *made, cl_ulong run_length)
{
    size_t count = made->task->count, samples_each = divide_up(run_length, made->slices.spacing);
    size_t runs = divide_up(count, run_length), whole_merges = (runs - 1) / WAYS;
    size_t last_samples = divide_up(count - (runs - 1) * run_length, made->slices.spacing);
    pass next = {
        .run_length = run_length,
        .slices_each = divide_up(WAYS * samples_each, made->slices.samples),
        .samples = (runs - 1) * samples_each + last_samples,
    };
    next.slices =
        whole_merges * next.slices_each +
        divide_up(next.samples - whole_merges * WAYS * samples_each, made->slices.samples);
    return next;
}

static gpurun_status launch_in_pass(gpurun_context *context, const plan *made, const pass *current,
                                    library_launch launch)
{
    return gpurun_library_launch(
        context, made->slices.program,
        &(library_launch){
            .kernel = launch.kernel,
            .groups = launch.groups,
            .group_size = launch.group_size,
            ARGS(SORT_ARGS(made->task), GPURUN_ARG(current->to_output),
                 GPURUN_ARG(current->run_length), GPURUN_ARG(current->slices_each),
                 GPURUN_ARG(made->cuts), GPURUN_ARG(current->tag), GPURUN_ARG(made->failed)),
            .span = launch.span,
        });
}

static gpurun_status merge_pass(gpurun_context *context, const plan *made, const pass *current)
{
    unsigned group = smaller(SEARCH_GROUP, context->info.device->max_group_size);
    if (!made->slices.own_cuts)
        TRY(launch_in_pass(context, made, current,
                           (library_launch){"find_cuts", divide_up(current->samples, group),
                                            .group_size = group}));
    if (made->task->args->less)
        TRY(launch_in_pass(context, made, current,
                           (library_launch){"check_cuts", divide_up(current->slices, group),
                                            .group_size = group}));
    return launch_in_pass(context, made, current,
                          (library_launch){"merge_slices", current->slices, made->slices.group_size,
                                           .span = made->task->args->span});
}

// Long first runs save passes. But where the keys are too few to fill a GPU, what counts is how
// soon one tile is done: the slices are shorter, and for the fewest keys the first runs too.
static gpurun_status choose_tilings(gpurun_context *context, plan *made)
{
    const sort_task *task = made->task;
    unsigned bytes;
    TRY(gpurun_tuned(context, &item_bytes, &bytes));
    TRY(choose_shape(context, task, bytes, &made->runs));
    size_t tile = larger((size_t)made->runs.group_size * made->runs.items, 1);
    size_t tiles = context->target.cpu_schedule ? SIZE_MAX : divide_up(task->count, tile);
    bool fewest = tiles <= WAYS, few = fewest || tiles < context->info.device->compute_units;
    made->runs.own_cuts = made->slices.own_cuts = fewest && !task->args->less;
    unsigned short_bytes = bytes / 4 + 4;
    TRY(build(context, task, fewest ? short_bytes : bytes, &made->runs));
    return build(context, task, few ? short_bytes : bytes, &made->slices);
}

gpurun_status gpurun_merge_sort(gpurun_context *context, const sort_task *task)
{
    plan made = {.task = task};
    TRY(choose_tilings(context, &made));
    cl_ulong tile = (cl_ulong)made.runs.group_size * made.runs.items;
    unsigned passes = 0;
    size_t most_slices = 0;
    for (cl_ulong length = tile; length < task->count; length *= WAYS, passes++)
        most_slices = larger(most_slices, plan_pass(&made, length).slices);
    TRY(gpurun_scratch(context, SCRATCH_SMALL, (2 * most_slices + 1) * WAYS * sizeof(cl_ulong),
                       &made.cuts));
    cl_uint to_output = passes % 2 == 0;
    TRY(gpurun_library_launch(context, made.runs.program,
                              &(library_launch){
                                  .kernel = "sort_tiles",
                                  .groups = divide_up(task->count, tile),
                                  .group_size = made.runs.group_size,
                                  ARGS(SORT_ARGS(task), GPURUN_ARG(to_output)),
                                  .span = task->args->span,
                              }));
    for (cl_ulong length = tile; length < task->count; length *= WAYS) {
        pass current = plan_pass(&made, length);
        current.to_output = to_output = !to_output;
        TRY(gpurun_mailboxes(context, 1, &made.failed, &current.tag));
        TRY(merge_pass(context, &made, &current));
    }
    return GPURUN_OK;
}
