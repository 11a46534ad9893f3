// Making and reading the JSON values that reports consist of.
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <gpurun/core.h>

#include <cJSON.h>

// A string. Bytes that are not UTF-8, which a file name may hold, become "?".
cJSON *json_text(const char *text);
// An array element, exactly; NaN and the infinities as strings.
cJSON *json_element(gpurun_type type, const void *element);
cJSON *json_count(uint64_t count);
cJSON *json_counts(const size_t *counts, int length);
// A measured figure, to the digits that mean something; null if it is not finite.
cJSON *json_figure(double value);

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
