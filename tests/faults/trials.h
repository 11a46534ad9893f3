// One small use of each algorithm, from creating its buffers to downloading its result. The inputs
// are fixed, and the results do not depend on how the work is divided.
#ifndef TESTS_FAULTS_TRIALS_H
#define TESTS_FAULTS_TRIALS_H

#include "shapes.h"

typedef struct workspace workspace;

typedef struct {
    const char *name;
    gpurun_status (*enqueue)(workspace *);
    size_t input_bytes, output_bytes;
    bool rounds; // so other kernels may give other bits
} trial;

extern const trial trials[]; // the last has no name
const trial *trial_named(const char *name);

// Releases all that it made, whatever fails. `digest` is a hash of the result.
gpurun_status trial_run(const trial *which, gpurun_context *context, uint64_t *digest);
uint64_t trial_digest(const trial *which, gpurun_context *context);

#endif
