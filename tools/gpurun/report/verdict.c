// Runs within one process agree far better than processes do, so only a whole process counts as a
// sample: a round of `bench`, or one report among several in a file. Noise only ever adds time, so
// the fastest sample stands for a side, and its distance from the middle one measures the noise.
#include "report/verdict.h"

#include "workloads/stopwatch.h"

#include <math.h>

enum { FEWEST_FOR_SPREAD = 3 };
// However scattered the samples, the fastest of them moves little. The cap keeps a doubled time
// beyond any default threshold.
#define MOST_MEASURED_NOISE 0.3
#define BUSY_HOST 0.15 // the share of the cores that other programs used
// Such programs also compete for memory and caches, which even processor time shows.
#define BUSY_NOISE 0.4
#define SHORT_MS 0.25 // a run whose launches weigh on its processor time

typedef struct {
    double ms[MAX_SAMPLES], processor_ms[MAX_SAMPLES];
    unsigned count;
    bool has_processor_times;
} samples;

static void add_sample(samples *all, double ms, const cJSON *busy_cores)
{
    if (all->count == MAX_SAMPLES)
        return;
    all->has_processor_times &= json_number(busy_cores) > 0;
    all->processor_ms[all->count] = ms * json_number(busy_cores);
    all->ms[all->count++] = ms;
}

static void add_result(samples *all, const cJSON *result)
{
    const cJSON *first = json_first_at(result, "time_ms.samples");
    const cJSON *busy_cores = json_first_at(result, "busy_cores");
    if (first && json_at(result, "rounds")) {
        for (const cJSON *round = first; round; round = round->next) {
            add_sample(all, round->valuedouble, busy_cores);
            busy_cores = busy_cores ? busy_cores->next : NULL;
        }
        return;
    }
    double least = first ? INFINITY : json_number_at(result, "time_ms.median");
    for (const cJSON *run = first; run; run = run->next)
        least = fmin(least, run->valuedouble);
    add_sample(all, least, busy_cores);
}

// Leaves none if the case is absent or failed.
static void gather(const entry *runs, samples *all)
{
    *all = (samples){.has_processor_times = true};
    for (size_t i = 0; runs && !result_failed(runs->item) && i < runs->runs; i++)
        add_result(all, runs[i].item);
}

static double fastest(const samples *all)
{
    double least = NAN;
    for (unsigned i = 0; i < all->count; i++)
        least = fmin(least, all->ms[i]);
    return least;
}

// With too few samples to measure it, assume what identical single runs have shown.
static double noise_of(const samples *all, const subject *device)
{
    if (all->count >= FEWEST_FOR_SPREAD)
        return fmin(median_of(all->ms, all->count) / fastest(all) - 1, MOST_MEASURED_NOISE);
    if (subject_is_cpu(device))
        return all->has_processor_times && fastest(all) >= SHORT_MS ? 0.35 : 0.6;
    return fastest(all) < 0.1 ? 0.35 : 0.1; // the former is mostly launches
}

static verdict weigh(double base_ms, double new_ms, double threshold, double noise)
{
    double longer = fmax(base_ms, new_ms), shorter = fmin(base_ms, new_ms);
    if (longer <= shorter * (1 + threshold))
        return SAME;
    if (longer <= shorter * (1 + threshold + noise) || shorter == 0)
        return INCONCLUSIVE;
    return new_ms > base_ms ? SLOWER : FASTER;
}

// On a busy host, no long run has all the cores to itself, so processor time decides. For a short
// run it only has to agree. What is slower by the clock alone has lost cores, or its parallelism.
static void allow_for_load(judgement *made, const samples *before, const samples *after,
                           double threshold)
{
    double base_ms = median_of(before->processor_ms, before->count);
    double new_ms = median_of(after->processor_ms, after->count);
    verdict by_clock = made->outcome;
    if (fmin(made->base_ms, made->new_ms) >= SHORT_MS) {
        *made = (judgement){weigh(base_ms, new_ms, threshold, BUSY_NOISE), base_ms, new_ms,
                            BUSY_NOISE, .by_processor_time = true};
        if (by_clock == SLOWER && made->outcome != SLOWER)
            made->outcome = INCONCLUSIVE;
    } else if (by_clock != SAME && weigh(base_ms, new_ms, threshold, 0) != by_clock) {
        made->outcome = INCONCLUSIVE;
    }
}

judgement judge(side base, side next, double threshold, bool same_device)
{
    samples before, after;
    gather(base.runs, &before);
    gather(next.runs, &after);
    judgement made = {.base_ms = fastest(&before), .new_ms = fastest(&after), .noise = NAN};
    if (!before.count || !after.count) {
        made.outcome = !next.runs ? MISSING : !after.count ? FAILED : ADDED;
        return made;
    }
    made.noise = fmax(noise_of(&before, base.device), noise_of(&after, next.device));
    made.outcome = weigh(made.base_ms, made.new_ms, threshold, made.noise);
    bool clock_slower = made.new_ms > made.base_ms;
    bool quiet = base.device->load < BUSY_HOST && next.device->load < BUSY_HOST;
    if (!quiet && same_device && before.has_processor_times && after.has_processor_times)
        allow_for_load(&made, &before, &after, threshold);
    made.suspect = made.outcome == INCONCLUSIVE && (clock_slower || made.new_ms > made.base_ms);
    return made;
}
