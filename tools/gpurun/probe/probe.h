// Probes measure why a device behaves as it does. Each gives curves and a one-line finding.
#ifndef CLI_PROBE_H
#define CLI_PROBE_H

#include <gpurun/matrix.h>
#include <gpurun/runtime.h>

#include <cJSON.h>

// Appends one object for each probe to the array; with no names, all are run. A probe that fails or
// cannot run says so in its object, and the others go on. False only for an unknown name.
bool probes_measure(gpurun_context *context, const char *const *names, int name_count,
                    cJSON *probes);

// Fails, with the first cause, if any of the array's probes did.
bool probes_passed(const cJSON *probes);

typedef struct {
    double bandwidth_gb_s; // the best of reading, writing and copying, beyond the caches
    double cache_bytes;    // the largest working set that the caches hold
    // By gpurun_precision: the faster of plain arithmetic and matrix cores, or 0 if there is
    // neither. It is 0 for f32-split, which is no instruction.
    double gflops[GPURUN_PRECISION_FP8 + 1];
} roofline;

// Takes a second or two once its kernels are in the cache.
bool roofline_measure(gpurun_context *context, roofline *peaks);

#endif
