#include "bench/conclusions.h"
#include "bench/presence.h"
#include "bench/worker.h"
#include "commands/devices.h"
#include "formats/output_file.h"
#include "probe/probe.h"
#include "report/host_load.h"
#include "report/report.h"
#include "run/observation.h"
#include "selection.h"
#include "workloads/driver.h"
#include "workloads/stopwatch.h"

#include <limits.h>

static const option options[] = {
    {"quick", NULL, "only a small, an odd and a large size of each algorithm"},
    {"list", NULL, "show the cases, and run nothing"},
    {"cpu", NULL, "also time one CPU core, and find from what size the device is faster"},
    {"repeat", "N", "run every case in N rounds (default 1 to 13, by size and device)"},
    {"timeout", "SECONDS", "fail a case that takes longer in one round (default 600; 0 for never)"},
    {"output", "FILE", "also save the report as JSON"},
    {"no-roofline", NULL, "do not measure the device's peaks"},
    {"no-check", NULL, "do not check the results"},
    {"seed", "N", "for the input (default 0)"},
    CONTEXT_OPTIONS,
    {0},
};

// A question to a child about the devices, or about one of them.
typedef struct {
    bench_run *plan;
    cJSON *subject; // takes the answer
} inquiry;

static bool describe_devices(void *user, FILE *parent)
{
    const arguments *given = ((const inquiry *)user)->plan->given;
    selection chosen;
    if (!select_devices(given, false, &chosen))
        return false;
    int count = 0;
    gpurun_device_count(&count);
    worker_send(parent, json_count(count));
    for (int i = 0; i < chosen.count; i++) {
        cJSON *device = json_device_in_full(chosen.devices[i]);
        worker_send(parent, device);
        cJSON_Delete(device);
    }
    return true;
}

// The count of all devices comes first, and then each of the chosen.
static void receive_device(void *user, cJSON *message)
{
    const inquiry *asked = user;
    if (cJSON_IsNumber(message)) {
        asked->plan->device_count = message->valueint;
        cJSON_Delete(message);
    } else {
        cJSON_AddItemToArray(asked->subject, message);
    }
}

static bool measure_peaks(void *user, FILE *parent)
{
    const inquiry *asked = user;
    gpurun_context *context = NULL;
    roofline peaks;
    gpurun_observe(NULL); // a profile or a trace is about the cases
    int device = (int)json_number_at(asked->subject, "index");
    if (!presence_claim(device, asked->plan->device_count) ||
        !workload_open_context(asked->plan->given, device, &context))
        return false;
    if (option_text(asked->plan->given, "no-roofline"))
        return true;
    if (!roofline_measure(context, &peaks))
        return false;

    cJSON *answer = cJSON_CreateObject();
    cJSON_AddItemToObject(answer, "bandwidth_gb_s", json_figure(peaks.bandwidth_gb_s));
    cJSON_AddNumberToObject(answer, "cache_bytes", peaks.cache_bytes);
    cJSON *gflops = cJSON_AddObjectToObject(answer, "gflops");
    for (gpurun_precision each = GPURUN_PRECISION_F64; each < COUNT_OF(peaks.gflops); each++)
        if (peaks.gflops[each] > 0)
            cJSON_AddItemToObject(gflops, gpurun_precision_name(each),
                                  json_figure(peaks.gflops[each]));
    worker_send(parent, answer);
    return true;
}

static void receive_peaks(void *user, cJSON *peaks)
{
    cJSON_AddItemToObject(((inquiry *)user)->subject, "roofline", peaks);
}

// Options that a device refuses end the command here, before anything has been measured. A device
// that fails only goes without its roofline.
static bool survey_devices(bench_run *plan, cJSON *devices)
{
    if (!worker_run(describe_devices, receive_device, &(inquiry){plan, devices}))
        return false;
    for (cJSON *device = devices->child; device; device = device->next) {
        if (worker_run(measure_peaks, receive_peaks, &(inquiry){plan, device}))
            continue;
        if (failure_status() != EXIT_DEVICE_FAILED)
            return false;
        fprintf(stderr, "gpurun: %s gets no roofline: %s\n", json_string_at(device, "name"),
                failure_message());
        failure_clear();
        if (!presence_check(plan->device_count))
            return false;
    }
    return true;
}

static bool run_suite(bench_run plan, cJSON *report)
{
    cJSON *devices = cJSON_AddArrayToObject(report, "devices");
    cJSON *results = cJSON_AddArrayToObject(report, "results");
    cJSON *skipped = cJSON_AddArrayToObject(report, "skipped");
    cJSON *crossovers =
        option_text(plan.given, "cpu") ? cJSON_AddArrayToObject(report, "crossovers") : NULL;
    host_load before = host_load_now();
    if (!survey_devices(&plan, devices))
        return false;
    for (plan.device = devices->child; plan.device; plan.device = plan.device->next) {
        bench_run run = plan;
        bool finished = rounds_run(&run);
        conclude_rooflines(&run);
        conclude_crossovers(&run, crossovers);
        for (int i = 0; i < run.cases->count; i++)
            cJSON_AddItemToArray(json_at(run.outcomes[i], "reason") ? skipped : results,
                                 run.outcomes[i]);
        if (!finished)
            return false;
    }
    host_load_record(before, report);
    if (!results->child && skipped->child)
        return fail_input("no case can run; %s: %s", json_string_at(skipped->child, "name"),
                          json_string_at(skipped->child, "reason"));
    return results->child ||
           fail_input("those sizes are only for a GPU with 4 GB or more of its own");
}

static void list_cases(const case_list *cases, cJSON *list)
{
    for (const bench_case *each = cases->at; each < cases->at + cases->count; each++) {
        cJSON *item = json_append(list);
        cJSON_AddStringToObject(item, "name", each->name);
        cJSON_AddStringToObject(item, "suite", each->quick ? "quick" : each->huge ? "gpu" : "full");
        cJSON_AddStringToObject(item, "command", each->line);
    }
}

// The profile is ended here, so that the file has it too.
static bool save(cJSON *report, output_file *saved)
{
    bool observed = observation_finish(report);
    observation_close();
    return observed && report_print(report, FORMAT_JSON, saved->stream) &&
           output_file_commit(saved);
}

static bool run(const arguments *given, cJSON *report)
{
    static case_list cases;
    uint64_t rounds = 0, timeout_s = USUAL_LIMIT_S, seed;
    if (!option_number(given, "repeat", 1, MAX_SAMPLES, &rounds) ||
        !option_number(given, "timeout", 0, INT_MAX, &timeout_s) ||
        !option_number(given, "seed", 0, UINT64_MAX, &seed) || !cases_choose(given, &cases))
        return false;
    if (option_text(given, "list")) {
        list_cases(&cases, cJSON_AddArrayToObject(report, "cases"));
        return true;
    }
    const char *path = option_text(given, "output");
    output_file saved = {0};
    bench_run plan = {given, &cases, .rounds = (int)rounds, .timeout_s = (unsigned)timeout_s};
    bool done = (!path || output_file_open(&saved, path)) && run_suite(plan, report) &&
                (!path || save(report, &saved));
    output_file_close(&saved);
    return done;
}

const command bench_command = {
    .name = "bench",
    .operands = "[PATTERN..]",
    .summary = "Run every workload at many sizes, into one report",
    .examples = "gpurun bench --quick > base.json\n"
                "gpurun bench --device=all --cpu --output=all.json --format=table\n"
                "gpurun bench sort/radix 'matmul/*16'\n",
    .options = {options, selection_options},
    .max_files = MAX_CASES,
    .run = run,
};
