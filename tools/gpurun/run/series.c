#include "run/series.h"

#include "formats/output_file.h"
#include "progress.h"
#include "report/report.h"
#include "run/sweep.h"

#include <string.h>

// How a sweep stands on one device.
typedef struct {
    size_t legal;
    const char *refusal; // of the first illegal point
    exit_status refusal_status;
    const cJSON *result; // of the fastest point that passed
    const setting *point;
    double ms;
} standing;

typedef struct {
    const testbed *bed;
    const test_plan *test;
    loaded_file *files;
    baseline earlier;
    standing standings[MAX_SELECTED];
    progress_bar progress;
} series;

static cJSON *add_entry(const series *self, const char *key, const char *name, const setting *point,
                        gpurun_context *context)
{
    cJSON *report = self->bed->report, *list = cJSON_GetObjectItemCaseSensitive(report, key);
    cJSON *entry = json_append(list ? list : cJSON_AddArrayToObject(report, key));
    cJSON_AddItemToObject(entry, "name", json_text(name));
    cJSON_AddItemToObject(entry, "point", json_text(sweep_point_name(point, " ") + 1));
    cJSON_AddItemToObject(entry, "device", json_device(gpurun_context_about(context)->device));
    return entry;
}

static void note_illegal(const series *self, const trial *refused, standing *stand)
{
    const char *reason = keep_text("%s", failure_message());
    if (!stand->refusal)
        stand->refusal = reason, stand->refusal_status = failure_status();
    failure_clear();
    cJSON *entry = add_entry(self, "skipped", refused->name, refused->point, refused->context);
    cJSON_AddItemToObject(entry, "reason", json_text(reason));
}

static bool open_saves(const trial *run, array_writer **writers)
{
    for (const setting *save = run->test->saves; save; save = save->next) {
        const host_array *array = &buffer_find(run->buffers, save->name)->initial;
        const char *path = plan_path(run->test, save->value);
        for (const setting *other = save->next; other; other = other->next)
            if (output_file_replaces(path, plan_path(run->test, other->value)))
                return fail_input("%s and %s cannot both be saved as %s", save->name, other->name,
                                  path);
        if (!array_writer_open(path, array->type, &array->shape, writers++))
            return false;
    }
    return true;
}

static bool finish_saves(const trial *run, array_writer **writers, size_t count)
{
    bool done = true;
    array_writer **writer = writers;
    for (const setting *save = run->test->saves; done && save; save = save->next) {
        const buffer *saved = buffer_find(run->buffers, save->name);
        const host_array *array = &saved->result;
        // A narrow integer often equals the poison by chance.
        if (saved->unwritten &&
            (gpurun_type_size(array->type) > 2 || gpurun_type_is_float(array->type)))
            fprintf(stderr,
                    "gpurun: warning: %zu of %zu elements of %s were never written, so %s "
                    "holds poison there\n",
                    saved->unwritten, array->count, save->name, save->value);
        done = array_writer_append(*writer++, array->data, array->count);
    }
    return done && array_writers_commit(writers, count);
}

static bool judge_and_time(series *self, trial *run, standing *stand)
{
    cJSON *outputs = trial_judge(run, &self->earlier);
    if (!trial_time(run)) {
        cJSON_Delete(outputs);
        return false;
    }
    cJSON *result = trial_describe(run, outputs);
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(self->bed->report, "results"), result);
    stand->legal++;
    if (!run->faults && (!stand->result || run->median_ms < stand->ms))
        stand->result = result, stand->point = run->point, stand->ms = run->median_ms;
    return true;
}

static bool run_trial(series *self, const setting *point, int device)
{
    trial run = {
        .test = self->test,
        .point = point,
        .settings = &self->bed->settings,
        .context = self->bed->contexts[device],
        .files = &self->files,
        .may_be_baseline =
            !self->earlier.source && (self->test->sweeps || self->bed->context_count > 1),
    };
    size_t saves = 0;
    for (const setting *save = self->test->saves; save; save = save->next)
        saves++;
    array_writer **writers = keep(saves * sizeof(array_writer *));

    bool done = trial_prepare(&run) && open_saves(&run, writers) && trial_run(&run) &&
                judge_and_time(self, &run, &self->standings[device]) &&
                (run.faults || finish_saves(&run, writers, saves));
    if (done && !run.faults && run.may_be_baseline)
        baseline_take(&self->earlier, &run);
    if (!done && point && !run.launched) {
        note_illegal(self, &run, &self->standings[device]);
        done = true;
    } else if (!done && self->bed->context_count > 1) {
        failure_prefix("on %s: ", gpurun_context_about(run.context)->device->name);
    }
    for (size_t i = 0; i < saves; i++)
        array_writer_close(writers[i]);
    trial_release(&run);
    return done;
}

// A kernel that builds nowhere on one device must not pass on the strength of another.
static bool check_some_ran(const series *self)
{
    for (int i = 0; i < self->bed->context_count; i++) {
        const standing *stand = &self->standings[i];
        if (stand->legal == 0)
            return fail(stand->refusal_status, "no point of the sweep can run on %s; the first: %s",
                        gpurun_context_about(self->bed->contexts[i])->device->name, stand->refusal);
    }
    return true;
}

static void name_the_best(const series *self)
{
    for (int i = 0; i < self->bed->context_count; i++) {
        const standing *best = &self->standings[i];
        if (!best->result)
            continue;
        cJSON *entry = add_entry(self, "best", json_string_at(best->result, "name"), best->point,
                                 self->bed->contexts[i]);
        cJSON_AddItemToObject(entry, "median_ms", json_figure(best->ms));
    }
}

static bool expects_values(const test_plan *test)
{
    const setting *each = test->expectations;
    while (each && strcmp(each->value, "any") == 0)
        each = each->next;
    return each;
}

bool series_run(const testbed *bed, const test_plan *test)
{
    size_t points;
    if (!sweep_count(test->sweeps, &points))
        return false;
    if (test->saves && (points > 1 || bed->context_count > 1))
        return fail_input("a saved file comes from one run, not from a sweep or from all devices");

    series self = {.bed = bed, .test = test};
    bool done = true;
    for (size_t index = 0; done && index < points; index++) {
        const setting *point = sweep_point(test->sweeps, index);
        progress_show(&self.progress, (double)index / (double)points, sweep_point_name(point, " "));
        // With expectations to go by, the other buffers are taken to depend on the point.
        if (expects_values(test))
            baseline_release(&self.earlier);
        for (int device = 0; done && device < bed->context_count; device++)
            done = run_trial(&self, point, device);
    }
    progress_end(&self.progress);
    done = done && check_some_ran(&self);
    if (done && test->sweeps)
        name_the_best(&self);
    baseline_release(&self.earlier);
    loaded_files_release(&self.files);
    return done;
}
