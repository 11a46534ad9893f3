// One axis is swept at a time, from the best point so far. The fastest of many noisy times is
// mostly luck, so the winner then races the defaults afresh, and must win every heat.
#include "run/tuner.h"

#include "report/report.h"
#include "run/sweep.h"
#include "workloads/stopwatch.h"

#include <math.h>
#include <string.h>

// With equal speeds, all 5 times of one side beat all 5 of the other once in 252 races.
enum { HEATS = 5, SECOND_CHANCES = 2 };
#define LEAST_GAIN 1.03
#define ALLOWED_LOSS 1.05
#define ALLOWED_LOSS_MS 0.005 // about one launch

typedef struct {
    const tuner *owner;
    const tunable_algorithm *algorithm;
    cJSON *entry;
    double longest_ms; // that a measurement has taken of the budget
    bool out_of_time;
    bool cut_short;      // some candidates were not tried
    const char *trouble; // why the latest measurement gave no time
} search;

const char *tuning_text(const setting *parameters)
{
    return parameters ? sweep_point_name(parameters, ",") + 1 : "defaults";
}

setting *tuning_settings(const char *text, const char *separator)
{
    setting *list = NULL;
    for (char *rest = keep_text("%s", text); rest && *rest;) {
        char *value = strsep(&rest, separator), *name = strsep(&value, "=");
        setting_put(&list, name, value);
    }
    return list;
}

// INFINITY if it fails, or there is no time left for it.
static double measure(search *self, const char *line, const setting *parameters)
{
    double start = gpurun_clock_ms(), ms = INFINITY;
    self->out_of_time = self->out_of_time || start + self->longest_ms > self->owner->finish_by_ms;
    if (self->out_of_time)
        return INFINITY;
    failure_clear();
    bool done = self->owner->measure(self->owner->user, line, tuning_text(parameters), &ms);
    self->trouble = done ? NULL : keep_text("%s", failure_message());
    self->longest_ms = fmax(self->longest_ms, gpurun_clock_ms() - start);
    return done ? ms : INFINITY;
}

static double try_point(search *self, const setting *point)
{
    double ms = measure(self, self->algorithm->timed, point);
    if (self->out_of_time)
        return ms;
    cJSON *item = json_append(cJSON_GetObjectItemCaseSensitive(self->entry, "points"));
    cJSON_AddStringToObject(item, "parameters", tuning_text(point));
    if (self->trouble)
        cJSON_AddItemToObject(item, "reason", json_text(self->trouble));
    else
        cJSON_AddItemToObject(item, "median_ms", json_figure(ms));
    return ms;
}

static setting *descend(search *self, const setting *axes, double best_ms)
{
    setting *best = NULL;
    for (; axes; axes = axes->next) {
        const setting axis = {axes->name, axes->value, NULL}, *base = best;
        double base_ms = best_ms;
        size_t count = 0;
        sweep_count(&axis, &count);
        for (size_t i = 0; i < count && !self->cut_short; i++) {
            setting *point = sweep_point(&axis, i);
            point->next = (setting *)base;
            double ms = try_point(self, point);
            if (ms < best_ms && ms * LEAST_GAIN < base_ms)
                best = point, best_ms = ms;
            self->cut_short =
                gpurun_clock_ms() > self->owner->search_until_ms && (i + 1 < count || axes->next);
        }
    }
    return best;
}

// Each of these gives an objection to the winner, or NULL.
static const char *race(search *self, const setting *winner)
{
    double usual[HEATS], tuned[HEATS], fastest_usual = INFINITY, slowest_tuned = 0;
    for (int heat = 0; heat < HEATS; heat++) {
        usual[heat] = measure(self, self->algorithm->timed, NULL);
        if (self->trouble)
            return keep_text("has nothing to race, as the defaults failed: %s", self->trouble);
        tuned[heat] = measure(self, self->algorithm->timed, winner);
        if (self->trouble)
            return keep_text("failed when it was run again: %s", self->trouble);
        fastest_usual = fmin(fastest_usual, usual[heat]);
        slowest_tuned = fmax(slowest_tuned, tuned[heat]);
        if (!(slowest_tuned < fastest_usual))
            return "is within the noise";
    }
    double before = median_of(usual, HEATS), after = median_of(tuned, HEATS);
    json_set(self->entry, "default_ms", json_figure(before));
    json_set(self->entry, "tuned_ms", json_figure(after));
    json_set(self->entry, "speedup", json_figure(before / after));
    return after * LEAST_GAIN < before ? NULL : "gains too little";
}

static const char *try_case(search *self, const char *line, const setting *winner)
{
    double usual = INFINITY, tuned = INFINITY;
    for (int chance = 0; chance <= SECOND_CHANCES; chance++) {
        usual = fmin(usual, measure(self, line, NULL));
        if (failure_status() == EXIT_BAD_INPUT || failure_status() == EXIT_NO_DEVICE)
            return NULL; // the device cannot do this case at all, as with f64 on some
        if (self->trouble)
            return keep_text("cannot be checked in `%s`: %s", line, self->trouble);
        tuned = fmin(tuned, measure(self, line, winner));
        if (self->trouble)
            return keep_text("fails in `%s`: %s", line, self->trouble);
        if (tuned <= usual * ALLOWED_LOSS + ALLOWED_LOSS_MS)
            return NULL;
    }
    return keep_text("slows `%s` from %.3g to %.3g ms", line, usual, tuned);
}

static const char *examine(search *self, const setting *winner)
{
    const char *objection = race(self, winner);
    for (char *rest = keep_text("%s", self->algorithm->others); !objection && rest && *rest;)
        objection = try_case(self, strsep(&rest, "\n"), winner);
    return objection;
}

bool tuner_run(const tuner *self, const tunable_algorithm *algorithm, bool cpu_schedule,
               cJSON *entry, tuner_verdict *verdict)
{
    search work = {.owner = self, .algorithm = algorithm, .entry = entry};
    cJSON_AddArrayToObject(entry, "points");
    const char *axes = cpu_schedule ? algorithm->cpu_axes : algorithm->gpu_axes;
    double usual_ms = *axes ? try_point(&work, NULL) : INFINITY;
    if (work.trouble)
        return false;
    if (isfinite(usual_ms))
        json_set(entry, "default_ms", json_figure(usual_ms));
    setting *winner = descend(&work, tuning_settings(axes, " "), usual_ms);
    const char *objection = winner ? examine(&work, winner) : NULL;
    failure_clear();

    verdict->winner = objection || work.out_of_time ? NULL : winner;
    verdict->settled = verdict->winner || !(work.out_of_time || work.cut_short);
    cJSON_AddStringToObject(entry, "outcome",
                            verdict->winner    ? "tuned"
                            : verdict->settled ? "defaults"
                                               : "out of time");
    if (verdict->winner)
        cJSON_AddStringToObject(entry, "parameters", tuning_text(winner));
    else if (objection && !work.out_of_time)
        cJSON_AddItemToObject(entry, "reason",
                              json_text(keep_text("%s %s", tuning_text(winner), objection)));
    return true;
}
