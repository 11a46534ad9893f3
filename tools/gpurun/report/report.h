// The report: a JSON tree that commands add to, and that is printed once, in any format.
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <gpurun/device.h>

#include <cJSON.h>
#include <stdio.h>

enum { REPORT_SCHEMA = 1 };

// In the order of --format's choices.
typedef enum { FORMAT_JSON, FORMAT_TABLE, FORMAT_MARKDOWN, FORMAT_CSV } report_format;

cJSON *report_create(int argc, char **argv);
bool report_print(const cJSON *report, report_format format, FILE *out);

// Fails, with the first cause, if any result's check did.
bool report_checks_passed(const cJSON *report);

// A string. Bytes that are not UTF-8, which a file name may hold, become "?".
cJSON *json_text(const char *text);
// An array element, exactly; NaN and the infinities as strings.
cJSON *json_element(gpurun_type type, const void *element);
cJSON *json_count(uint64_t count);
// A measured figure, to the digits that mean something.
cJSON *json_figure(double value);
// What names a device in a result.
cJSON *json_device(const gpurun_device *device);

// The result of a job that could not run. It takes `device` over.
cJSON *json_failed_result(const char *name, cJSON *device, const char *cause);

// A number, parsed or made by the functions above; otherwise NaN.
double json_number(const cJSON *item);
// The item at a path such as "time_ms.median", or NULL.
const cJSON *json_at(const cJSON *root, const char *path);
// Likewise a string, or "" if there is none.
const char *json_string_at(const cJSON *root, const char *path);
bool json_same_string(const cJSON *a, const cJSON *b, const char *path);
// Likewise a number, or NaN.
double json_number_at(const cJSON *root, const char *path);
// Likewise the first item of a list, or NULL.
const cJSON *json_first_at(const cJSON *root, const char *path);

// Adds the field, or replaces it.
void json_set(cJSON *object, const char *name, cJSON *value);
// Appends an empty object to a list, and returns it.
cJSON *json_append(cJSON *list);

#endif
