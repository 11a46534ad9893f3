// Looks at the machine for reasons why an OpenCL device is missing.
#ifndef CLI_DIAGNOSIS_H
#define CLI_DIAGNOSIS_H

#include <cJSON.h>

// Adds a {"problem", "fix"} to the list for each.
void diagnose(cJSON *findings);

#endif
