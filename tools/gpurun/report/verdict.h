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

// `threshold` is the least change that counts: 0.1 for a tenth.
judgement judge(side base, side next, double threshold, bool same_device);

#endif
