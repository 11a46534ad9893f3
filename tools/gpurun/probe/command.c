// gpurun probe
#include "probe/catalogue.h"
#include "report/host_load.h"
#include "selection.h"
#include "workloads/driver.h"

static const option probe_options[] = {CONTEXT_OPTIONS, {0}};

static bool probe_device(const arguments *given, const gpurun_device *device, cJSON *probes)
{
    gpurun_context *context = NULL;
    bool done =
        workload_open_context(given, device->index, &context) &&
        probes_measure(context, (const char *const *)given->files, given->file_count, probes) &&
        succeeded(gpurun_context_check_tuning(context));
    gpurun_context_close(context);
    return done;
}

static bool run(const arguments *given, cJSON *report)
{
    for (int i = 0; i < given->file_count; i++)
        if (!probe_find(given->files[i]))
            return false;
    selection chosen;
    if (!select_devices(given, false, &chosen))
        return false;
    cJSON *probes = cJSON_AddArrayToObject(report, "probes");
    host_load before = host_load_now();
    for (int i = 0; i < chosen.count; i++)
        if (!probe_device(given, chosen.devices[i], probes))
            return false;
    host_load_record(before, report);
    probes_passed(probes); // sets the exit status; the report is printed either way
    return true;
}

const command probe_command = {
    .name = "probe",
    .operands = "[NAME..]",
    .summary = "Measure why a device behaves as it does: peaks, caches, warps, latencies",
    .examples = "gpurun probe --format=table\n"
                "gpurun probe bandwidth arithmetic matrix --device=all\n"
                "gpurun probe latency line-size > caches.json\n",
    .options = {selection_options, probe_options},
    .max_files = 64,
    .run = run,
};
