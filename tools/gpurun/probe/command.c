// gpurun probe
#include "probe/catalogue.h"
#include "selection.h"

static const option probe_options[] = {
    {"memory-limit", "BYTES", "use at most this much device memory, such as 512M"},
    {"path", "PATH", "use only these capabilities; `gpurun devices` lists the paths"},
    {"schedule", "gpu|cpu", "force the kernels' shape"},
    {"lanes", "N", "force the warp width: a power of two up to 64"},
    {"kernel-dir", "DIR", "read the .cl files from this copy of cl/"},
    {0},
};

static bool probe_device(const arguments *given, const gpurun_device *device, cJSON *probes)
{
    char index[16];
    snprintf(index, sizeof index, "%d", device->index);
    uint64_t lanes = 0;
    int schedule = -1;
    gpurun_context_args args = {.device = index,
                                .path = option_text(given, "path"),
                                .kernel_dir = option_text(given, "kernel-dir")};
    if (!option_number(given, "lanes", 1, 64, &lanes) ||
        !option_choice(given, "schedule", &schedule) ||
        !option_number(given, "memory-limit", 4096, UINT64_MAX, &args.memory_limit))
        return false;
    args.lanes = lanes;
    args.schedule = GPURUN_SCHEDULE_GPU + schedule;
    gpurun_context *context = NULL;
    bool done =
        succeeded(gpurun_context_open(&args, &context)) &&
        probes_measure(context, (const char *const *)given->files, given->file_count, probes);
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
    for (int i = 0; i < chosen.count; i++)
        if (!probe_device(given, chosen.devices[i], probes))
            return false;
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
