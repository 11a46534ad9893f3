// --format=junit: any report's results as test cases, for CI systems.
#ifndef CLI_RUN_JUNIT_H
#define CLI_RUN_JUNIT_H

#include <cJSON.h>
#include <stdbool.h>
#include <stdio.h>

bool junit_print(const cJSON *report, FILE *out);

#endif
