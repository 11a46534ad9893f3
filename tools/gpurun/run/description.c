// A trial as a result in the report.
#include "run/json_range.h"
#include "run/trial.h"

#include <math.h>

static cJSON *json_settings(const setting *list)
{
    cJSON *object = cJSON_CreateObject();
    for (; list; list = list->next)
        cJSON_AddItemToObject(object, list->name, json_text(list->value));
    return object;
}

static cJSON *describe_steps(const trial *self)
{
    cJSON *steps = cJSON_CreateArray();
    for (const launch *step = self->launches; step; step = step->next) {
        cJSON *item = json_append(steps);
        cJSON *files = cJSON_AddArrayToObject(item, "files");
        for (const setting *file = step->plan->files; file; file = file->next)
            cJSON_AddItemToArray(files, json_text(file->name));
        cJSON_AddItemToObject(item, "kernel", json_text(step->signature.name));
        cJSON_AddItemToObject(item, "defines", json_settings(step->defines));
        cJSON_AddItemToObject(item, "global", json_range(step->args.global));
        if (step->args.local[0])
            cJSON_AddItemToObject(item, "local", json_range(step->args.local));
        cJSON_AddItemToObject(item, "median_ms",
                              json_figure(median_of(step->samples, self->sample_count)));
    }
    return steps;
}

// With nothing to compare, a run that broke no rule has still not been shown to be right.
static cJSON *describe_check(const trial *self, const cJSON *outputs)
{
    bool compared = false;
    for (const cJSON *output = outputs->child; output; output = output->next)
        compared = compared || json_at(output, "compared_with");
    const test_plan *test = self->test;
    const char *method =
        self->settings->sanitize ? "poison and Oclgrind" : "poison and guard zones";
    if (compared && (test->rtol > 0 || test->atol > 0))
        method = keep_text("within rtol %g and atol %g, with %s", test->rtol, test->atol, method);
    else
        method =
            keep_text(compared ? "exact, with %s" : "%s alone: no values are expected", method);

    cJSON *check = cJSON_CreateObject();
    cJSON_AddStringToObject(check, "status",
                            self->faults                           ? "failed"
                            : compared || self->settings->sanitize ? "passed"
                                                                   : "skipped");
    cJSON_AddStringToObject(check, "method", method);
    if (self->faults)
        cJSON_AddItemToObject(check, "detail", json_text(self->faults));
    return check;
}

static cJSON *describe_times(const trial *self, double *median)
{
    double sums[MAX_SAMPLES] = {0}, least = INFINITY;
    cJSON *samples = cJSON_CreateArray(), *times = cJSON_CreateObject();
    for (unsigned i = 0; i < self->sample_count; i++) {
        for (const launch *step = self->launches; step; step = step->next)
            sums[i] += step->samples[i];
        cJSON_AddItemToArray(samples, json_figure(sums[i]));
        least = fmin(least, sums[i]);
    }
    *median = median_of(sums, self->sample_count);
    cJSON_AddItemToObject(times, "median", json_figure(*median));
    cJSON_AddItemToObject(times, "min", json_figure(least));
    cJSON_AddItemToObject(times, "samples", samples);
    cJSON_AddItemToObject(times, "build", json_figure(self->build_ms));
    cJSON_AddItemToObject(times, "upload", json_figure(self->upload_ms));
    cJSON_AddItemToObject(times, "download", json_figure(self->download_ms));
    return times;
}

// The first of the rates is the result's throughput.
static void add_rate(cJSON *result, const char *key, uint64_t amount, double ms, const char *unit)
{
    if (amount == 0)
        return;
    double rate = (double)amount / ms / 1e6;
    cJSON_AddItemToObject(result, key, json_figure(rate));
    if (json_at(result, "throughput"))
        return;
    cJSON *throughput = cJSON_AddObjectToObject(result, "throughput");
    cJSON_AddItemToObject(throughput, "value", json_figure(rate));
    cJSON_AddStringToObject(throughput, "unit", unit);
}

cJSON *trial_describe(trial *self, cJSON *outputs)
{
    const gpurun_context_info *info = gpurun_context_about(self->context);
    cJSON *result = cJSON_CreateObject();
    cJSON_AddItemToObject(result, "name", json_text(self->name));
    cJSON_AddStringToObject(result, "algorithm", "run");
    cJSON_AddItemToObject(result, "params", json_settings(self->point));
    cJSON_AddStringToObject(result, "path", info->path);
    cJSON_AddNumberToObject(result, "lanes", info->lanes);
    cJSON_AddItemToObject(result, "device", json_device(info->device));
    cJSON_AddItemToObject(result, "steps", describe_steps(self));
    cJSON_AddItemToObject(result, "outputs", outputs);
    cJSON_AddItemToObject(result, "check", describe_check(self, outputs));
    if (self->findings)
        cJSON_AddItemToObject(result, "sanitizer", cJSON_Duplicate(self->findings, true));
    cJSON_AddItemToObject(result, "time_ms", describe_times(self, &self->median_ms));
    cJSON_AddStringToObject(result, "clock", self->host_clock ? "host" : "device");
    add_rate(result, "gflop_per_s", self->flops, self->median_ms, "GFLOP/s");
    add_rate(result, "gb_per_s", self->bytes, self->median_ms, "GB/s");
    return result;
}
