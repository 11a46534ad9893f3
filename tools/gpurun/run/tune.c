// `gpurun tune`: finds faster parameters for the built-in algorithms, and stores them.
#include "progress.h"
#include "report/report.h"
#include "run/tuner.h"
#include "workloads/driver.h"
#include "workloads/input.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#define USUAL_BUDGET_S 300.0

static const option tune_options[] = {
    {"budget", "SECONDS", "stop within this time (default 300)"},
    {"size", "N", "time the named algorithms at this size instead of their default"},
    {"show", NULL, "only report what is stored"},
    {"reset", NULL, "only forget what is stored for these algorithms"},
    {"path", "PATH", "tune for these capabilities alone"},
    {"schedule", "gpu|cpu", "tune for this shape of the kernels"},
    {"lanes", "N", "tune for this warp width"},
    {0},
};

typedef struct {
    const arguments *given;
    cJSON *report;
    double start_ms, end_ms;
    int turns_left; // an algorithm on a device is one
    progress_bar progress;

    const gpurun_context_info *info;
    setting *stored;
} session;

static bool measure(void *user, const char *line, const char *tuning, double *ms)
{
    session *self = user;
    double share = (gpurun_clock_ms() - self->start_ms) / (self->end_ms - self->start_ms);
    progress_show(&self->progress, share < 1 ? share : 1, keep_text("%.32s", line));
    const gpurun_context_info *info = self->info;
    char *rest = keep_text("%s --tune=%s --device=%d --path=%s --schedule=%s --lanes=%u", line,
                           tuning, info->device->index, info->path,
                           info->schedule == GPURUN_SCHEDULE_CPU ? "cpu" : "gpu", info->lanes);
    char *words[MAX_OPTIONS] = {0};
    int count = 0;
    while (rest && count + 1 < MAX_OPTIONS)
        words[count++] = strsep(&rest, " ");

    arguments given;
    cJSON *report = cJSON_CreateObject(), *results = cJSON_AddArrayToObject(report, "results");
    bool done = arguments_parse(command_find(words[0]), count, words, &given) &&
                workload_measure(&given, results) && report_checks_passed(report);
    *ms = json_number_at(results->child, "time_ms.median");
    cJSON_Delete(report);
    return done;
}

static bool fits(const char *pattern, const tunable_algorithm *algorithm)
{
    return fnmatch(pattern, algorithm->name, FNM_LEADING_DIR) == 0;
}

static bool is_chosen(const arguments *given, const tunable_algorithm *algorithm)
{
    bool chosen = given->file_count == 0;
    for (int i = 0; i < given->file_count; i++)
        chosen = chosen || fits(given->files[i], algorithm);
    return chosen;
}

static bool check_pattern(const char *pattern)
{
    const char *names = NULL;
    for (const tunable_algorithm *each = tunable_algorithms; each->name; each++) {
        if (fits(pattern, each))
            return true;
        names = keep_joined(names, ", ", each->name);
    }
    return fail_input("\"%s\" fits none of the algorithms: %s", pattern, names);
}

static bool count_chosen(const arguments *given, int *count)
{
    for (int i = 0; i < given->file_count; i++)
        if (!check_pattern(given->files[i]))
            return false;
    for (const tunable_algorithm *each = tunable_algorithms; each->name; each++)
        *count += is_chosen(given, each);
    return true;
}

// An algorithm's parameters were checked together, so they are replaced together.
static bool store(session *self, gpurun_context *context, const tunable_algorithm *algorithm,
                  const setting *winner)
{
    const setting *on_gpu = tuning_settings(algorithm->gpu_axes, " ");
    const setting *on_cpu = tuning_settings(algorithm->cpu_axes, " ");
    setting *kept = NULL;
    for (const setting *each = self->stored; each; each = each->next)
        if (!setting_value(on_gpu, each->name) && !setting_value(on_cpu, each->name) &&
            gpurun_tuning_check(keep_text("%s=1", each->name)) == GPURUN_OK)
            setting_put(&kept, each->name, each->value);
    for (; winner; winner = winner->next)
        setting_put(&kept, winner->name, winner->value);
    self->stored = kept;
    return succeeded(gpurun_tuning_store(context, tuning_text(kept)));
}

static bool tune_algorithm(session *self, gpurun_context *context, const tunable_algorithm *listed)
{
    tunable_algorithm algorithm = *listed;
    const char *size = option_text(self->given, "size");
    if (size)
        algorithm.timed = keep_text("%s --size=%s", algorithm.timed, size);
    cJSON *entry = json_append(cJSON_GetObjectItemCaseSensitive(self->report, "tuning"));
    cJSON_AddStringToObject(entry, "name", algorithm.name);
    cJSON_AddItemToObject(entry, "device", json_device(self->info->device));

    // Most algorithms find no winner, and leave the rest of their share to the others.
    double now = gpurun_clock_ms(), share = (self->end_ms - now) / self->turns_left--;
    tuner search = {measure, self, now + share * (self->turns_left ? 0.8 : 0.5), self->end_ms};
    tuner_verdict verdict;
    if (!tuner_run(&search, &algorithm, self->info->schedule == GPURUN_SCHEDULE_CPU, entry,
                   &verdict))
        return failure_prefix("%s: ", algorithm.timed);
    return !verdict.settled || store(self, context, listed, verdict.winner);
}

static void describe_file(const session *self)
{
    const gpurun_context_info *info = self->info;
    cJSON *entry = json_append(cJSON_GetObjectItemCaseSensitive(self->report, "files"));
    cJSON_AddItemToObject(entry, "device", json_device(info->device));
    if (info->tuning_file)
        cJSON_AddItemToObject(entry, "file", json_text(info->tuning_file));
    cJSON_AddStringToObject(entry, "state", info->tuning_state);
    cJSON_AddStringToObject(entry, "parameters", info->stored_tuning);
}

static bool open_device(session *self, const gpurun_device *device, gpurun_context **context)
{
    bool done = workload_open_context(self->given, device->index, context);
    self->info = gpurun_context_about(*context);
    return done;
}

static bool change_file(session *self, gpurun_context *context)
{
    const arguments *given = self->given;
    bool reset = option_text(given, "reset");
    if (reset && given->file_count == 0)
        return succeeded(gpurun_tuning_store(context, NULL));
    // Finds out before the work whether its result can be kept.
    self->stored = tuning_settings(self->info->stored_tuning, ",");
    bool done = store(self, context, &(tunable_algorithm){.gpu_axes = "", .cpu_axes = ""}, NULL);
    for (const tunable_algorithm *each = tunable_algorithms; done && each->name; each++)
        if (is_chosen(given, each))
            done = reset ? store(self, context, each, NULL) : tune_algorithm(self, context, each);
    return done;
}

static bool tune_device(session *self, const gpurun_device *device)
{
    gpurun_context *context = NULL;
    bool done = open_device(self, device, &context);
    if (done && !option_text(self->given, "show")) {
        done = change_file(self, context);
        gpurun_context_close(context);
        context = NULL;
        done = done && open_device(self, device, &context); // to report what the library now finds
    }
    if (done)
        describe_file(self);
    gpurun_context_close(context);
    return done;
}

static bool check_size(const arguments *given)
{
    const char *size = option_text(given, "size");
    array_shape shape;
    if (size && given->file_count == 0)
        return fail_input("--size counts elements for some algorithms and a matrix's side for "
                          "others, so name those to tune, as in `gpurun tune sort --size=%s`",
                          size);
    return !size || parse_shape(size, &shape);
}

static bool tune(const arguments *given, cJSON *report)
{
    session self = {.given = given, .report = report, .start_ms = gpurun_clock_ms()};
    double budget_s = USUAL_BUDGET_S;
    selection devices = {0};
    bool done = option_reals(given, "budget", 1, &budget_s) &&
                (budget_s > 0 || fail_input("--budget must be above zero")) &&
                (!option_text(given, "show") || !option_text(given, "reset") ||
                 fail_input("give --show or --reset, not both")) &&
                check_size(given) && count_chosen(given, &self.turns_left) &&
                select_devices(given, false, &devices);
    self.end_ms = self.start_ms + budget_s * 1e3;
    self.turns_left *= devices.count;
    cJSON_AddArrayToObject(report, "tuning");
    cJSON_AddArrayToObject(report, "files");
    for (int i = 0; done && i < devices.count; i++)
        done = tune_device(&self, devices.devices[i]);
    progress_end(&self.progress);
    keep_release();
    return done;
}

const command tune_command = {
    .name = "tune",
    .operands = "[PATTERN..]",
    .summary = "Find and store faster parameters for the algorithms on this device",
    .examples = "gpurun tune\n"
                "gpurun tune sort scan --budget=60 --format=table\n"
                "gpurun tune --show --device=all\n",
    .options = {tune_options, selection_options},
    .max_files = INT_MAX,
    .run = tune,
};
