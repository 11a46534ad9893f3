// One timed and checked launch of a probe's kernel. cl/probe/common.cl has the kernel's side.
#ifndef CLI_PROBE_TRIAL_H
#define CLI_PROBE_TRIAL_H

#include "probe/lab.h"

typedef struct trial trial;
// What the word at `index` must be, once the trial has run.
typedef uint32_t (*prediction)(const trial *run, uint32_t index);

// The kernel's parameters are answers, rounds, `data` unless that is NULL, and as many of `values`
// as it takes.
struct trial {
    cl_kernel kernel;
    cl_mem data;
    cl_uint values[3];
    size_t group;        // zero for the size that the kernel requires
    size_t items;        // zero for enough to fill the device
    cl_uint rounds;      // zero for an odd number that lasts long enough to time
    cl_uint max_rounds;  // if the kernel can only count so far
    double least_ms;     // if a usual launch is not long enough
    size_t zeroed_bytes; // of `data`, before each launch

    prediction predict; // of the answers; NULL if the probe checks the outcome in another way
    bool answers_by_group;
    uint32_t facts[3]; // for the prediction
    // An answer by which the kernel says that it could not measure, and why the probe is skipped.
    struct {
        uint32_t answer;
        const char *reason;
    } excuse;

    uint64_t rounds_so_far; // of all launches
};

// Fills in the zeros, and gives the milliseconds of the fastest of a few launches.
double trial_ms(laboratory *lab, trial *run);
// The same, as billions of rounds a second by all items together.
double trial_rate(laboratory *lab, trial *run);
// The same, as the nanoseconds of one round.
double trial_round_ns(laboratory *lab, trial *run);
// One launch, for its effect or its answers.
void trial_run_once(laboratory *lab, trial *run);

// Fails the lab unless the buffer's first `count` words are as predicted.
void trial_check(laboratory *lab, const trial *run, cl_mem buffer, size_t count,
                 prediction predict);

// The prediction for a kernel that counts its rounds.
uint32_t rounds_done(const trial *run, uint32_t index);

#endif
