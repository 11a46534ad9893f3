// Probes of items that execute as one: cl/probe/branches.cl and shuffle.cl.
#include "probe/catalogue.h"

#include <string.h>

enum { STEPS = 16, LONGEST_RUN = 128 };

// In whole groups on a CPU too, whose compiler may turn neighbouring items into vector lanes.
static cl_kernel branching_kernel(laboratory *lab)
{
    return lab_kernel(lab, lab_build(lab, "branches", lab_wide_group(lab), "STEPS=%d", STEPS),
                      NULL);
}

static uint32_t value_after_branch(const trial *run, uint32_t item)
{
    uint32_t ways = run->values[0], length = run->values[1];
    return item + run->rounds * STEPS * (item / length % ways + 1);
}

// In billions of useful steps a second.
static double branching_rate(laboratory *lab, cl_kernel kernel, cl_uint ways, cl_uint length)
{
    trial run = {.kernel = kernel, .values = {ways, length, 1}, .predict = value_after_branch};
    return STEPS * trial_rate(lab, &run);
}

static const char *const partings[] = {"neighbours part", "runs of 128 stay together"};

static void measure_code_divergence(laboratory *lab)
{
    cl_kernel kernel = branching_kernel(lab);
    for (cl_uint ways = 1; ways <= 64; ways *= 2) {
        lab_plot(lab, partings[0], ways, branching_rate(lab, kernel, ways, 1));
        lab_plot(lab, partings[1], ways, branching_rate(lab, kernel, ways, LONGEST_RUN));
    }
}

static void conclude_code_divergence(laboratory *lab)
{
    const curve *apart = lab_curve(lab, partings[0]), *together = lab_curve(lab, partings[1]);
    lab_say(lab,
            "Neighbours in different branches take %s times as long with 2 branches, and "
            "%s times with %.0f",
            figure_text(curve_at(together, 2).y / curve_at(apart, 2).y).text,
            figure_text(curve_last(together).y / curve_last(apart).y).text, curve_last(apart).x);
}

const probe code_divergence_probe = {
    .name = "code-divergence",
    .title = "Code divergence: neighbours that take different branches",
    .x = {"branches", "", "log"},
    .y = {"useful multiply-adds", "G/s"},
    .measure = measure_code_divergence,
    .conclude = conclude_code_divergence,
};

// With as many branches as a group has runs, the rate doubles with the run until that fills a warp.
static void measure_lanes(laboratory *lab)
{
    cl_kernel kernel = branching_kernel(lab);
    for (cl_uint length = 1; length <= LONGEST_RUN; length *= 2)
        lab_plot(lab, "a branch for each run", length,
                 branching_rate(lab, kernel, LONGEST_RUN / length, length));
}

static void conclude_lanes(laboratory *lab)
{
    const curve *rates = &lab->curves[0];
    double best = curve_highest(rates).y;
    if (best < 3 * curve_first(rates).y)
        lab_say(lab,
                "Items branch on their own: each in its own branch keeps %.0f%% of the best rate",
                100 * curve_first(rates).y / best);
    else
        lab_say(lab, "%.0f items execute as one: shorter runs leave lanes idle",
                curve_first_reaching(rates, 0.7 * best).x);
}

const probe lanes_probe = {
    .name = "lanes",
    .title = "The real lane width",
    .x = {"neighbours that share a branch", "", "log"},
    .y = {"useful multiply-adds", "G/s"},
    .measure = measure_lanes,
    .conclude = conclude_lanes,
};

static uint32_t values_after_ring(const trial *run, uint32_t item)
{
    uint32_t lanes = run->facts[0], source = item - item % lanes + (item + run->rounds) % lanes;
    return (1 + 2 + 3 + 4) * source + 4 * run->rounds;
}

static const char *const exchanges[] = {"shuffle", "local, warp sync", "local, barrier"};

static void measure_shuffle(laboratory *lab)
{
    static const char *const kernels[] = {"by_shuffle", "by_local_in_warp", "by_local_in_group"};
    if (lab->info->lanes == 1)
        lab_stop(lab, LAB_SKIPPED, "warps have one lane here; --lanes=N makes wider ones");
    cl_program program = lab_build(lab, "shuffle", lab_wide_group(lab), NULL);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        trial run = {.kernel = lab_kernel(lab, program, kernels[i]),
                     .predict = values_after_ring,
                     .facts = {lab->info->lanes}};
        lab_plot_category(lab, "exchange", exchanges[i], 4 * trial_rate(lab, &run));
    }
}

static void conclude_shuffle(laboratory *lab)
{
    const curve *rates = &lab->curves[0];
    double shuffle = curve_named(rates, exchanges[0]).y;
    lab_say(lab,
            "Shuffles%s move %s billion words a second: %s times local memory's rate within "
            "a warp, and %s times its rate with barriers",
            strcmp(lab->info->path, "portable") == 0 ? ", emulated on this path," : "",
            figure_text(shuffle).text,
            figure_text(shuffle / curve_named(rates, exchanges[1]).y).text,
            figure_text(shuffle / curve_named(rates, exchanges[2]).y).text);
}

const probe shuffle_probe = {
    .name = "shuffle",
    .title = "Shuffles against local memory",
    .x = {"way of exchange", "", "category"},
    .y = {"words exchanged", "G/s"},
    .measure = measure_shuffle,
    .conclude = conclude_shuffle,
};
