// `gpurun depth` on calibrated views: a map for each view in turn, and then their fusion.
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "depth/cloud.h"
#include "depth/map_store.h"
#include "depth/view_cache.h"
#include "workloads/execution.h"

// Of a generated scene: how many were scored, and how many lie within 1% of the true depth.
typedef struct {
    size_t scored, right;
} depth_score;

typedef struct {
    execution *run;
    dataset set;
    size_t first, end; // the views to match
    bool single;       // --view: no fusion
    gpurun_view_plan_args wishes;
    uint64_t seed, min_views;
    gpurun_view_plan *plans; // for each view

    view_cache pictures, maps;
    map_store store;
    cloud cloud;

    size_t reused, isolated; // views
    size_t pixels, matched;  // of the views matched in this run
    depth_score of_maps, of_cloud;
} views_job;

// `size` is that of a generated scene.
bool views_plan(job *work, views_job *self, const unsigned size[2], uint64_t seed);
bool views_conduct(execution *run, views_job *self);
void views_describe(const job *work, const views_job *self, cJSON *result);
void views_release(views_job *self);

// Runs `timed` as one step of the job, after poisoning `buffer`, and fetches that into `result`.
bool views_step(views_job *self, timed_run timed, void *user, cl_mem buffer, host_array *result);
// Within 1% of the truth.
bool views_is_right(double depth, double truth);

bool views_fuse(views_job *self);

#endif
