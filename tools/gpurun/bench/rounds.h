// Runs the cases on one device, in rounds. Each round is a new process that runs every case
// briefly, so that a case's samples spread over the whole run, as its noise does.
#ifndef CLI_ROUNDS_H
#define CLI_ROUNDS_H

#include "bench/cases.h"

typedef struct {
    const arguments *given;
    const case_list *cases;
    const cJSON *device; // as `gpurun devices` describes it
    int device_count;    // that the drivers listed at the start
    int rounds;          // 0 to choose
    unsigned timeout_s;  // for one case in one round; 0 for none
    // For each case: its result, or {"name", "device", "reason"} if the device cannot take it, or
    // NULL if it is not meant for such a device. The caller owns them.
    cJSON *outcomes[MAX_CASES];
} bench_run;

// A case that fails gets a failed result, and the others go on. False if a device has gone.
bool rounds_run(bench_run *run);

#endif
