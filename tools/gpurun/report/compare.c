#include "command.h"
#include "report/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const option options[] = {
    {"threshold", "PERCENT", "the least change that counts (default 10, and 25 on a CPU)"},
    {"strict", NULL, "also fail if a case looks slower, but noise could explain it"},
    {0},
};

static const char *const verdict_names[VERDICTS] = {"failed", "missing", "slower", "inconclusive",
                                                    "faster", "same",    "new"};

enum { MOST_SIDE_BY_SIDE = 256 }; // pairs of devices

typedef struct {
    double threshold; // NaN to choose by device
    bool gate;        // the reports share a device
    bool strict;
    bool namesakes; // one of the reports has several devices of one model
    cJSON *cases[VERDICTS];
    int suspects; // inconclusive cases that look slower
    const char *first_suspect;
} comparison;

static bool read_threshold(const arguments *given, double *threshold)
{
    const char *text = option_text(given, "threshold");
    char *end = NULL;
    double percent = text ? strtod(text, &end) : NAN;
    *threshold = percent / 100;
    if (text &&
        (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 1e6)))
        return fail_input("--threshold takes a percentage such as 10 or 2.5%%, not \"%s\"", text);
    if (text && percent > 0 && percent < 1 && !*end)
        return fail_input("--threshold is in percent: write %g%% or %g%%", 100 * percent, percent);
    return true;
}

static cJSON *device_of(const subject *about)
{
    return about ? json_text(json_string_at(about->device, "name")) : cJSON_CreateNull();
}

static const char *detail_of(const judgement *made, const char *name, side next)
{
    if (made->outcome == FAILED)
        return json_string_at(next.runs->item, "check.detail");
    const entry *skipped = next.device ? entry_find(&next.device->lists[SKIPPED], name) : NULL;
    if (made->outcome == MISSING && skipped)
        return json_string_at(skipped->item, "reason");
    return made->by_processor_time ? "processor time, as the host may have been busy" : NULL;
}

static void add_case(comparison *all, const char *name, side base, side next, double drift)
{
    bool on_cpu = subject_is_cpu(base.device ? base.device : next.device);
    double threshold = !isnan(all->threshold) ? all->threshold : on_cpu ? 0.25 : 0.1;
    judgement made = judge(base, next, &(allowance){threshold, all->gate, drift});
    cJSON *item = json_append(all->cases[made.outcome]);
    cJSON_AddItemToObject(item, "name", json_text(name));
    cJSON_AddStringToObject(item, "verdict", verdict_names[made.outcome]);
    cJSON_AddItemToObject(item, "base_device", device_of(base.device));
    cJSON_AddItemToObject(item, "new_device", device_of(next.device));
    if (all->namesakes)
        cJSON_AddItemToObject(
            item, "device_index",
            json_figure(json_number_at((next.device ? next : base).device->device, "index")));
    cJSON_AddItemToObject(item, "base_ms", json_figure(made.base_ms));
    cJSON_AddItemToObject(item, "new_ms", json_figure(made.new_ms));
    cJSON_AddItemToObject(item, "ratio", json_figure(made.new_ms / made.base_ms));
    cJSON_AddItemToObject(item, "threshold_percent", json_figure(100 * threshold));
    cJSON_AddItemToObject(item, "noise_percent", json_figure(round(100 * made.noise)));
    if (drift != 1)
        cJSON_AddItemToObject(item, "drift", json_figure(drift));
    const char *detail = detail_of(&made, name, next);
    if (detail)
        cJSON_AddItemToObject(item, "detail", json_text(detail));
    if (made.suspect && all->suspects++ == 0)
        all->first_suspect = name;
}

// Either may be NULL.
static void compare_devices(comparison *all, const subject *base, const subject *next)
{
    const entries none = {0}, *old = base ? &base->lists[RESULTS] : &none;
    const entries *fresh = next ? &next->lists[RESULTS] : &none;
    entries both = {0};
    entries_merge(&both, old);
    entries_merge(&both, fresh);
    entries names = entries_in_order(&both);
    double drift = all->gate ? drift_between(base, next) : 1;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.at[i].name;
        add_case(all, name, (side){base, entry_find(old, name)},
                 (side){next, entry_find(fresh, name)}, drift);
    }
    free(both.at);
    free(names.at);
}

// A new driver or another host leaves it the same device: those are changes worth gating.
static bool alike(const subject *a, const subject *b)
{
    return json_same_string(a->device, b->device, "name") &&
           json_same_string(a->device, b->device, "platform");
}

// The second of several alike devices goes with the second among the others, and so on.
static const subject *partner_of(const subject *one, const subjects *own, const subjects *others)
{
    size_t earlier = 0;
    for (const subject *each = own->at; each < one; each++)
        earlier += alike(each, one);
    for (size_t i = 0; i < others->count; i++)
        if (alike(&others->at[i], one) && earlier-- == 0)
            return &others->at[i];
    return NULL;
}

static bool has_namesakes(const subjects *all)
{
    for (size_t i = 0; i < all->count; i++)
        for (size_t j = 0; j < i; j++)
            if (alike(&all->at[i], &all->at[j]))
                return true;
    return false;
}

// For reports that share no device: each of one against each of the other.
static bool compare_side_by_side(comparison *all, const subjects *base, const subjects *next)
{
    if (base->count * next->count > MOST_SIDE_BY_SIDE)
        return fail_input("there are too many devices to put side by side; use `gpurun report`");
    for (size_t i = 0; i < base->count; i++)
        for (size_t j = 0; j < next->count; j++)
            compare_devices(all, &base->at[i], &next->at[j]);
    return true;
}

static bool compare_reports(comparison *all, const subjects *base, const subjects *next)
{
    all->namesakes = has_namesakes(base) || has_namesakes(next);
    for (size_t i = 0; i < base->count; i++)
        all->gate = all->gate || partner_of(&base->at[i], base, next);
    if (!all->gate)
        return compare_side_by_side(all, base, next);
    for (size_t i = 0; i < base->count; i++)
        compare_devices(all, &base->at[i], partner_of(&base->at[i], base, next));
    for (size_t i = 0; i < next->count; i++)
        if (!partner_of(&next->at[i], next, base))
            compare_devices(all, NULL, &next->at[i]);
    return true;
}

static void set_exit_status(const comparison *all, bool regressed, const char *counts,
                            const cJSON *worst)
{
    char doubt[512];
    snprintf(doubt, sizeof doubt,
             "%d may be slower (%.256s first), but noise could explain it; add runs to both files "
             "with >>, best on an idle host",
             all->suspects, all->suspects ? all->first_suspect : "");
    if (!all->gate)
        fputs("gpurun: the reports share no device, so nothing counts as a regression\n", stderr);
    else if (regressed)
        failure_record(EXIT_CHECK_FAILED, "%s (%s first)", counts, json_string_at(worst, "name"));
    else if (all->suspects && all->strict)
        failure_record(EXIT_CHECK_FAILED, "%s", doubt);
    else if (all->suspects)
        fprintf(stderr, "gpurun: warning: %s\n", doubt);
}

static void conclude(const comparison *all, cJSON *report)
{
    cJSON *summary = cJSON_AddObjectToObject(report, "summary");
    cJSON *cases = cJSON_AddArrayToObject(report, "comparisons");
    char counts[256] = "";
    int regressions = 0;
    for (int kind = 0; kind < VERDICTS; kind++) {
        int count = cJSON_GetArraySize(all->cases[kind]);
        regressions += kind <= SLOWER ? count : 0;
        cJSON_AddNumberToObject(summary, verdict_names[kind], count);
        if (count)
            snprintf(counts + strlen(counts), sizeof counts - strlen(counts), "%s%d %s",
                     counts[0] ? ", " : "", count, verdict_names[kind]);
        while (all->cases[kind]->child)
            cJSON_AddItemToArray(cases, cJSON_DetachItemFromArray(all->cases[kind], 0));
    }
    char text[320];
    snprintf(text, sizeof text, "%s: %s",
             !all->gate      ? "Different devices, so no gate"
             : regressions   ? "Regression"
             : all->suspects ? "Possible regression"
                             : "No regression",
             counts);
    cJSON_AddNumberToObject(summary, "suspect", all->suspects);
    cJSON_AddBoolToObject(summary, "gate", all->gate);
    cJSON_AddStringToObject(summary, "text", text);
    set_exit_status(all, regressions, counts, cases->child);
}

static bool load_results(subjects *all, const char *path)
{
    if (!subjects_load(all, path))
        return false;
    for (size_t i = 0; i < all->count; i++)
        if (all->at[i].lists[RESULTS].count)
            return true;
    return fail_input("%s has no results to compare", path);
}

static bool run(const arguments *given, cJSON *report)
{
    if (given->file_count != 2)
        return fail_input("compare takes two reports; usage: gpurun compare BASE.json NEW.json");
    comparison all = {.strict = option_text(given, "strict")};
    for (int kind = 0; kind < VERDICTS; kind++)
        all.cases[kind] = cJSON_CreateArray();
    subjects base = {0}, next = {0};
    bool done = read_threshold(given, &all.threshold) && load_results(&base, given->files[0]);
    next.entries_read = base.entries_read; // so that the base's order comes first
    done = done && load_results(&next, given->files[1]) && compare_reports(&all, &base, &next);
    if (done)
        conclude(&all, report);
    subjects_free(&base);
    subjects_free(&next);
    for (int kind = 0; kind < VERDICTS; kind++)
        cJSON_Delete(all.cases[kind]);
    return done;
}

const command compare_command = {
    .name = "compare",
    .operands = "BASE.json NEW.json",
    .summary = "Say of each case whether it became faster or slower, and fail if any regressed",
    .examples = "gpurun compare main.json branch.json --format=markdown\n"
                "gpurun compare laptop.json server.json --format=table\n"
                "gpurun bench --quick | gpurun compare base.json - --threshold=5\n",
    .options = {options},
    .max_files = 2,
    .run = run,
};
