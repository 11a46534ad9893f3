#include "bench/rounds.h"

#include "bench/presence.h"
#include "bench/worker.h"
#include "progress.h"
#include "report/report.h"
#include "workloads/driver.h"
#include "workloads/stopwatch.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 5, QUICK_CPU_ROUNDS = 13 }; // a CPU is noisier
enum { LONGEST_CPU_MS = 100 };              // after which a series' larger sizes go without --cpu
#define HUGE_BYTES (3.5 * (1 << 30))

typedef struct {
    bench_run *run;
    int round, round_count;
    int next; // the case that is running, or the count of cases at the round's end
    progress_bar progress;
} schedule;

static bool is_timed(const cJSON *outcome)
{
    return json_at(outcome, "time_ms") && !json_at(outcome, "check.detail");
}

static bool is_cpu(const cJSON *device)
{
    return strcmp(json_string_at(device, "type"), "cpu") == 0;
}

static bool takes_huge_cases(const cJSON *device)
{
    return !is_cpu(device) && !cJSON_IsTrue(json_at(device, "memory.shared_with_host")) &&
           json_number_at(device, "memory.global_bytes") >= HUGE_BYTES;
}

// Where the quick cases have more rounds, the others' are spread evenly among them. The huge ones
// are steady, and slow to set up, so one round is enough.
static bool is_due(const schedule *plan, int index)
{
    const bench_run *run = plan->run;
    const bench_case *which = &run->cases->at[index];
    if (plan->round == 0)
        return !which->huge || takes_huge_cases(run->device);
    if (which->huge && !run->rounds)
        return false;
    int stride = which->quick || run->rounds ? 1 : (plan->round_count - 1) / (ROUNDS - 1);
    return is_timed(run->outcomes[index]) && plan->round % stride == 0;
}

static void advance(schedule *plan)
{
    do
        plan->next++;
    while (plan->next < plan->run->cases->count && !is_due(plan, plan->next));
}

// The device, as results name it.
static cJSON *device_label(const cJSON *device)
{
    static const char *const fields[] = {"index", "name", "vendor", "type", "platform", "driver"};
    cJSON *label = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        cJSON_AddItemToObject(label, fields[i], cJSON_Duplicate(json_at(device, fields[i]), false));
    return label;
}

// Turns the recorded failure into the running case's outcome. In the first round, bad input means
// that the device has too little memory for it, or lacks its type.
static cJSON *outcome_of_failure(const schedule *plan)
{
    const char *name = plan->run->cases->at[plan->next].name;
    cJSON *device = device_label(plan->run->device), *outcome;
    if (failure_status() == EXIT_BAD_INPUT && plan->round == 0) {
        outcome = cJSON_CreateObject();
        cJSON_AddStringToObject(outcome, "name", name);
        cJSON_AddItemToObject(outcome, "device", device);
        cJSON_AddItemToObject(outcome, "reason", json_text(failure_message()));
    } else {
        outcome = json_failed_result(name, device, failure_message());
    }
    failure_clear();
    return outcome;
}

// A round gives one sample, its fastest run: what disturbs a run only ever slows it.
static void keep_fastest(cJSON *round)
{
    cJSON *samples = cJSON_CreateArray();
    cJSON_AddItemToArray(samples, json_figure(json_number_at(round, "time_ms.min")));
    json_set(cJSON_GetObjectItem(round, "time_ms"), "samples", samples);
}

static void add_round(cJSON *result, const cJSON *round)
{
    cJSON *times = cJSON_GetObjectItem(result, "time_ms");
    cJSON_AddItemToArray(cJSON_GetObjectItem(times, "samples"),
                         json_figure(json_number_at(round, "time_ms.min")));
    const cJSON *busy_cores = json_first_at(round, "busy_cores");
    if (busy_cores && json_at(result, "busy_cores"))
        cJSON_AddItemToArray(cJSON_GetObjectItem(result, "busy_cores"),
                             json_figure(json_number(busy_cores)));
    else // the list has every round, or none
        cJSON_DeleteItemFromObject(result, "busy_cores");

    static const char *const least[] = {"min", "upload"};
    for (size_t i = 0; i < COUNT_OF(least); i++)
        json_set(times, least[i],
                 json_figure(fmin(json_number_at(times, least[i]),
                                  json_number_at(json_at(round, "time_ms"), least[i]))));
}

static void record(schedule *plan, cJSON *outcome)
{
    cJSON **kept = &plan->run->outcomes[plan->next];
    if (*kept && is_timed(outcome)) {
        add_round(*kept, outcome);
        cJSON_Delete(outcome);
    } else {
        cJSON_Delete(*kept);
        *kept = outcome;
        if (is_timed(outcome))
            keep_fastest(outcome);
    }
    advance(plan);
}

// A huge case could take one core minutes, unless a smaller size has shown that it will not.
static bool wants_cpu(const schedule *plan)
{
    const bench_run *run = plan->run;
    const bench_case *cases = run->cases->at, *which = &cases[plan->next];
    double longest_ms = NAN;
    for (int i = plan->next - 1; i >= 0 && cases[i].series == which->series; i--)
        longest_ms = fmax(longest_ms, json_number_at(run->outcomes[i], "cpu.time_ms"));
    return plan->round == 0 && option_text(run->given, "cpu") &&
           (isnan(longest_ms) ? !which->huge : longest_ms <= LONGEST_CPU_MS);
}

// Every round has the same input, so the first one's check stands for all.
static bool measure(const schedule *plan, gpurun_context *context, bool with_cpu, cJSON *results)
{
    const char *seed = option_text(plan->run->given, "seed");
    bool checked = plan->round == 0 && !option_text(plan->run->given, "no-check");
    char line[320], *words[CASE_WORDS];
    snprintf(line, sizeof line, "%s --seed=%.64s%s%s", plan->run->cases->at[plan->next].line,
             seed ? seed : "0", checked ? "" : " --no-check", with_cpu ? " --cpu" : "");
    arguments given;
    return case_parse(line, words, &given) && workload_measure_round(&given, context, results);
}

// NULL after a failure.
static cJSON *run_case(const schedule *plan, gpurun_context *context)
{
    cJSON *results = cJSON_CreateArray();
    bool with_cpu = wants_cpu(plan), done = measure(plan, context, with_cpu, results);
    if (!done && with_cpu && failure_status() == EXIT_BAD_INPUT) { // too large for one core?
        failure_clear();
        done = measure(plan, context, false, results);
    }
    if (done && json_number_at(results->child, "chunks") > 1)
        done = fail_input("it does not fit the device's memory at once");
    cJSON *result = done ? cJSON_DetachItemFromArray(results, 0) : NULL;
    cJSON_Delete(results);
    gpurun_context_trim(context);
    return result;
}

// In the child. It stops after a failed case, since a fault may have spoilt the context.
static bool run_cases(void *user, FILE *parent)
{
    schedule *plan = user;
    const bench_run *run = plan->run;
    gpurun_context *context = NULL;
    int device = (int)json_number_at(run->device, "index");
    if (!presence_claim(device, run->device_count))
        return false;
    while (plan->next < run->cases->count) {
        worker_limit(run->timeout_s);
        if (!context && !workload_open_context(run->given, device, &context))
            return false;
        cJSON *outcome = run_case(plan, context);
        if (!outcome && failure_status() != EXIT_BAD_INPUT)
            return false;
        outcome = outcome ? outcome : outcome_of_failure(plan);
        worker_send(parent, outcome);
        record(plan, outcome);
        if (option_text(run->given, "tune")) { // so that each case says whether it uses them
            gpurun_context_close(context);
            context = NULL;
        }
    }
    gpurun_context_close(context);
    return true;
}

static void show_progress(schedule *plan)
{
    const case_list *cases = plan->run->cases;
    if (plan->next < cases->count)
        progress_show(&plan->progress,
                      (plan->round + (double)plan->next / cases->count) / plan->round_count,
                      cases->at[plan->next].name);
}

static void receive(void *plan, cJSON *outcome)
{
    record(plan, outcome);
    show_progress(plan);
}

static double median_of_list(const cJSON *list)
{
    double values[MAX_SAMPLES];
    unsigned count = 0;
    for (const cJSON *item = list->child; item; item = item->next)
        values[count++] = json_number(item);
    return median_of(values, count);
}

// Brings the first round's figures into line with all the samples.
static void sum_up(cJSON *result)
{
    cJSON *times = cJSON_GetObjectItem(result, "time_ms"),
          *cpu = cJSON_GetObjectItem(result, "cpu");
    double median = median_of_list(json_at(times, "samples"));
    double gain = json_number_at(times, "median") / median;
    json_set(times, "median", json_figure(median));
    json_set(cJSON_GetObjectItem(result, "throughput"), "value",
             json_figure(gain * json_number_at(result, "throughput.value")));
    cJSON_AddNumberToObject(result, "rounds", cJSON_GetArraySize(json_at(times, "samples")));
    static const char *const previews[] = {"value", "output", "values"};
    for (size_t i = 0; i < COUNT_OF(previews); i++)
        cJSON_DeleteItemFromObject(result, previews[i]);
    if (!cpu)
        return;
    double transfers = json_number_at(times, "upload") + json_number_at(times, "download");
    json_set(cpu, "speedup", json_figure(json_number_at(cpu, "time_ms") / median));
    json_set(cpu, "speedup_with_transfers",
             json_figure(json_number_at(cpu, "time_ms") / (median + transfers)));
}

// After a failed case, a new process goes on with the next.
static bool run_round(schedule *plan)
{
    plan->next = -1;
    advance(plan);
    show_progress(plan);
    while (plan->next < plan->run->cases->count) {
        if (worker_run(run_cases, receive, plan) || plan->next == plan->run->cases->count)
            break;
        receive(plan, outcome_of_failure(plan));
        if (!presence_check(plan->run->device_count))
            return false;
    }
    failure_clear(); // of a child that had sent all its results
    return true;
}

bool rounds_run(bench_run *run)
{
    schedule plan = {
        .run = run,
        .round_count = run->rounds           ? run->rounds
                       : is_cpu(run->device) ? QUICK_CPU_ROUNDS
                                             : ROUNDS,
    };
    while (plan.round < plan.round_count && run_round(&plan))
        plan.round++;
    progress_end(&plan.progress);
    for (int i = 0; i < run->cases->count; i++)
        if (is_timed(run->outcomes[i]))
            sum_up(run->outcomes[i]);
    return plan.round == plan.round_count;
}
