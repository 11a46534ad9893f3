// Whether a case has become slower or faster, beyond what noise explains.
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "report/subject.h"

// The worst first, as the output lists them.
typedef enum { FAILED, MISSING, SLOWER, INCONCLUSIVE, FASTER, SAME, ADDED, VERDICTS } verdict;

typedef struct {
    verdict outcome;
    double base_ms, new_ms; // NaN where there is none
    double noise;           // as a share of the time, like the threshold
    bool by_processor_time; // the times are those, summed over the cores
    bool suspect;           // inconclusive, and slower by some measure
} judgement;

// One side of a comparison: the runs of a case, or NULL, and whose they are.
typedef struct {
    const subject *device;
    const entry *runs;
} side;

typedef struct {
    double threshold; // the least change that counts: 0.1 for a tenth
    bool same_device;
    double drift; // 1, or from drift_between
} allowance;

judgement judge(side base, side next, const allowance *allowed);

// By what factor the host has changed the times of all cases on a CPU, going by the middle case;
// otherwise 1. Either may be NULL.
double drift_between(const subject *base, const subject *next);

#endif
