// Probes of what it costs to work together: cl/probe/synchronize.cl.
#include "probe/catalogue.h"

#include <math.h>

// Global counters have 128 bytes each, so that no two share a line.
enum { LARGEST_GROUP = 1024, SPACING = 32, MOST_COUNTERS = 4096, GAVE_UP = 0x7fffffff };

static cl_program build_program(laboratory *lab)
{
    return lab_build(lab, "synchronize", lab_wide_group(lab),
                     "LARGEST_GROUP=%d SPACING=%d GAVE_UP=%d", LARGEST_GROUP, SPACING, GAVE_UP);
}

static uint32_t value_relayed(const trial *run, uint32_t item)
{
    uint32_t source = (item + run->rounds) % run->group;
    return source * source + run->rounds;
}

// One group has the device to itself, so that no other fills its waits.
static void measure_barrier(laboratory *lab)
{
    cl_kernel kernel = lab_kernel(lab, build_program(lab), "relay");
    size_t largest = (size_t)fmin(LARGEST_GROUP, (double)lab->device->max_group_size);
    // A CPU's driver compiles the kernel anew for each size.
    for (size_t group = 4; group <= largest; group *= lab->cpu_schedule ? 4 : 2) {
        trial run = {.kernel = kernel, .group = group, .items = group, .predict = value_relayed};
        lab_plot(lab, "store, barrier, load", (double)group, trial_round_ns(lab, &run));
    }
}

static void conclude_barrier(laboratory *lab)
{
    curve_point small = curve_first(&lab->curves[0]), large = curve_last(&lab->curves[0]);
    lab_say(lab,
            "Handing a value across a barrier takes %s ns among %.0f items, and %s ns among %.0f",
            figure_text(small.y).text, small.x, figure_text(large.y).text, large.x);
}

const probe barrier_probe = {
    .name = "barrier",
    .title = "The cost of a barrier",
    .x = {"work-items in the group", "", "log"},
    .y = {"time of a round", "ns"},
    .measure = measure_barrier,
    .conclude = conclude_barrier,
};

// An item adds 1 and 2 in turn.
static uint32_t added_by_one(const trial *run)
{
    return run->rounds + run->rounds / 2;
}

static uint32_t global_count(const trial *run, uint32_t word)
{
    uint32_t count = run->values[0], counter = word / SPACING;
    return word % SPACING ? 0 : (run->items + count - 1 - counter) / count * added_by_one(run);
}

static uint32_t local_count(const trial *run, uint32_t item)
{
    (void)item;
    return run->group / run->values[0] * added_by_one(run);
}

static void measure_atomics(laboratory *lab)
{
    cl_program program = build_program(lab);
    cl_kernel globally = lab_kernel(lab, program, "add_globally");
    cl_kernel locally = lab_kernel(lab, program, "add_locally");
    cl_mem counters = lab_buffer(lab, MOST_COUNTERS * SPACING * sizeof(cl_uint));
    for (cl_uint count = 1; count <= MOST_COUNTERS; count *= 4) {
        trial run = {.kernel = globally,
                     .data = counters,
                     .values = {count, 1},
                     .zeroed_bytes = count * SPACING * sizeof(cl_uint)};
        lab_plot(lab, "global", count, trial_rate(lab, &run));
        trial_check(lab, &run, counters, count * SPACING, global_count);
    }
    for (cl_uint count = 1; count <= lab_wide_group(lab); count *= 4) {
        trial run = {.kernel = locally, .values = {count, 1}, .predict = local_count};
        lab_plot(lab, "local, in each group", count, trial_rate(lab, &run));
    }
}

static void conclude_atomics(laboratory *lab)
{
    lab_say(lab, "Billions of additions a second");
    for (int i = 0; i < lab->curve_count; i++) {
        const curve *line = &lab->curves[i];
        lab_say(lab, "%s %s on one counter and %s on %.0f", i ? "; local," : ": global,",
                figure_text(curve_first(line).y).text, figure_text(curve_last(line).y).text,
                curve_last(line).x);
    }
}

const probe atomics_probe = {
    .name = "atomics",
    .title = "Atomic additions by contention",
    .x = {"counters that the items share", "", "log"},
    .y = {"additions", "G/s"},
    .measure = measure_atomics,
    .conclude = conclude_atomics,
};

static uint32_t rounds_played(const trial *run, uint32_t group)
{
    return group == 0 || group == run->values[0] ? run->rounds : 0;
}

// With one group for each compute unit, an idle GPU starts them all at once, each on its own unit.
// A CPU's are threads, which the system may put aside. So this is tried, and not taken on trust.
static void measure_unit_latency(laboratory *lab)
{
    enum { PARTNERS = 32 };
    unsigned units = lab->device->compute_units;
    if (units < 2)
        lab_stop(lab, LAB_SKIPPED, "the device has one compute unit");
    if (!lab_can(lab, "progress"))
        lab_stop(lab, LAB_SKIPPED, "on path %s, a work-group may not wait for another",
                 lab->info->path);
    cl_kernel kernel = lab_kernel(lab, build_program(lab), "rally");
    cl_mem box = lab_buffer(lab, sizeof(cl_ulong));
    for (cl_uint partner = 1; partner < units; partner += (units + PARTNERS - 1) / PARTNERS) {
        trial run = {.kernel = kernel,
                     .data = box,
                     .values = {partner, lab_is_cpu(lab) ? 1 << 27 : 1 << 18}, // 0.1 s of polls
                     .group = 1,
                     .items = units,
                     .rounds = lab_is_cpu(lab) ? 20000 : 2000,
                     .zeroed_bytes = sizeof(cl_ulong),
                     .predict = rounds_played,
                     .excuse = {GAVE_UP, "two work-groups did not run at the same time"}};
        lab_plot(lab, "one way", partner, trial_round_ns(lab, &run) / 2);
    }
}

static void conclude_unit_latency(laboratory *lab)
{
    const curve *line = &lab->curves[0];
    lab_say(lab, "A word reaches another compute unit in %s ns",
            figure_text(curve_lowest(line).y).text);
    if (line->count > 1)
        lab_say(lab, " at best, and %s ns at worst", figure_text(curve_highest(line).y).text);
}

const probe unit_latency_probe = {
    .name = "unit-latency",
    .title = "Latency between compute units",
    .x = {"the work-group that answers group 0", "", "linear"},
    .y = {"latency", "ns"},
    .measure = measure_unit_latency,
    .conclude = conclude_unit_latency,
};
