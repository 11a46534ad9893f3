// Named tuning parameters: each algorithm declares its own, and a user may override them.
#ifndef GPURUN_TUNING_H
#define GPURUN_TUNING_H

#include <gpurun/context.h>

typedef struct {
    const char *name;
    unsigned gpu, cpu; // the defaults, by schedule
    unsigned most;     // an override lies between 1 and this
} tunable;

typedef struct {
    struct {
        char name[32];
        unsigned value;
        bool used;
    } entries[16];
    unsigned count;
} tuning_overrides;

gpurun_status gpurun_tuning_parse(const char *text, tuning_overrides *overrides);

gpurun_status gpurun_tuned(gpurun_context *context, const tunable *parameter, unsigned *value);

// A tuned work-group size, made a power of two that the device allows and that holds a whole warp.
// The CPU schedule has groups of one.
gpurun_status gpurun_tuned_group(gpurun_context *context, const tunable *parameter, unsigned *size);

#endif
