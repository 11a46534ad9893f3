// What `bench` works out from its results.
#ifndef CLI_CONCLUSIONS_H
#define CLI_CONCLUSIONS_H

#include "bench/rounds.h"

// Gives each timed result its share of the device's roofline, if that was measured.
void conclude_rooflines(bench_run *run);

// Adds, for each series with times of one CPU core, the sizes from which the device is faster.
void conclude_crossovers(const bench_run *run, cJSON *crossovers);

#endif
