#include "workloads/result.h"

#include "report/report.h"

#include <math.h>

static cJSON *json_elements(gpurun_type type, const char *elements, size_t count)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, json_element(type, elements + i * gpurun_type_size(type)));
    return list;
}

static cJSON *describe_output(const job *work, const job_output *output, const received_output *got)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "type", gpurun_type_name(output->type));
    cJSON_AddItemToObject(item, "shape", json_counts(output->shape.extent, output->shape.rank));
    if (output->path && !work->mismatch[0]) {
        cJSON_AddItemToObject(item, "file", json_text(output->path));
    } else if (!work->summary) { // no element is shown twice
        size_t first = got->received < PREVIEW ? got->received : PREVIEW;
        size_t last = got->received - first < PREVIEW ? got->received - first : PREVIEW;
        const char *tail = got->last + (PREVIEW - last) * gpurun_type_size(output->type);
        cJSON_AddItemToObject(item, "first", json_elements(output->type, got->first, first));
        cJSON_AddItemToObject(item, "last", json_elements(output->type, tail, last));
    }
    return item;
}

static cJSON *describe_check(const execution *run)
{
    const job *work = run->work;
    cJSON *check = cJSON_CreateObject();
    cJSON_AddStringToObject(check, "status",
                            !run->checked       ? "skipped"
                            : work->mismatch[0] ? "failed"
                                                : "passed");
    if (run->checked)
        cJSON_AddStringToObject(check, "method", work->check_method);
    if (work->mismatch[0])
        cJSON_AddStringToObject(check, "detail", work->mismatch);
    return check;
}

static cJSON *describe_times(const execution *run, double median)
{
    const stopwatch *watch = &run->watch;
    cJSON *samples = cJSON_CreateArray();
    double least = INFINITY;
    for (unsigned i = 0; i < watch->count; i++) {
        cJSON_AddItemToArray(samples, json_figure(watch->samples[i]));
        least = fmin(least, watch->samples[i]);
    }
    cJSON *times = cJSON_CreateObject();
    cJSON_AddItemToObject(times, "median", json_figure(median));
    cJSON_AddItemToObject(times, "min", json_figure(least));
    cJSON_AddItemToObject(times, "samples", samples);
    cJSON_AddItemToObject(
        times, "build",
        json_figure(gpurun_context_about(watch->context)->build_ms - watch->earlier_build_ms));
    cJSON_AddItemToObject(times, "upload", json_figure(run->transfers.upload_ms));
    cJSON_AddItemToObject(times, "download", json_figure(run->transfers.download_ms));
    for (const cJSON *apart = run->work->times->child; apart; apart = apart->next)
        cJSON_AddItemToObject(times, apart->string, cJSON_Duplicate(apart, false));
    return times;
}

static cJSON *describe_throughput(const job *work, double ms)
{
    const char *unit = job_kind(work)->unit;
    double amount = !unit ? job_bytes(work) : job_amount(work);
    cJSON *throughput = cJSON_CreateObject();
    cJSON_AddItemToObject(throughput, "value", json_figure(ms > 0 ? amount / ms / 1e6 : 0));
    cJSON_AddStringToObject(throughput, "unit", unit ? unit : "GB/s");
    return throughput;
}

static cJSON *describe_work(const job *work)
{
    cJSON *amounts = cJSON_CreateObject();
    cJSON_AddNumberToObject(amounts, "bytes", job_bytes(work));
    if (work->flops > 0)
        cJSON_AddNumberToObject(amounts, "flops", work->flops);
    return amounts;
}

static void add_busy_cores(cJSON *result, const stopwatch *watch)
{
    const double shortest_ms = 0.03; // below that, processor time is mostly the launch's
    double ms = json_number_at(result, "time_ms.min");
    if (watch->processor_ms > 0 && ms >= shortest_ms)
        cJSON_AddItemToArray(cJSON_AddArrayToObject(result, "busy_cores"),
                             json_figure(watch->processor_ms / ms));
}

static void add_target(cJSON *result, const gpurun_context_info *info)
{
    cJSON_AddStringToObject(result, "path", info->path);
    cJSON_AddStringToObject(result, "capabilities", info->capabilities);
    cJSON_AddStringToObject(result, "schedule",
                            info->schedule == GPURUN_SCHEDULE_CPU ? "cpu" : "gpu");
    cJSON_AddNumberToObject(result, "lanes", info->lanes);
    if (info->tuning[0])
        cJSON_AddItemToObject(result, "tuning", json_text(info->tuning));
    cJSON_AddItemToObject(result, "device", json_device(info->device));
}

cJSON *result_describe(const execution *run, double cpu_ms)
{
    const job *work = run->work;
    cJSON *result = cJSON_CreateObject();
    cJSON_AddItemToObject(result, "name", json_text(work->name));
    cJSON_AddStringToObject(result, "algorithm", work->given->command->name);
    cJSON_AddItemToObject(result, "params", cJSON_Duplicate(work->params, true));
    add_target(result, gpurun_context_about(work->context));

    if (work->summary)
        cJSON_AddItemToObject(result, "value",
                              json_element(work->outputs[0].type, run->outputs[0].first));
    for (unsigned i = 0; i < work->output_count; i++)
        cJSON_AddItemToObject(result, work->outputs[i].report,
                              describe_output(work, &work->outputs[i], &run->outputs[i]));
    cJSON_AddItemToObject(result, "check", describe_check(run));
    if (job_kind(work)->describe)
        job_kind(work)->describe(work, result);

    double median = median_of(run->watch.samples, run->watch.count);
    cJSON_AddItemToObject(result, "time_ms", describe_times(run, median));
    cJSON_AddStringToObject(result, "clock", run->watch.host_clock ? "host" : "device");
    cJSON_AddItemToObject(result, "chunks", json_count(run->transfers.chunks));
    add_busy_cores(result, &run->watch);
    cJSON_AddItemToObject(result, "work", describe_work(work));
    cJSON_AddItemToObject(result, "throughput", describe_throughput(work, median));
    if (cpu_ms > 0) {
        cJSON *cpu = cJSON_AddObjectToObject(result, "cpu");
        cJSON_AddItemToObject(cpu, "time_ms", json_figure(cpu_ms));
        cJSON_AddItemToObject(cpu, "speedup", json_figure(cpu_ms / median));
    }
    return result;
}
