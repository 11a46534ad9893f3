// The report: a JSON tree that commands add to, and that is printed once, in any format.
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "report/json.h"

#include <gpurun/device.h>

#include <stdio.h>

enum { REPORT_SCHEMA = 1 };

// In the order of --format's choices.
typedef enum { FORMAT_JSON, FORMAT_TABLE, FORMAT_MARKDOWN, FORMAT_CSV } report_format;

cJSON *report_create(int argc, char **argv);
bool report_print(const cJSON *report, report_format format, FILE *out);

// Fails, with the first cause, if any result's check did.
bool report_checks_passed(const cJSON *report);

// What names a device in a result.
cJSON *json_device(const gpurun_device *device);

// The result of a job that could not run. It takes `device` over.
cJSON *json_failed_result(const char *name, cJSON *device, const char *cause);
bool result_failed(const cJSON *result);

#endif
