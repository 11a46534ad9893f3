// Refuses output files that would lose data.
#ifndef CLI_DESTINATIONS_H
#define CLI_DESTINATIONS_H

#include "workloads/workload.h"

// Whether --output, or any option named like --values-output, is given.
bool destinations_given(const arguments *given);

// For a planned job.
bool destinations_check(const job *work);

#endif
