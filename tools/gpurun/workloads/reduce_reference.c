#include "workloads/reduce_reference.h"

#include "parallel.h"
#include "workloads/widen.h"

#include <math.h>

typedef struct {
    const host_array *input;
    gpurun_op op;
    reduction parts[MAX_PARTS];
} task;

// Several running sums, so that each addition need not wait for the one before.
VECTORISED static void sum_floats(const double *values, size_t count, reduction *so_far)
{
    enum { WAYS = 16 };
    double sums[WAYS] = {0}, magnitudes[WAYS] = {0};
    for (size_t i = 0; count == WIDE_BLOCK && i < WIDE_BLOCK; i += WAYS) {
#pragma GCC unroll 1
        for (size_t way = 0; way < WAYS; way++) {
            sums[way] += values[i + way];
            magnitudes[way] += fabs(values[i + way]);
        }
    }
    double sum = 0, magnitude = 0;
    for (size_t way = 0; way < WAYS / 2; way++) {
        sum += sums[way] + sums[way + WAYS / 2];
        magnitude += magnitudes[way] + magnitudes[way + WAYS / 2];
    }
    if (count == WIDE_BLOCK && isfinite(magnitude)) {
        so_far->sum += sum;
        so_far->magnitude += magnitude;
        return;
    }
    for (size_t i = 0; i < count; i++) { // long double has the range that double lacked
        so_far->sum += values[i];
        so_far->magnitude += fabs(values[i]);
    }
}

VECTORISED static uint64_t sum_integers(const uint64_t *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

// The best element has the greatest rank.
static void rank_block(const task *work, size_t first, size_t count, int64_t *ranks)
{
    bool least = work->op == GPURUN_MIN || work->op == GPURUN_ARGMIN;
    widen_ranks(work->input->type, work->input->data, first, count, least, ranks);
}

VECTORISED static bool any_above(const int64_t *ranks, size_t count, int64_t bar)
{
    int64_t found = 0;
    for (size_t i = 0; i < count; i++)
        found |= ranks[i] > bar;
    return found;
}

static int64_t rank_at(const task *work, size_t index)
{
    int64_t rank;
    rank_block(work, index, 1, &rank);
    return rank;
}

static size_t find_best(const task *work, part mine)
{
    size_t best = mine.first;
    int64_t bar = rank_at(work, best), ranks[WIDE_BLOCK];
    for (size_t first = mine.first; first < mine.end; first += WIDE_BLOCK) {
        size_t count = block_length(first, mine.end);
        rank_block(work, first, count, ranks);
        if (!any_above(ranks, count, bar))
            continue;
        for (size_t i = 0; i < count; i++) {
            best = ranks[i] > bar ? first + i : best;
            bar = ranks[i] > bar ? ranks[i] : bar;
        }
    }
    return best;
}

static reduction find_sum(const host_array *input, part mine)
{
    reduction result = {0};
    for (size_t first = mine.first; first < mine.end; first += WIDE_BLOCK) {
        size_t count = block_length(first, mine.end);
        if (gpurun_type_is_float(input->type)) {
            double values[WIDE_BLOCK];
            widen_floats(input->type, input->data, first, count, values);
            sum_floats(values, count, &result);
        } else {
            uint64_t values[WIDE_BLOCK];
            widen_integers(input->type, input->data, first, count, values);
            result.integer_sum += sum_integers(values, count);
        }
    }
    return result;
}

static void reduce_part(void *user, part mine)
{
    task *work = user;
    if (work->op == GPURUN_SUM)
        work->parts[mine.number] = find_sum(work->input, mine);
    else
        work->parts[mine.number].best = find_best(work, mine);
}

reduction reduce_on_cpu(const host_array *input, gpurun_op op, bool parallel)
{
    task work = {.input = input, .op = op};
    if (parallel)
        parallel_for(input->count, reduce_part, &work);
    else
        reduce_part(&work, (part){.end = input->count});

    reduction total = work.parts[0];
    for (unsigned i = 1; parallel && i < parallel_parts(input->count); i++) {
        const reduction *next = &work.parts[i];
        total.integer_sum += next->integer_sum;
        total.sum += next->sum;
        total.magnitude += next->magnitude;
        if (op != GPURUN_SUM && rank_at(&work, next->best) > rank_at(&work, total.best))
            total.best = next->best;
    }
    return total;
}
