#include "report/report.h"

#include "failure.h"
#include "report/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static cJSON *describe_host(void)
{
    cJSON *host = cJSON_CreateObject();
    struct utsname system;
    if (uname(&system) == 0) {
        cJSON_AddItemToObject(host, "name", json_text(system.nodename));
        cJSON_AddItemToObject(host, "system", json_text(system.sysname));
        cJSON_AddItemToObject(host, "release", json_text(system.release));
        cJSON_AddItemToObject(host, "machine", json_text(system.machine));
    }
    cJSON_AddItemToObject(host, "cores", json_count(sysconf(_SC_NPROCESSORS_ONLN)));
    return host;
}

cJSON *report_create(int argc, char **argv)
{
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "schema", REPORT_SCHEMA);
    cJSON_AddStringToObject(report, "version", gpurun_version());
    cJSON *words = cJSON_AddArrayToObject(report, "command");
    for (int i = 0; i < argc; i++)
        cJSON_AddItemToArray(words, json_text(argv[i]));
    cJSON_AddItemToObject(report, "host", describe_host());
    return report;
}

bool report_print(const cJSON *report, report_format format, FILE *out)
{
    if (format != FORMAT_JSON) {
        tables_print(report, format, out);
        return true;
    }
    char *text = cJSON_Print(report);
    if (!text)
        return fail(EXIT_DEVICE_FAILED, "out of memory while writing the report");
    fprintf(out, "%s\n", text);
    free(text);
    return true;
}

cJSON *json_device(const gpurun_device *device)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddNumberToObject(item, "index", device->index);
    cJSON_AddItemToObject(item, "name", json_text(device->name));
    cJSON_AddStringToObject(item, "vendor", device->vendor);
    cJSON_AddStringToObject(item, "type", device->type);
    cJSON_AddItemToObject(item, "platform", json_text(device->platform));
    cJSON_AddItemToObject(item, "driver", json_text(device->driver));
    return item;
}

cJSON *json_failed_result(const char *name, cJSON *device, const char *cause)
{
    cJSON *result = cJSON_CreateObject();
    cJSON_AddItemToObject(result, "name", json_text(name));
    cJSON_AddItemToObject(result, "device", device);
    cJSON *check = cJSON_AddObjectToObject(result, "check");
    cJSON_AddStringToObject(check, "status", "failed");
    cJSON_AddItemToObject(check, "detail", json_text(cause));
    return result;
}

bool result_failed(const cJSON *result)
{
    return strcmp(json_string_at(result, "check.status"), "failed") == 0;
}

bool report_checks_passed(const cJSON *report)
{
    const cJSON *result, *results = json_at(report, "results");
    cJSON_ArrayForEach(result, results)
    {
        const char *cause = cJSON_GetStringValue(json_at(result, "check.detail"));
        if (cause)
            return fail(EXIT_CHECK_FAILED, "the check failed on %s, in %s: %s",
                        json_string_at(result, "device.name"), json_string_at(result, "name"),
                        cause);
    }
    return true;
}
