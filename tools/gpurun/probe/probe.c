// Runs probes, and describes each in JSON.
#include "probe/catalogue.h"
#include "progress.h"
#include "report/report.h"

#include <string.h>
#include <strings.h>

extern const probe bandwidth_probe, arithmetic_probe, matrix_probe, coalescing_probe, latency_probe,
    line_size_probe, spaces_probe, banks_probe, code_divergence_probe, data_divergence_probe,
    lanes_probe, occupancy_probe, registers_probe, shuffle_probe, barrier_probe, atomics_probe,
    unit_latency_probe, launch_probe, transfers_probe, overlap_probe;

const probe *const all_probes[] = {
    &bandwidth_probe,       &arithmetic_probe,   &matrix_probe,
    &coalescing_probe,      &latency_probe,      &line_size_probe,
    &spaces_probe,          &banks_probe,        &code_divergence_probe,
    &data_divergence_probe, &lanes_probe,        &occupancy_probe,
    &registers_probe,       &shuffle_probe,      &barrier_probe,
    &atomics_probe,         &unit_latency_probe, &launch_probe,
    &transfers_probe,       &overlap_probe,      NULL,
};

const probe *probe_find(const char *name)
{
    char names[512] = "";
    size_t used = 0;
    for (const probe *const *each = all_probes; *each; each++) {
        if (strcasecmp((*each)->name, name) == 0)
            return *each;
        used += snprintf(names + used, sizeof names - used, " %s", (*each)->name);
    }
    failure_record(EXIT_BAD_INPUT, "there is no probe \"%s\"; the probes are:%s", name, names);
    return NULL;
}

static cJSON *describe_curve(const curve *line)
{
    cJSON *series = cJSON_CreateObject();
    cJSON_AddStringToObject(series, "name", line->name);
    cJSON *points = cJSON_AddArrayToObject(series, "points");
    for (const curve_point *point = line->points; point < line->points + line->count; point++) {
        cJSON *pair = cJSON_CreateArray();
        cJSON_AddItemToArray(pair, point->category ? cJSON_CreateString(point->category)
                                                   : cJSON_CreateNumber(point->x));
        cJSON_AddItemToArray(pair, json_figure(point->y));
        cJSON_AddItemToArray(points, pair);
    }
    return series;
}

static cJSON *add_axis(cJSON *item, const char *name, const char *label, const char *unit)
{
    cJSON *axis = cJSON_AddObjectToObject(item, name);
    cJSON_AddStringToObject(axis, "label", label);
    cJSON_AddStringToObject(axis, "unit", unit);
    return axis;
}

static cJSON *describe(const probe *kind, const laboratory *lab)
{
    static const char *const statuses[] = {"measured", "skipped", "failed"};
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "name", kind->name);
    cJSON_AddStringToObject(item, "title", kind->title);
    cJSON_AddItemToObject(item, "device", json_device(lab->device));
    cJSON_AddStringToObject(item, "path", lab->info->path);
    cJSON_AddStringToObject(item, "status", statuses[lab->state]);
    if (!lab_running(lab))
        cJSON_AddItemToObject(item, "reason", json_text(lab->reason));
    cJSON_AddItemToObject(item, "finding", json_text(lab->finding));
    cJSON_AddStringToObject(add_axis(item, "x", kind->x.label, kind->x.unit), "scale",
                            kind->x.scale);
    add_axis(item, "y", kind->y.label, kind->y.unit);
    cJSON *series = cJSON_AddArrayToObject(item, "series");
    for (int i = 0; lab_running(lab) && i < lab->curve_count; i++)
        cJSON_AddItemToArray(series, describe_curve(&lab->curves[i]));
    return item;
}

static cJSON *run_probe(gpurun_context *context, const probe *kind)
{
    laboratory lab;
    lab_open(&lab, context);
    kind->measure(&lab);
    if (lab_running(&lab))
        kind->conclude(&lab);
    else
        lab_say(&lab, "%s: %.*s", lab.state == LAB_SKIPPED ? "Skipped" : "Failed",
                (int)strcspn(lab.reason, "\n"), lab.reason);
    lab_close(&lab);
    return describe(kind, &lab);
}

bool probes_measure(gpurun_context *context, const char *const *names, int name_count,
                    cJSON *probes)
{
    progress_bar bar = {0};
    int count = name_count ? name_count : (int)COUNT_OF(all_probes) - 1, done = 0;
    for (; done < count; done++) {
        const probe *kind = name_count ? probe_find(names[done]) : all_probes[done];
        if (!kind)
            break;
        progress_show(&bar, (double)done / count, kind->name);
        cJSON_AddItemToArray(probes, run_probe(context, kind));
    }
    progress_end(&bar);
    return done == count;
}

bool probes_passed(const cJSON *probes)
{
    for (const cJSON *each = probes ? probes->child : NULL; each; each = each->next)
        if (strcmp(json_string_at(each, "status"), "failed") == 0)
            return fail(EXIT_CHECK_FAILED, "the probe %s failed on %s: %s",
                        json_string_at(each, "name"), json_string_at(each, "device.name"),
                        json_string_at(each, "reason"));
    return true;
}

bool roofline_measure(gpurun_context *context, roofline *peaks)
{
    *peaks = (roofline){0};
    laboratory lab;
    lab_open(&lab, context);
    measure_memory_roof(&lab, peaks);
    measure_arithmetic_roof(&lab, peaks);
    measure_matrix_roof(&lab, peaks);
    lab_close(&lab);
    return lab_running(&lab) || fail(EXIT_DEVICE_FAILED, "cannot measure the roofline of %s: %s",
                                     lab.device->name, lab.reason);
}
