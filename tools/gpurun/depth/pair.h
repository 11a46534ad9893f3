// `gpurun depth` on a rectified pair: a shaped job, whose inputs are the two pictures.
#ifndef CLI_PAIR_H
#define CLI_PAIR_H

#include "depth/truth.h"

typedef struct {
    double least, most; // disparity
    uint64_t seed;
    double threshold;
    host_array truth; // zeros without one
    cl_mem planes;    // for the check
    disparity_score score;
    size_t filled;
} pair_job;

bool pair_load(const arguments *given, host_array inputs[JOB_ARRAYS]);
bool pair_generate(unsigned width, unsigned height, uint64_t seed, host_array inputs[JOB_ARRAYS]);

// The job's state starts with a pair_job.
bool pair_plan(job *work, uint64_t seed);
bool pair_prepare_check(job *work);
gpurun_status pair_run(job *work, const gpurun_chunk *chunk, gpurun_carry carry, gpurun_span *span);
void pair_check(job *work, unsigned output, const void *elements, size_t first, size_t count);
bool pair_inspect(job *work, const gpurun_chunk *chunk, bool checked);
void pair_describe(const job *work, cJSON *result);
void pair_release(pair_job *self);

#endif
