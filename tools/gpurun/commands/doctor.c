#include "commands/diagnosis.h"
#include "report/report.h"
#include "selection.h"
#include "watchdog.h"
#include "workloads/workload.h"

static bool fail_with_findings(const cJSON *findings)
{
    char text[8192] = "";
    size_t used = 0;
    for (const cJSON *each = findings->child; each && used < sizeof text; each = each->next)
        used += snprintf(text + used, sizeof text - used, "\n  problem: %s\n      fix: %s",
                         cJSON_GetStringValue(json_at(each, "problem")),
                         cJSON_GetStringValue(json_at(each, "fix")));
    return fail(EXIT_NO_DEVICE, "there is no OpenCL device%s", text);
}

// A device that cannot run at all is a result too, so that the others are still tried.
static void try_device(const gpurun_device *device, cJSON *results)
{
    char selector[32];
    snprintf(selector, sizeof selector, "--device=%d", device->index);
    char *words[] = {"reduce", "--size=300007", "--type=u32", "--repeat=3", selector};
    arguments given;
    if (arguments_parse(command_find(words[0]), COUNT_OF(words), words, &given) &&
        workload_measure(&given, results))
        return;

    cJSON_AddItemToArray(results,
                         json_failed_result(words[0], json_device(device), failure_message()));
    failure_clear();
}

static bool run(const arguments *given, cJSON *report)
{
    cJSON *findings = cJSON_AddArrayToObject(report, "findings");
    watchdog_start();
    diagnose(findings);
    if (!gpurun_device_at(0))
        return fail_with_findings(findings);

    selection chosen;
    if (!select_devices(given, true, &chosen))
        return false;
    cJSON *results = cJSON_AddArrayToObject(report, "results");
    for (int i = 0; i < chosen.count; i++)
        try_device(chosen.devices[i], results);
    return true;
}

const command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Say why a device is missing and how to fix it, then try each device",
    .examples = "gpurun doctor --format=table\n",
    .options = {selection_options},
    .run = run,
};
