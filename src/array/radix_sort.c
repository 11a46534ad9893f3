#include "array/sort.h"

static const tunable group_size = {"radix.group", .gpu = 512, .cpu = 1, .most = 1024};
static const tunable item_bytes = {"radix.bytes", .gpu = 128, .cpu = 1, .most = 512};
static const tunable resident = {"radix.resident", .gpu = 1024, .cpu = 1, .most = 2048};
static const tunable runs_per_unit = {"radix.runs", .gpu = 4, .cpu = 2, .most = 16};
static const tunable x_look = {"look", .gpu = 4, .cpu = 1, .most = 32};
static const tunable x_early = {"early", .gpu = 1, .cpu = 1, .most = 16};

typedef struct {
    unsigned group_size, items, radix_bits, copies;
    bool chained;
} shape;

typedef struct {
    const sort_task *task;
    library_program *program;
    shape form;
    unsigned passes, radix;
    size_t tiles, runs;
    cl_ulong run; // keys in each
    cl_mem starts, tickets;
} plan;

// tile_memory in radix_tile.cl without the keys and values, and what the lanes need.
static size_t tile_overhead(const gpurun_context *context, const shape *form)
{
    size_t warps = form->group_size / context->target.lanes, radix = (size_t)1 << form->radix_bits;
    size_t voters =
        gpurun_can(context, CAN_ORDER_ATOMICS) ? 0 : divide_up(context->target.lanes, 32);
    return 4 * warps * radix * (1 + voters) + 12 * radix + 8 * form->group_size + 64;
}

static gpurun_status choose_shape(gpurun_context *context, const sort_task *task, shape *form)
{
    unsigned bytes;
    *form = (shape){.group_size = 1, .items = 4096, .radix_bits = 8, .copies = 4};
    if (context->target.cpu_schedule)
        return GPURUN_OK;
    TRY(gpurun_tuned_group(context, &group_size, &form->group_size));
    TRY(gpurun_tuned(context, &item_bytes, &bytes));

    // Counters may take half of local memory. Where they would take more, digits get narrower.
    uint64_t local = context->target.local_bytes;
    while (form->group_size > 256 && tile_overhead(context, form) > local / 2)
        form->group_size /= 2;
    if (form->group_size < 256 || tile_overhead(context, form) > local * 5 / 8)
        form->radix_bits = 4;
    if (form->group_size < 16 || tile_overhead(context, form) > local * 3 / 4)
        return FAIL(GPURUN_NO_DEVICE, "the work-groups of %s are too small for the radix sort",
                    context->info.device->name);
    size_t pair = task->key_size + task->value_size;
    form->items = smaller(bytes / (larger(task->key_size, 4) + task->value_size),
                          (local - tile_overhead(context, form)) / pair / form->group_size);
    form->items = larger(form->items, 1);

    size_t tiles = divide_up(task->count, (size_t)form->group_size * form->items);
    form->chained = gpurun_can(context, CAN_PROGRESS) && task->position == GPURUN_U32 &&
                    (tiles * 8 << form->radix_bits) <= gpurun_sort_table_budget(task);
    size_t tallied = form->chained ? larger(8 * task->key_size / form->radix_bits, 2) : 1;
    size_t tally_room = local - 8 * (uint64_t)form->group_size - 64;
    form->copies = power_of_two_below(smaller(tally_room / (4 * tallied << form->radix_bits), 32));
    return GPURUN_OK;
}

static gpurun_status build(gpurun_context *context, plan *made)
{
    const sort_task *task = made->task;
    unsigned resident_items, look, early;
    TRY(gpurun_tuned(context, &resident, &resident_items));
    unsigned ahead;
    TRY(gpurun_tuned(context, &(tunable){"ahead", 1, 1, 1000}, &ahead));
    TRY(gpurun_tuned(context, &x_look, &look));
    TRY(gpurun_tuned(context, &x_early, &early));
    unsigned pack =
        context->target.cpu_schedule ? 16 : gpurun_pack_width(context, larger(task->key_size, 4));
    bool aligned =
        smaller(task->keys.alignment, task->sorted_keys.alignment) >= pack * task->key_size &&
        task->sorted_values.alignment >= pack * task->value_size;
    return gpurun_library_program(
        context, &made->program, "array/radix_sort.cl",
        "%s;RADIX_BITS=%u;CHAINED=%d;GROUP_SIZE=%u;ITEMS=%u;COPIES=%u;PACK=%u;ALIGNED=%d;"
        "BYPASS_CACHE=%d;RESIDENT_ITEMS=%u;LOOK=%u;EARLY=%u;AHEAD=%u",
        task->defines, made->form.radix_bits, made->form.chained, made->form.group_size,
        made->form.items, made->form.copies, pack, aligned,
        aligned && gpurun_bypasses_cache(context, &task->sorted_keys), resident_items, look,
        early - 1, ahead);
}

static gpurun_status make_plan(gpurun_context *context, const sort_task *task, plan *made)
{
    *made = (plan){.task = task};
    unsigned per_unit;
    TRY(choose_shape(context, task, &made->form));
    TRY(gpurun_tuned(context, &runs_per_unit, &per_unit));
    made->radix = 1U << made->form.radix_bits;
    made->passes = larger(8 * task->key_size / made->form.radix_bits, 2);

    size_t tile = (size_t)made->form.group_size * made->form.items;
    size_t most_runs =
        (size_t)context->info.device->compute_units * (made->form.chained ? 1 : per_unit);
    made->tiles = divide_up(task->count, tile);
    // A run's counts have 32 bits.
    made->run = smaller(divide_up(made->tiles, smaller(most_runs, 1024)), INT32_MAX / tile) * tile;
    made->runs = divide_up(task->count, made->run);

    size_t table = (size_t)made->radix * (made->form.chained ? made->passes : made->runs);
    TRY(gpurun_scratch(context, SCRATCH_SMALL, (table + 1) * gpurun_type_size(task->position),
                       &made->starts));
    TRY(gpurun_scratch(context, SCRATCH_COUNTERS, sizeof(cl_uint), &made->tickets));
    return build(context, made);
}

static gpurun_status survey(gpurun_context *context, const plan *made)
{
    const sort_task *task = made->task;
    size_t cleared = 1 + (made->form.chained ? made->passes * made->radix : 0);
    TRY(gpurun_fill_within(context, made->starts, 0, cleared * sizeof(cl_uint), 0,
                           task->args->span));
    return gpurun_library_launch(context, made->program,
                                 &(library_launch){
                                     .kernel = "survey",
                                     .groups = made->runs,
                                     .group_size = made->form.group_size,
                                     ARGS(OPERAND_ARGS(task->keys), GPURUN_ARG(task->count),
                                          GPURUN_ARG(made->run), GPURUN_ARG(made->starts)),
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
            .group_size = made->form.group_size,
            ARGS(SORT_ARGS(task), GPURUN_ARG(task->in_place), GPURUN_ARG(pass),
                 GPURUN_ARG(made->run), GPURUN_ARG(made->starts)),
        }));
    return gpurun_scan(context, &(gpurun_scan_args){
                                    .input = made->starts,
                                    .input_offset = 1,
                                    .output = made->starts,
                                    .output_offset = 1,
                                    .count = made->radix * made->runs,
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
    if (made->form.chained)
        TRY(gpurun_mailboxes(context, made->tiles * made->radix, &boxes, &tag));
    else
        TRY(find_starts(context, made, pass));
    return gpurun_library_launch(
        context, made->program,
        &(library_launch){
            .kernel = "scatter",
            .groups = made->form.chained ? made->tiles : made->runs,
            .group_size = made->form.group_size,
            ARGS(SORT_ARGS(task), GPURUN_ARG(task->in_place), GPURUN_ARG(pass),
                 GPURUN_ARG(made->run), GPURUN_ARG(made->starts), GPURUN_ARG(boxes),
                 GPURUN_ARG(tag), GPURUN_ARG(made->tickets)),
            .span = pass + 1 == made->passes ? task->args->span : NULL,
        });
}

gpurun_status gpurun_radix_sort(gpurun_context *context, const sort_task *task)
{
    plan made;
    TRY(make_plan(context, task, &made));
    TRY(survey(context, &made));
    for (cl_uint pass = 0; pass < made.passes; pass++)
        TRY(scatter(context, &made, pass));
    return GPURUN_OK;
}
