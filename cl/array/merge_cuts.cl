// Where a pass of the merge sort cuts its runs into slices. A cut has a position in each of the
// four runs.
#pragma once
#include "lib/mail.cl"

#define PASS_PARAMETERS                                                                            \
    SORT_PARAMETERS, uint to_output, ulong run_length, uint slices_each, global position4 *cuts,   \
        uint tag, mailbox failed
#define SLICE_CAPACITY ((SAMPLES + 4) * SPACING)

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

// How many of each run's keys at `low`, `low + step` and so on up to `high` precede the sample,
// which is from run `own`. Ties go to the earlier run, for stability. The four searches advance
// together, so that their loads overlap.
INLINE position4 count_preceding(const global key *keys, quartet runs, key sample, uint own,
                                 position4 lows, position4 highs, uint step)
{
    open_cut low = {lows}, high = {highs}, firsts = {runs.firsts};
    while (any(low.whole < high.whole)) {
        key probes[4];
        open_cut middle = {low.whole + (high.whole - low.whole) / 2};
        UNROLLED
        for (uint run = 0; run < 4; run++)
            probes[run] = low.parts[run] < high.parts[run]
                              ? keys[firsts.parts[run] + middle.parts[run] * step]
                              : sample;
        UNROLLED
        for (uint run = 0; run < 4; run++) {
            bool precedes =
                run < own ? !goes_before(sample, probes[run]) : goes_before(probes[run], sample);
            if (low.parts[run] < high.parts[run] && precedes)
                low.parts[run] = middle.parts[run] + 1;
            else
                high.parts[run] = middle.parts[run];
        }
    }
    return low.whole;
}

// One item for each sample. It finds its place among the other samples, and only if that makes it a
// cut goes on to find its place among all keys.
kernel void find_cuts(PASS_PARAMETERS)
{
    position samples_each = (run_length + SPACING - 1) / SPACING, id = get_global_id(0);
    position merge = id / samples_each / 4, index = id % samples_each;
    uint own = id / samples_each % 4;
    quartet runs = quartet_at(merge, run_length, count);
    ulong at = (ulong)(id / samples_each) * run_length + (ulong)index * SPACING;
    if (at >= count)
        return;

    const global key *source = (to_output ? SPARE_ARRAYS : OUTPUT_ARRAYS).keys;
    key sample = source[at];
    position4 is_own = CONVERT(VECTOR(POSITION, 4))((uint4)(0, 1, 2, 3) == own); // a mask
    position4 low = is_own & index, high = is_own != 0 ? low : samples_in(runs);
    position4 samples = count_preceding(source, runs, sample, own, low, high, SPACING);
    if (sum_of(samples) % SAMPLES != 0)
        return;

    high = samples >= samples_in(runs) ? runs.lengths : samples * SPACING;
    low = is_own != 0 || samples == 0 ? high : (samples - 1) * SPACING + 1;
    cuts[merge * slices_each + sum_of(samples) / SAMPLES] =
        count_preceding(source, runs, sample, own, low, high, 1);
}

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
