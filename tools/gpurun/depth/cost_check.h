// The matcher's costs, worked out again on the CPU from the pictures, in doubles.
#ifndef CLI_COST_CHECK_H
#define CLI_COST_CHECK_H

#include "workloads/workload.h"

#include <gpurun/depth.h>

#define COST_CHECK_METHOD "matching costs of sampled pixels, recomputed on the CPU"

// Scattered, and all different while `sample` is below `pixels`: the factor is a larger prime.
static inline size_t sampled_pixel(unsigned sample, size_t pixels)
{
    return (size_t)((sample + 1) * UINT64_C(2654435761) % pixels);
}

// `planes` is as gpurun_disparity gives it.
void check_pair_costs(job *work, const host_array pictures[2], const float *planes);

typedef struct {
    const gpurun_camera *camera;
    const host_array *picture;
} pictured_view;

// The reference comes first. `map` and `costs` are as gpurun_depth_map gives them.
void check_view_costs(job *work, const char *name, const pictured_view *views, unsigned count,
                      const float *map, const float *costs);

#endif
