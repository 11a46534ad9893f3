// Runs within one process agree far better than processes do, so only a whole process counts as a
// sample: a round of `bench`, or one report among several in a file. Noise only ever adds time, so
// the fastest samples stand for a side, and their distance from the middle one measures the noise.
#include "report/verdict.h"

#include "workloads/stopwatch.h"

#include <math.h>

enum { FEWEST_FOR_SPREAD = 3, FEWEST_FOR_DRIFT = 10 }; // samples, and cases
// However scattered the samples, the fastest of them move little. The cap keeps a doubled time
// beyond any default threshold.
#define MOST_MEASURED_NOISE 0.3
#define BUSY_HOST 0.15 // the share of the cores that other programs used
// Such programs also compete for memory and caches, which even processor time shows.
#define BUSY_NOISE_OF_ONE_RUN 0.4
#define MOST_DRIFT 1.25 // so that no doubling of all cases passes for one of the host
#define SHORT_MS 0.25   // a run whose launches weigh on its processor time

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

// The geometric mean of the fastest quarter. The very fastest alone may be a piece of luck.
static double typical(const double *times, unsigned count)
{
    double sorted[MAX_SAMPLES], sum = 0;
    sort_times(times, count, sorted);
    unsigned quarter = (count + 3) / 4;
    for (unsigned i = 0; i < quarter; i++)
        sum += log(sorted[i]);
    return count ? exp(sum / quarter) : NAN;
}

static bool is_busy(const subject *base, const subject *next)
{
    return subject_is_cpu(base) && fmax(base->load, next->load) >= BUSY_HOST;
}

// With too few samples to measure it, assume what identical single runs have shown.
static double noise_of(const samples *all, const subject *device, bool busy)
{
    double ms = typical(all->ms, all->count);
    if (all->count >= FEWEST_FOR_SPREAD)
        return busy ? MOST_MEASURED_NOISE
                    : fmin(median_of(all->ms, all->count) / ms - 1, MOST_MEASURED_NOISE);
    if (!subject_is_cpu(device))
        return ms < 0.1 ? 0.35 : 0.1; // the former is mostly launches
    return !all->has_processor_times || ms < SHORT_MS ? 0.6 : busy ? BUSY_NOISE_OF_ONE_RUN : 0.35;
}

static verdict weigh(double base_ms, double new_ms, double noise, const allowance *allowed)
{
    double least = 1 + allowed->threshold;
    if (fmax(base_ms, new_ms) <= fmin(base_ms, new_ms) * least)
        return SAME;
    if (fmin(base_ms, new_ms) == 0)
        return INCONCLUSIVE;
    double sure = least + noise, change = new_ms / base_ms / allowed->drift;
    if (new_ms > base_ms)
        return change > sure ? SLOWER : INCONCLUSIVE;
    return change < 1 / sure ? FASTER : INCONCLUSIVE;
}

// On a busy host, no long run has all the cores to itself, so processor time decides. For a short
// run it only has to agree. What is slower by the clock alone has lost cores, or its parallelism.
static void allow_for_load(judgement *made, const samples *before, const samples *after,
                           const allowance *allowed)
{
    double base_ms = typical(before->processor_ms, before->count);
    double new_ms = typical(after->processor_ms, after->count);
    verdict by_clock = made->outcome;
    if (fmin(made->base_ms, made->new_ms) >= SHORT_MS) {
        *made = (judgement){weigh(base_ms, new_ms, made->noise, allowed), base_ms, new_ms,
                            made->noise, .by_processor_time = true};
        if (by_clock == SLOWER && made->outcome != SLOWER)
            made->outcome = INCONCLUSIVE;
    } else if (by_clock != SAME && weigh(base_ms, new_ms, 0, allowed) != by_clock) {
        made->outcome = INCONCLUSIVE;
    }
}

judgement judge(side base, side next, const allowance *allowed)
{
    samples before, after;
    gather(base.runs, &before);
    gather(next.runs, &after);
    judgement made = {.base_ms = typical(before.ms, before.count),
                      .new_ms = typical(after.ms, after.count),
                      .noise = NAN};
    if (!before.count || !after.count) {
        made.outcome = !next.runs ? MISSING : !after.count ? FAILED : ADDED;
        return made;
    }
    bool busy = allowed->same_device && is_busy(base.device, next.device);
    made.noise = fmax(noise_of(&before, base.device, busy), noise_of(&after, next.device, busy));
    made.outcome = weigh(made.base_ms, made.new_ms, made.noise, allowed);
    bool clock_slower = weigh(made.base_ms, made.new_ms, 0, allowed) == SLOWER;
    if (busy && before.has_processor_times && after.has_processor_times)
        allow_for_load(&made, &before, &after, allowed);
    made.suspect = made.outcome == INCONCLUSIVE && (clock_slower || made.new_ms > made.base_ms);
    return made;
}

double drift_between(const subject *base, const subject *next)
{
    // A virtual machine cannot see its neighbours' load, so a host that looks idle drifts too.
    if (!base || !next || !subject_is_cpu(base))
        return 1;
    const allowance plain = {.same_device = true, .drift = 1};
    double changes[MAX_SAMPLES];
    unsigned count = 0;
    for (const entry *each = NULL;
         count < MAX_SAMPLES && (each = entry_next(&base->lists[RESULTS], each));) {
        side other = {next, entry_find(&next->lists[RESULTS], each->name)};
        judgement made = judge((side){base, each}, other, &plain);
        changes[count] = made.new_ms / made.base_ms;
        count += isfinite(changes[count]) != 0;
    }
    if (count < FEWEST_FOR_DRIFT)
        return 1;
    return fmin(fmax(median_of(changes, count), 1 / MOST_DRIFT), MOST_DRIFT);
}
