#include "array/sort.h"

// A larger tile writes longer stretches of each digit, which memory takes faster. With values, a
// compute unit has room for only one.
static const tunable keys_group = {"radix.group", .gpu = 256, .cpu = 1, .most = 1024};
static const tunable pairs_group = {"radix.group", .gpu = 512, .cpu = 1, .most = 1024};
static const tunable keys_bytes = {"radix.bytes", .gpu = 320, .cpu = 131072, .most = 1 << 20};
static const tunable pairs_bytes = {"radix.bytes", .gpu = 352, .cpu = 131072, .most = 1 << 20};
static const tunable resident = {"radix.resident", .gpu = 512, .cpu = 1, .most = 2048};
static const tunable runs_per_unit = {"radix.runs", .gpu = 4, .cpu = 1, .most = 16};

typedef struct {
    const sort_task *task;
    library_program *program;
    unsigned group_size, items, resident_items;
    unsigned radix_bits, passes;
    bool chained;
    size_t tiles, runs;
    cl_ulong run; // keys in each
    cl_mem table, counters;
} plan;

// Local memory that a group needs whatever it does: for its lanes, and for its scans.
static size_t fixed_bytes(const plan *made)
{
    return 8 * (size_t)made->group_size + 64;
}

// The rest of tile_memory in radix_tile.cl, without the keys and values.
static size_t counter_bytes(const gpurun_context *context, const plan *made)
{
    size_t lanes = context->target.lanes, warps = made->group_size / lanes;
    size_t voters = gpurun_can(context, CAN_ORDER_ATOMICS) ? 0 : divide_up(lanes, 32);
    return fixed_bytes(made) + ((4 * warps * (1 + voters) + 8) << made->radix_bits);
}

// Where the counters would take most of local memory, groups get smaller and then digits narrower.
static gpurun_status fit_counters(const gpurun_context *context, plan *made)
{
    uint64_t local = context->target.local_bytes;
    while (made->group_size > 256 && counter_bytes(context, made) > local / 4)
        made->group_size /= 2;
    if (made->group_size < 256 || counter_bytes(context, made) > local * 5 / 8)
        made->radix_bits = 4;
    if (made->group_size < 16 || counter_bytes(context, made) > local * 3 / 4)
        return FAIL(GPURUN_NO_DEVICE, "the work-groups of %s are too small for the radix sort",
                    context->info.device->name);
    return GPURUN_OK;
}

static gpurun_status choose_tile(gpurun_context *context, plan *made)
{
    const sort_task *task = made->task;
    size_t entry = task->key_size + task->value_size;
    unsigned bytes;
    made->radix_bits = 8;
    TRY(gpurun_tuned_group(context, entry > 4 ? &pairs_group : &keys_group, &made->group_size));
    TRY(gpurun_tuned(context, entry > 4 ? &pairs_bytes : &keys_bytes, &bytes));
    TRY(gpurun_tuned(context, &resident, &made->resident_items));
    if (context->target.cpu_schedule) {
        // A multiple of 16, because a run that starts inside a pack crashes the aligned loads.
        made->items = larger(smaller(bytes, context->target.local_bytes - 64) / entry / 16, 1) * 16;
        return GPURUN_OK;
    }
    TRY(fit_counters(context, made));

    // Few keys go in small tiles, so that every compute unit gets one.
    size_t in_registers = larger(task->key_size, 4) + task->value_size;
    size_t items = smaller(bytes, 512) / in_registers;
    if (gpurun_type_is_float(task->args->type)) // their ranks take registers too
        items -= items / 5;
    size_t all_items = (size_t)made->resident_items * context->info.device->compute_units;
    if (task->count * 2 <= items * all_items)
        items = task->count * 8 <= items * all_items ? items / 8 : items / 3;
    size_t room = context->target.local_bytes - counter_bytes(context, made);
    made->items = larger(smaller(items, room / entry / made->group_size), 1);
    return GPURUN_OK;
}

static gpurun_status divide_work(gpurun_context *context, plan *made)
{
    const sort_task *task = made->task;
    size_t tile = (size_t)made->group_size * made->items;
    made->tiles = divide_up(task->count, tile);
    made->passes = larger(8 * task->key_size / made->radix_bits, 2);
    made->chained = gpurun_can(context, CAN_PROGRESS) && !context->target.cpu_schedule &&
                    task->position == GPURUN_U32 &&
                    (made->tiles * 8 << made->radix_bits) <= gpurun_sort_table_budget(task);

    unsigned per_unit;
    TRY(gpurun_tuned(context, &runs_per_unit, &per_unit));
    size_t runs = (size_t)context->info.device->compute_units * (made->chained ? 1 : per_unit);
    if (context->info.device->cuts_long_loops)
        runs = made->tiles;
    size_t most_tiles = context->target.cpu_schedule ? 1 : INT32_MAX / tile; // for 32-bit counts
    size_t tiles_each = larger(smaller(divide_up(made->tiles, smaller(runs, 1024)), most_tiles), 1);
    made->run = tiles_each * tile;
    made->runs = divide_up(made->tiles, tiles_each);
    return GPURUN_OK;
}

static gpurun_status build(gpurun_context *context, plan *made)
{
    const sort_task *task = made->task;
    size_t tally_bytes = (size_t)4 * (made->chained ? made->passes : 1) << made->radix_bits;
    size_t copies = smaller((context->target.local_bytes - fixed_bytes(made)) / tally_bytes,
                            smaller(made->group_size == 1 ? 4 : made->items, 32));
    unsigned pack = gpurun_pack_width(context, larger(task->key_size, 4));
    size_t alignment = smaller(task->keys.alignment, task->sorted_keys.alignment);
    return gpurun_library_program(
        context, &made->program, "array/radix_sort.cl",
        "%s;RADIX_BITS=%u;CHAINED=%d;GROUP_SIZE=%u;ITEMS=%u;COPIES=%u;PACK=%u;ALIGNED=%d;"
        "RESIDENT_ITEMS=%u",
        task->defines, made->radix_bits, made->chained, made->group_size, made->items,
        (unsigned)power_of_two_below(larger(copies, 1)), pack, alignment >= pack * task->key_size,
        made->resident_items);
}

static gpurun_status survey(gpurun_context *context, plan *made)
{
    const sort_task *task = made->task;
    size_t entries = 1 + (made->chained ? 0 : made->runs << made->radix_bits);
    size_t counters = 2 + (made->passes << made->radix_bits);
    TRY(gpurun_scratch(context, SCRATCH_SMALL, entries * gpurun_type_size(task->position),
                       &made->table));
    TRY(gpurun_scratch(context, SCRATCH_COUNTERS, counters * sizeof(cl_uint), &made->counters));
    return gpurun_library_launch(context, made->program,
                                 &(library_launch){
                                     .kernel = "survey",
                                     .groups = made->runs,
                                     .group_size = made->group_size,
                                     ARGS(OPERAND_ARGS(task->keys), GPURUN_ARG(task->count),
                                          GPURUN_ARG(made->run), GPURUN_ARG(made->counters)),
                                     .span = task->args->span,
                                 });
}

static gpurun_status find_starts(gpurun_context *context, const plan *made, cl_uint pass)
{
    const sort_task *task = made->task;
    TRY(gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "count_runs",
            .groups = made->runs,
            .group_size = made->group_size,
            ARGS(SORT_ARGS(task), GPURUN_ARG(task->in_place), GPURUN_ARG(pass),
                 GPURUN_ARG(made->run), GPURUN_ARG(made->counters), GPURUN_ARG(made->table)),
        }));
    cl_ulong entries = made->runs << made->radix_bits;
    if (context->target.cpu_schedule)
        return gpurun_library_launch(
            context, made->program,
            &(library_launch){"scan_table", 1, 1,
                              ARGS(GPURUN_ARG(made->table), GPURUN_ARG(entries))});
    return gpurun_scan(context, &(gpurun_scan_args){
                                    .input = made->table,
                                    .input_offset = 1, // past `varying`
                                    .output = made->table,
                                    .output_offset = 1,
                                    .count = entries,
                                    .type = task->position,
                                    .out_type = task->position,
                                    .exclusive = true,
                                });
}

static gpurun_status scatter(gpurun_context *context, const plan *made, cl_uint pass)
{
    const sort_task *task = made->task;
    cl_mem boxes = NULL;
    cl_uint tag = 0;
    if (made->chained)
        TRY(gpurun_mailboxes(context, made->tiles << made->radix_bits, &boxes, &tag));
    else
        TRY(find_starts(context, made, pass));
    cl_ulong run = made->chained ? (cl_ulong)made->group_size * made->items : made->run;
    return gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "scatter",
            .groups = divide_up(task->count, run),
            .group_size = made->group_size,
            ARGS(SORT_ARGS(task), GPURUN_ARG(task->in_place), GPURUN_ARG(pass), GPURUN_ARG(run),
                 GPURUN_ARG(made->counters), GPURUN_ARG(made->table), GPURUN_ARG(boxes),
                 GPURUN_ARG(tag)),
            .span = pass + 1 == made->passes ? task->args->span : NULL,
        });
}

gpurun_status gpurun_radix_sort(gpurun_context *context, const sort_task *task)
{
    plan made = {.task = task};
    TRY(choose_tile(context, &made));
    TRY(divide_work(context, &made));
    TRY(build(context, &made));
    gpurun_status status = survey(context, &made);
    for (cl_uint pass = 0; status == GPURUN_OK && pass < made.passes; pass++)
        status = scatter(context, &made, pass);
    if (status != GPURUN_OK) // the passes that would have cleared the counters did not all run
        gpurun_context_trim(context);
    return status;
}
