// Scores a disparity map against the true one.
#ifndef CLI_TRUTH_H
#define CLI_TRUTH_H

#include "workloads/workload.h"

// Both give f32 for each pixel of the left picture: the true disparity, or NaN where none counts.
bool truth_load(const arguments *given, const host_array *left, double max_disparity,
                host_array *truth);
bool truth_generate(const host_array *left, host_array *truth);

typedef struct {
    size_t pixels, bad; // that count, and that are off by more than the threshold
    double error;       // the sum
} disparity_score;

void truth_score(const float *truth, const float *disparities, size_t count, double threshold,
                 disparity_score *score);

// As a JSON number. Zero of zero is zero.
cJSON *json_percent(size_t some, size_t all);

#endif
