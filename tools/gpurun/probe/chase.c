// Probes of latency: cl/probe/chase.cl.
#include "probe/catalogue.h"

#include <math.h>

enum { LONGEST_LAP = 1 << 19 }; // more nodes take too long to visit

typedef struct {
    cl_mem words;
    cl_kernel link, chase;
} course;

static course course_open(laboratory *lab, size_t size)
{
    if (lab->device->cuts_long_loops)
        lab_stop(lab, LAB_SKIPPED, "the device cuts long loops short");
    cl_program program = lab_build(lab, "chase", lab_wide_group(lab), NULL);
    return (course){lab_buffer(lab, size), lab_kernel(lab, program, "link_nodes"),
                    lab_kernel(lab, program, "chase")};
}

static uint32_t place_reached(const trial *run, uint32_t item)
{
    (void)item;
    uint32_t nodes = run->facts[0], spacing = run->facts[1], detour = run->facts[2];
    uint32_t steps_in_node = detour ? 2 : 1, period = 1, node = 0;
    while (period < nodes)
        period *= 2;
    for (uint64_t left = run->rounds_so_far / steps_in_node % nodes; left > 0;) {
        node = (node * 1664525 + 1013904223) & (period - 1);
        left -= node < nodes;
    }
    return node * spacing + run->rounds_so_far % steps_in_node * detour;
}

// The nanoseconds of one load. Spacing and detour are in bytes.
static double step_ns(laboratory *lab, const course *track, size_t nodes, unsigned spacing,
                      unsigned detour)
{
    size_t group = lab_wide_group(lab);
    trial linking = {.kernel = track->link,
                     .data = track->words,
                     .values = {nodes, spacing / 4, detour / 4},
                     .items = (nodes + group - 1) / group * group,
                     .rounds = 1};
    trial_run_once(lab, &linking);
    trial run = {.kernel = track->chase,
                 .data = track->words,
                 .group = 1,
                 .items = 1,
                 .least_ms = 5, // many laps, because a launch starts with its first cache cold
                 .predict = place_reached,
                 .facts = {nodes, spacing / 4, detour / 4}};
    if (nodes <= LONGEST_LAP) { // leaves the caches as chasing does, and not as linking did
        run.rounds = nodes;
        trial_run_once(lab, &run);
        run.rounds = 0;
    }
    return trial_round_ns(lab, &run);
}

static void measure_latency(laboratory *lab)
{
    size_t largest = (size_t)fmin((double)lab_large_size(lab), 512.0 * MIB);
    unsigned line = (unsigned)fmin(fmax((double)lab->device->cache_line_bytes, 64), 256);
    course track = course_open(lab, largest);
    for (size_t size = 4 * KIB; size <= largest; size *= 2) {
        lab_plot(lab, "load", (double)size, step_ns(lab, &track, size / line, line, 0));
        if (size < largest)
            lab_plot(lab, "load", 1.5 * (double)size,
                     step_ns(lab, &track, size / line * 3 / 2, line, 0));
    }
}

static void conclude_latency(laboratory *lab)
{
    curve_point levels[MAX_POINTS];
    int count = curve_plateaus(lab_curve(lab, "load"), levels);
    lab_say(lab, "A load takes");
    for (int i = 0; i < count; i++)
        lab_say(lab, "%s %s ns up to %s", i ? "," : "", figure_text(levels[i].y).text,
                size_text(levels[i].x).text);
}

const probe latency_probe = {
    .name = "latency",
    .title = "Latency by working set",
    .x = {"working set", "bytes", "log"},
    .y = {"latency", "ns"},
    .measure = measure_latency,
    .conclude = conclude_latency,
};

// The first load of each pair misses the first cache, and the second hits if it came with the
// first. The nodes stay within the next cache, where a CPU fetches no neighbouring lines on its
// own.
static void measure_line_size(laboratory *lab)
{
    enum { SPACING = KIB, DETOURS = 7, PASSES = 3 };
    size_t nodes = lab_is_cpu(lab) ? 128 : 4096;
    course track = course_open(lab, nodes * SPACING);
    // The step is small on a CPU. Passes keep a busy moment from looking like it.
    double ns[DETOURS];
    for (int i = 0; i < PASSES * DETOURS; i++) {
        double step = step_ns(lab, &track, nodes, SPACING, 8 << i % DETOURS);
        ns[i % DETOURS] = i < DETOURS ? step : fmin(ns[i % DETOURS], step);
    }
    for (int i = 0; i < DETOURS; i++)
        lab_plot(lab, "two loads", 8 << i, 2 * ns[i]);
}

static void conclude_line_size(laboratory *lab)
{
    const curve *pairs = lab_curve(lab, "two loads");
    double near = curve_first(pairs).y, far = curve_last(pairs).y;
    if (far < 1.2 * near)
        lab_say(lab, "No line size shows: two loads take %s ns when near, and %s ns when %s apart",
                figure_text(near).text, figure_text(far).text, size_text(curve_last(pairs).x).text);
    else
        lab_say(lab, "A miss fetches %s: two loads take %s ns within that, and %s ns beyond",
                size_text(curve_first_reaching(pairs, (near + far) / 2).x).text,
                figure_text(near).text, figure_text(far).text);
}

const probe line_size_probe = {
    .name = "line-size",
    .title = "What one cache miss fetches",
    .x = {"distance between two loads", "bytes", "log"},
    .y = {"latency of both", "ns"},
    .measure = measure_line_size,
    .conclude = conclude_line_size,
};
