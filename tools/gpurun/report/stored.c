#include "report/stored.h"

#include "command.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MIB = 64 };

typedef struct {
    const char *meaning;
    bool (*fits)(const cJSON *item);
} kind;

static bool is_text(const cJSON *item)
{
    return cJSON_IsString(item);
}

static bool is_time(const cJSON *item)
{
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble <= FLT_MAX;
}

static bool is_status(const cJSON *item)
{
    const char *word = is_text(item) ? item->valuestring : "";
    return !strcmp(word, "passed") || !strcmp(word, "failed") || !strcmp(word, "skipped");
}

static bool is_list_of(const cJSON *list, bool (*fits)(const cJSON *item))
{
    if (!cJSON_IsArray(list))
        return false;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!fits(item))
            return false;
    return true;
}

static bool are_times(const cJSON *list)
{
    return is_list_of(list, is_time);
}

static bool is_point(const cJSON *point)
{
    const cJSON *x = cJSON_IsArray(point) ? point->child : NULL;
    return x && (is_text(x) || cJSON_IsNumber(x)) &&
           (cJSON_IsNumber(x->next) || cJSON_IsNull(x->next));
}

static bool is_curve(const cJSON *curve)
{
    return is_list_of(json_at(curve, "points"), is_point);
}

static bool are_curves(const cJSON *list)
{
    return is_list_of(list, is_curve);
}

static const kind text = {"a string", is_text}, duration = {"a time of 0 or more", is_time},
                  status = {"passed, failed or skipped", is_status},
                  durations = {"a list of times of 0 or more", are_times},
                  curves = {"a list of series, each with [x, y] points", are_curves};

static const struct {
    const char *list, *path;
    const kind *expected;
    enum { OPTIONAL, REQUIRED, UNLESS_FAILED } need;
} fields[] = {
    {"results", "name", &text, REQUIRED},
    {"results", "device.name", &text, REQUIRED},
    {"results", "check.status", &status, REQUIRED},
    {"results", "time_ms.median", &duration, UNLESS_FAILED},
    {"results", "time_ms.min", &duration, OPTIONAL},
    {"results", "time_ms.samples", &durations, OPTIONAL},
    {"probes", "name", &text, REQUIRED},
    {"probes", "device.name", &text, REQUIRED},
    {"probes", "series", &curves, OPTIONAL},
    {"crossovers", "name", &text, REQUIRED},
    {"crossovers", "device.name", &text, REQUIRED},
    {"skipped", "name", &text, REQUIRED},
    {"skipped", "device.name", &text, REQUIRED},
    {"devices", "name", &text, REQUIRED},
};

static bool check_field(const char *path, const cJSON *report, size_t rule)
{
    const char *name = fields[rule].list;
    const cJSON *list = json_at(report, name);
    if (list && !cJSON_IsArray(list))
        return fail_input("%s is a broken report: %s is not a list", path, name);
    size_t index = 0;
    for (const cJSON *row = json_first_at(report, name); row; row = row->next, index++) {
        const cJSON *item = json_at(row, fields[rule].path);
        bool needed = fields[rule].need == UNLESS_FAILED ? !result_failed(row)
                                                         : fields[rule].need == REQUIRED;
        if (item ? !fields[rule].expected->fits(item) : needed)
            return fail_input("%s is a broken report: %s[%zu].%s is %s %s", path, name, index,
                              fields[rule].path, item ? "not" : "missing; it should be",
                              fields[rule].expected->meaning);
    }
    return true;
}

static bool check_report(const char *path, const cJSON *report)
{
    double schema = json_number_at(report, "schema");
    if (!(schema >= 1) || schema != floor(schema))
        return fail_input("%s is not a gpurun report: it has no \"schema\" of 1 or more", path);
    if (schema > REPORT_SCHEMA)
        return fail_input("%s has schema %g, and gpurun %s reads schemas up to %d; use a later "
                          "release",
                          path, schema, gpurun_version(), REPORT_SCHEMA);
    for (size_t rule = 0; rule < COUNT_OF(fields); rule++)
        if (!check_field(path, report, rule))
            return false;
    return true;
}

static bool refuse_syntax(const char *path, const char *start, const char *at)
{
    if (strncmp(start, "\xff\xfe", 2) == 0 || strncmp(start, "\xfe\xff", 2) == 0)
        return fail_input("%s is in UTF-16; save it as UTF-8", path);
    size_t line = 1;
    for (const char *letter = start; letter < at; letter++)
        line += *letter == '\n';
    return fail_input("%s is not a report: its JSON is broken or cut short at line %zu", path,
                      line);
}

static bool parse(const char *path, const char *start, size_t size, cJSON *reports)
{
    const char *blanks = " \t\r\n", *end = start + size, *at = start + strspn(start, blanks);
    if (at == end)
        return fail_input("%s is empty; did the command that wrote it fail?", path);
    for (; at < end; at += strspn(at, blanks)) {
        cJSON *report = cJSON_ParseWithLengthOpts(at, end - at, &at, false);
        if (!report)
            return refuse_syntax(path, start, at);
        cJSON_AddItemToArray(reports, report);
        if (!check_report(path, report))
            return false;
    }
    return true;
}

bool stored_reports_load(const char *path, cJSON *reports)
{
    const size_t most = (size_t)MOST_MIB << 20;
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    char *contents = in ? calloc(most + 2, 1) : NULL; // untouched pages cost nothing
    size_t size = contents ? fread(contents, 1, most + 1, in) : 0;
    bool done = !contents || ferror(in) ? fail_input("cannot read %s: %s", path, strerror(errno))
                : size > most
                    ? fail_input("%s is larger than a report may be, %d MiB", path, MOST_MIB)
                    : parse(path, contents, size, reports);
    free(contents);
    if (in && in != stdin)
        fclose(in);
    return done;
}
