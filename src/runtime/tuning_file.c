// The winners of `gpurun tune`: one JSON file for each device and target. Only values that were
// checked together are safe to use, so a file that is not as it was written is not used at all.
#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/file.h"
#include "runtime/numbers.h"

#include <cJSON.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCHEMA = 1, MAX_FILE_BYTES = 64 << 10 };

// The caller frees it. NULL if stored tuning is off, or there is no place for it.
static char *file_path(const gpurun_context_info *info)
{
    const char *chosen = getenv("GPURUN_TUNING");
    if (chosen && strcmp(chosen, "off") == 0)
        return NULL;
    char *name = gpurun_format("%.64s %.96s %s %s %u", info->device->platform, info->device->name,
                               info->path, info->schedule == GPURUN_SCHEDULE_CPU ? "cpu" : "gpu",
                               info->lanes);
    for (char *letter = name; letter && *letter; letter++)
        *letter = isascii(*letter) && isalnum(*letter) ? (char)(*letter | ' ') : '-';
    char *folder = chosen && *chosen ? strdup(chosen) : gpurun_cache_folder("tuning");
    char *path = name && folder ? gpurun_format("%s/%s.json", folder, name) : NULL;
    free(name);
    free(folder);
    return path;
}

// What the values were measured on. Cards of one name may differ in their units.
static cJSON *describe_device(const gpurun_context_info *info)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "name", info->device->name);
    cJSON_AddStringToObject(item, "platform", info->device->platform);
    cJSON_AddStringToObject(item, "driver", info->device->driver);
    cJSON_AddNumberToObject(item, "compute_units", info->device->compute_units);
    cJSON_AddStringToObject(item, "path", info->path);
    cJSON_AddStringToObject(item, "schedule",
                            info->schedule == GPURUN_SCHEDULE_CPU ? "cpu" : "gpu");
    cJSON_AddNumberToObject(item, "lanes", info->lanes);
    return item;
}

typedef struct {
    char text[17];
} checksum;

static checksum checksum_of(const char *parameters)
{
    checksum sum;
    snprintf(sum.text, sizeof sum.text, "%016" PRIx64, gpurun_hash(parameters));
    return sum;
}

// As "NAME=N,..".
static void join_parameters(const cJSON *parameters, char text[TUNING_TEXT_SIZE])
{
    text[0] = '\0';
    for (const cJSON *item = cJSON_IsObject(parameters) ? parameters->child : NULL; item;
         item = item->next)
        snprintf(text + strlen(text), TUNING_TEXT_SIZE - strlen(text), "%s%s=%.10g",
                 text[0] ? "," : "", item->string, cJSON_GetNumberValue(item));
}

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static const char *judge(const gpurun_context *context, const cJSON *root, const char *parameters)
{
    if (!cJSON_IsNumber(member(root, "schema")))
        return "broken";
    cJSON *device = describe_device(&context->info);
    bool current = cJSON_GetNumberValue(member(root, "schema")) == SCHEMA &&
                   cJSON_Compare(device, member(root, "device"), true);
    cJSON_Delete(device);
    const char *sum = cJSON_GetStringValue(member(root, "checksum"));
    return !current                                                ? "stale"
           : sum && strcmp(sum, checksum_of(parameters).text) == 0 ? "current"
                                                                   : "broken";
}

void gpurun_tuning_load(gpurun_context *context)
{
    gpurun_context_info *info = &context->info;
    info->tuning_file = context->tuning_file = file_path(info);
    info->stored_tuning = context->stored_tuning;
    size_t size;
    char *text =
        info->tuning_file ? gpurun_file_read(info->tuning_file, MAX_FILE_BYTES, &size) : NULL;
    bool absent = !text && (!info->tuning_file || errno == ENOENT || errno == ENOTDIR);
    cJSON *root = text ? cJSON_Parse(text) : NULL;
    join_parameters(member(root, "parameters"), context->stored_tuning);
    info->tuning_state = absent ? "absent" : judge(context, root, context->stored_tuning);
    if (strcmp(info->tuning_state, "current") != 0)
        context->stored_tuning[0] = '\0';
    cJSON_Delete(root);
    free(text);
}

static char *print_file(const gpurun_context_info *info, const tuning_overrides *values)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "schema", SCHEMA);
    cJSON_AddStringToObject(root, "version", gpurun_version());
    cJSON_AddItemToObject(root, "device", describe_device(info));
    cJSON *parameters = cJSON_AddObjectToObject(root, "parameters");
    for (unsigned i = 0; i < values->count; i++)
        cJSON_AddNumberToObject(parameters, values->entries[i].name, values->entries[i].value);
    char joined[TUNING_TEXT_SIZE];
    join_parameters(parameters, joined);
    cJSON_AddStringToObject(root, "checksum", checksum_of(joined).text);
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    return text;
}

gpurun_status gpurun_tuning_store(const gpurun_context *context, const char *tuning)
{
    if (!context)
        return INVALID("gpurun_tuning_store needs a context");
    const char *path = context->info.tuning_file;
    if (!path)
        return INVALID("there is no place for a tuning file; set GPURUN_TUNING to a folder");
    if (!tuning)
        return unlink(path) == 0 || errno == ENOENT
                   ? GPURUN_OK
                   : INVALID("cannot remove %s: %s", path, strerror(errno));
    tuning_overrides values;
    TRY(gpurun_tuning_check(tuning));
    TRY(gpurun_tuning_parse(tuning, &values));
    char *text = print_file(&context->info, &values);
    if (!text)
        return NO_HOST_MEMORY();
    bool written = gpurun_file_replace(path, text, strlen(text), "\n", 1);
    gpurun_status status =
        written ? GPURUN_OK : INVALID("cannot write %s: %s", path, strerror(errno));
    cJSON_free(text);
    return status;
}
