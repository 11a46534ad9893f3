// Looks for better parameters for one algorithm, and accepts them only on good evidence.
#ifndef CLI_RUN_TUNER_H
#define CLI_RUN_TUNER_H

#include "run/plan.h"

// Cases are command lines, without "gpurun".
typedef struct {
    const char *name;
    const char *timed; // the case to make fast
    // For each schedule: axes as --sweep has them, separated by spaces, or none. Each value must be
    // right for every input, and the timed case must use each parameter.
    const char *gpu_axes, *cpu_axes;
    // One to a line. A winner must pass in these too, and not be slower. Together they should reach
    // each variant of the kernels that the parameters shape.
    const char *others;
} tunable_algorithm;

// Ends with a NULL name.
extern const tunable_algorithm tunable_algorithms[];

typedef struct {
    // Runs and checks a case with a --tune value. After false, the failure has been recorded.
    bool (*measure)(void *user, const char *line, const char *tuning, double *ms);
    void *user;
    // By gpurun_clock_ms: no new candidate is tried after the first, and nothing after the second.
    double search_until_ms, finish_by_ms;
} tuner;

typedef struct {
    bool settled;    // false if time ran out, so that nothing was learnt
    setting *winner; // NULL if the defaults stand
} tuner_verdict;

// Adds its findings to `entry`. It fails only if the timed case does with the defaults.
bool tuner_run(const tuner *self, const tunable_algorithm *algorithm, bool cpu_schedule,
               cJSON *entry, tuner_verdict *verdict);

// As --tune takes it.
const char *tuning_text(const setting *parameters);
// "a=1,2 b=3" with a space as the separator, or "a=1,b=2" with a comma.
setting *tuning_settings(const char *text, const char *separator);

#endif
