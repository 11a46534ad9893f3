// Named tuning parameters: each algorithm declares its own, and a user may override them.
#ifndef GPURUN_TUNING_H
#define GPURUN_TUNING_H

#include <gpurun/context.h>

typedef struct {
    const char *name;
    unsigned gpu, cpu; // the defaults, by schedule
    unsigned most;     // an override lies between 1 and this
} tunable;

// The build gathers these from the sources. The list ends with NULL.
extern const char *const gpurun_tunable_names[];

enum { MAX_OVERRIDES = 64, TUNING_TEXT_SIZE = MAX_OVERRIDES * 44 };

typedef struct {
    struct {
        char name[32];
        unsigned value;
        bool used;
    } entries[MAX_OVERRIDES];
    unsigned count;
    bool stored; // they come from the tuning file, and so are never an error
} tuning_overrides;

gpurun_status gpurun_tuning_parse(const char *text, tuning_overrides *overrides);

// Sets a new context's overrides: those given, or else the stored ones.
gpurun_status gpurun_tuning_choose(gpurun_context *context, const char *given);
// For that: fills in what the context tells of its tuning file.
void gpurun_tuning_load(gpurun_context *context);

gpurun_status gpurun_tuned(gpurun_context *context, const tunable *parameter, unsigned *value);

// A tuned work-group size, made a power of two that the device allows and that holds a whole warp.
// The CPU schedule has groups of one.
gpurun_status gpurun_tuned_group(gpurun_context *context, const tunable *parameter, unsigned *size);

#endif
