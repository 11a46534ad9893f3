#include "commands/devices.h"

#include "report/report.h"
#include "selection.h"

static cJSON *text_or_null(const char *text)
{
    return text[0] ? json_text(text) : cJSON_CreateNull();
}

static cJSON *describe_memory(const gpurun_device *device)
{
    cJSON *memory = cJSON_CreateObject();
    cJSON_AddItemToObject(memory, "global_bytes", json_count(device->global_bytes));
    cJSON_AddItemToObject(memory, "cache_bytes", json_count(device->cache_bytes));
    cJSON_AddItemToObject(memory, "cache_line_bytes", json_count(device->cache_line_bytes));
    cJSON_AddItemToObject(memory, "local_bytes", json_count(device->local_bytes));
    cJSON_AddItemToObject(memory, "constant_bytes", json_count(device->constant_bytes));
    cJSON_AddBoolToObject(memory, "shared_with_host", device->shares_host_memory);
    return memory;
}

static cJSON *describe_limits(const gpurun_device *device)
{
    cJSON *limits = cJSON_CreateObject();
    cJSON_AddItemToObject(limits, "allocation_bytes", json_count(device->max_allocation_bytes));
    cJSON_AddItemToObject(limits, "group_size", json_count(device->max_group_size));
    cJSON_AddItemToObject(limits, "group_extent", json_counts(device->max_group_extent, 3));
    cJSON_AddItemToObject(limits, "image_extent", json_counts(device->max_image_extent, 2));
    return limits;
}

cJSON *json_device_in_full(const gpurun_device *device)
{
    cJSON *item = json_device(device);
    cJSON_AddItemToObject(item, "opencl", json_text(device->opencl));
    cJSON_AddItemToObject(item, "architecture", text_or_null(device->architecture));
    cJSON_AddItemToObject(item, "generation", text_or_null(device->generation));
    cJSON_AddItemToObject(item, "pci_address", text_or_null(device->pci_address));
    if (device->duplicate_of >= 0)
        cJSON_AddNumberToObject(item, "duplicate_of", device->duplicate_of);
    cJSON_AddNumberToObject(item, "compute_units", device->compute_units);
    cJSON_AddNumberToObject(item, "clock_mhz", device->clock_mhz);
    cJSON_AddNumberToObject(item, "lanes", device->lanes);
    cJSON_AddItemToObject(item, "memory", describe_memory(device));
    cJSON_AddItemToObject(item, "limits", describe_limits(device));
    cJSON_AddBoolToObject(item, "fp64", device->fp64);
    cJSON_AddBoolToObject(item, "fp16", device->fp16);
    cJSON_AddBoolToObject(item, "matrix_cores", device->matrix_cores);
    cJSON_AddBoolToObject(item, "ray_tracing_cores", device->ray_tracing_cores);
    cJSON *paths = cJSON_AddArrayToObject(item, "paths");
    for (const char *const *path = device->paths; *path; path++)
        cJSON_AddItemToArray(paths, cJSON_CreateString(*path));
    return item;
}

static bool run(const arguments *given, cJSON *report)
{
    selection chosen;
    if (!select_devices(given, true, &chosen))
        return false;
    cJSON *devices = cJSON_AddArrayToObject(report, "devices");
    for (int i = 0; i < chosen.count; i++)
        cJSON_AddItemToArray(devices, json_device_in_full(chosen.devices[i]));
    return true;
}

const command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "List the OpenCL devices and what each can do",
    .examples = "gpurun devices --format=table\n"
                "gpurun devices --device=gpu\n",
    .options = {selection_options},
    .run = run,
};
