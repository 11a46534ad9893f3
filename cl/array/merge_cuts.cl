// Where a pass of the merge sort cuts its runs into slices. A cut has a position in each of the
// four runs.
#pragma once
#include "lib/mail.cl"

#define PASS_PARAMETERS                                                                            \
    SORT_PARAMETERS, uint to_output, ulong run_length, uint slices_each, global position4 *cuts,   \
        uint tag, mailbox failed
#define SLICE_CAPACITY ((SAMPLES + 4) * SPACING)

// Without this hint, Intel's CPU compiler spreads items over vector lanes and spoils the search.
#define SEARCHES __attribute__((vec_type_hint(uint4)))

// The four runs of one merge. At the array's end some are short or empty.
typedef struct {
    position4 firsts, lengths;
} quartet;

typedef union {
    position4 whole;
    position parts[4];
} open_cut;

INLINE position sum_of(position4 parts)
{
    return parts.x + parts.y + parts.z + parts.w;
}

INLINE quartet quartet_at(ulong merge, ulong run_length, ulong count)
{
    ulong4 firsts = min((4 * merge + (ulong4)(0, 1, 2, 3)) * run_length, (ulong4)count);
    return (quartet){CONVERT(VECTOR(POSITION, 4))(firsts),
                     CONVERT(VECTOR(POSITION, 4))(min(count - firsts, (ulong4)run_length))};
}

INLINE position4 samples_in(quartet runs)
{
    return runs.lengths / SPACING + min(runs.lengths % SPACING, (position4)1);
}

// If the cuts cannot be trusted, any that do not cross will do: the result is only a permutation.
INLINE position4 cut_at(quartet runs, const global position4 *cuts, uint number, bool trusted)
{
    ulong sample = (ulong)number * SAMPLES;
    position4 samples = samples_in(runs);
    if (number == 0 || sample >= sum_of(samples))
        return number == 0 ? 0 : runs.lengths;
    if (trusted)
        return cuts[number];
    position4 before =
        (position4)(0, samples.x, samples.x + samples.y, sum_of(samples) - samples.w);
    position4 passed = sub_sat((position4)sample, before);
    return passed >= samples ? runs.lengths : passed * SPACING;
}

// With few keys a GPU's search is mostly waiting for memory, and three probes halve the waits.
#define PROBES (OWN_CUTS && !GPURUN_IS_CPU ? 3 : 1)

// How many of each run's keys at `low`, `low + step` and so on up to `high` precede the sample,
// which is from run `own`. Ties go to the earlier run, for stability. The four searches advance
// together, so that their loads overlap.
INLINE position4 count_preceding(const global key *keys, quartet runs, key sample, uint own,
                                 position4 lows, position4 highs, uint step)
{
    open_cut low = {lows}, high = {highs}, firsts = {runs.firsts};
    while (any(low.whole < high.whole)) {
        key found[4 * PROBES];
        position places[4 * PROBES];
        OVER_REGISTERS
        for (uint i = 0; i < 4 * PROBES; i++) {
            position from = low.parts[i % 4], to = high.parts[i % 4];
            places[i] = from + (to - from) * (i / 4 + 1) / (PROBES + 1);
            found[i] = from < to ? keys[firsts.parts[i % 4] + places[i] * step] : sample;
        }
        OVER_REGISTERS
        for (uint i = 0; i < 4 * PROBES; i++) {
            bool precedes =
                i % 4 < own ? !goes_before(sample, found[i]) : goes_before(found[i], sample);
            bool inside = low.parts[i % 4] <= places[i] && places[i] < high.parts[i % 4];
            low.parts[i % 4] = inside && precedes ? places[i] + 1 : low.parts[i % 4];
            high.parts[i % 4] = inside && !precedes ? places[i] : high.parts[i % 4];
        }
    }
    return low.whole;
}

// Finds a sample's place among the other samples. Only if that makes it one of the cuts from
// `first` to `last` does it go on to find its place among all keys. `id` counts within the merge.
INLINE void try_sample(const global key *source, quartet runs, position samples_each, position id,
                       global position4 *cuts, uint first, uint last)
{
    position index = id % samples_each;
    uint own = id / samples_each;
    position4 is_own = CONVERT(VECTOR(POSITION, 4))((uint4)(0, 1, 2, 3) == own); // a mask
    if (index >= sum_of(is_own & samples_in(runs)))
        return;
    key sample = source[sum_of(is_own & runs.firsts) + index * SPACING];
    position4 low = is_own & index, high = is_own != 0 ? low : samples_in(runs);
    position4 samples = count_preceding(source, runs, sample, own, low, high, SPACING);
    position number = sum_of(samples) / SAMPLES;
    if (sum_of(samples) % SAMPLES != 0 || number < first || number > last)
        return;

    high = samples >= samples_in(runs) ? runs.lengths : samples * SPACING;
    low = is_own != 0 || samples == 0 ? high : (samples - 1) * SPACING + 1;
    cuts[number] = count_preceding(source, runs, sample, own, low, high, 1);
}

#if !OWN_CUTS
// One item for each sample.
kernel SEARCHES void find_cuts(PASS_PARAMETERS)
{
    position samples_each = (run_length + SPACING - 1) / SPACING, id = get_global_id(0);
    position merge = id / samples_each / 4;
    try_sample((to_output ? SPARE_ARRAYS : OUTPUT_ARRAYS).keys,
               quartet_at(merge, run_length, count), samples_each, id - 4 * merge * samples_each,
               cuts + merge * slices_each, 0, UINT_MAX);
}
#endif

#if USERS_ORDER
// An inconsistent comparison gives cuts that are missing, that cross, or that are too far apart.
kernel void check_cuts(PASS_PARAMETERS)
{
    uint number = get_global_id(0) % slices_each;
    quartet runs = quartet_at(get_global_id(0) / slices_each, run_length, count);
    cuts += get_global_id(0) - number;
    position4 low = cut_at(runs, cuts, number, true), high = cut_at(runs, cuts, number + 1, true);
    if (any(low > high || high > runs.lengths) || sum_of(high - low) > SLICE_CAPACITY)
        mail_send(failed, tag, 0);
}
#endif
