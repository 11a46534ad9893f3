#include "report/report.h"

#include "failure.h"
#include "formats/element.h"
#include "report/table.h"

#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

cJSON *json_text(const char *text)
{
    size_t left = strlen(text), room = left;
    char *clean = calloc(left + 1, 1), *from = (char *)text, *to = clean;
    iconv_t validator = iconv_open("UTF-8", "UTF-8");
    while (clean && iconv(validator, &from, &left, &to, &room) == (size_t)-1 && left > 0) {
        *to++ = '?';
        from++, left--, room--;
    }
    iconv_close(validator);
    cJSON *item = cJSON_CreateString(clean);
    free(clean);
    return item;
}

cJSON *json_element(gpurun_type type, const void *element)
{
    char text[ELEMENT_TEXT_SIZE];
    element_format(type, element, text);
    return strchr(text, 'n') ? cJSON_CreateString(text) : cJSON_CreateRaw(text);
}

cJSON *json_count(uint64_t count)
{
    return json_element(GPURUN_U64, &count);
}

cJSON *json_figure(double value)
{
    char text[32];
    snprintf(text, sizeof text, value >= 1e4 ? "%.0f" : "%.4g", value);
    return isfinite(value) ? cJSON_CreateRaw(text) : cJSON_CreateNull();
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

const cJSON *json_at(const cJSON *root, const char *path)
{
    char names[128], *rest = names;
    snprintf(names, sizeof names, "%s", path);
    while (root && rest)
        root = cJSON_GetObjectItemCaseSensitive(root, strsep(&rest, "."));
    return root;
}

const char *json_string_at(const cJSON *root, const char *path)
{
    const char *text = cJSON_GetStringValue(json_at(root, path));
    return text ? text : "";
}

bool json_same_string(const cJSON *a, const cJSON *b, const char *path)
{
    return strcmp(json_string_at(a, path), json_string_at(b, path)) == 0;
}

double json_number(const cJSON *item)
{
    return cJSON_IsRaw(item) ? strtod(item->valuestring, NULL) : cJSON_GetNumberValue(item);
}

double json_number_at(const cJSON *root, const char *path)
{
    return json_number(json_at(root, path));
}

const cJSON *json_first_at(const cJSON *root, const char *path)
{
    const cJSON *list = json_at(root, path);
    return cJSON_IsArray(list) ? list->child : NULL;
}

void json_set(cJSON *object, const char *name, cJSON *value)
{
    if (cJSON_HasObjectItem(object, name))
        cJSON_ReplaceItemInObject(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}

cJSON *json_append(cJSON *list)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    return item;
}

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
