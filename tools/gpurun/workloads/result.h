#ifndef CLI_RESULT_H
#define CLI_RESULT_H

#include "workloads/execution.h"

// A finished job's entry in the report. `cpu_ms` is zero unless one CPU core was timed too.
cJSON *result_describe(const execution *run, double cpu_ms);

#endif
