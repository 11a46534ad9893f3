// A sweep tries every combination of its axes' values. `run` and `tune` both use it.
#ifndef CLI_RUN_SWEEP_H
#define CLI_RUN_SWEEP_H

#include "run/plan.h"

// The axis that is the work-group's size rather than a define.
#define SWEEP_LOCAL "local"

enum { MAX_SWEEP_POINTS = 4096 };

// An axis is a name with values that commas separate. With no axes there is one point.
bool sweep_count(const setting *axes, size_t *count);
// One value for each axis. The last axis changes fastest.
setting *sweep_point(const setting *axes, size_t index);
// Each NAME=VALUE with the separator before it.
const char *sweep_point_name(const setting *point, const char *separator);

#endif
