// A device is one of the format's processes. Its builds and each of its queues are threads.
#include "run/json_range.h"
#include "run/observation.h"

#include <gpurun/kernel.h>

#include <stdlib.h>

#define OPENING "{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n"

static double start_ms;
static bool opened;
static uint64_t named_threads[MAX_SELECTED];

void trace_begin(void)
{
    start_ms = gpurun_clock_ms();
}

static cJSON *make_event(const char *phase, const char *name, int process, unsigned thread)
{
    cJSON *event = cJSON_CreateObject();
    cJSON_AddStringToObject(event, "ph", phase);
    cJSON_AddItemToObject(event, "name", json_text(name));
    cJSON_AddNumberToObject(event, "pid", process + 1);
    cJSON_AddNumberToObject(event, "tid", 100 * (process + 1) + thread);
    return event;
}

static void write_event(cJSON *event, FILE *out)
{
    char *text = cJSON_PrintUnformatted(event);
    if (text)
        fprintf(out, "%s%s", opened ? ",\n" : OPENING, text);
    opened = opened || text;
    free(text);
    cJSON_Delete(event);
}

static void write_name(const char *what, const char *name, int process, unsigned thread, FILE *out)
{
    cJSON *event = make_event("M", what, process, thread);
    cJSON_AddItemToObject(cJSON_AddObjectToObject(event, "args"), "name", json_text(name));
    write_event(event, out);
}

static void name_once(const gpurun_device *device, int process, unsigned thread, FILE *out)
{
    static const char *const usual[] = {"builds", "compute queue", "transfer queue"};
    char other[32];
    snprintf(other, sizeof other, "queue %u", thread - 1);
    if (!named_threads[process])
        write_name("process_name", device->name, process, thread, out);
    if (!(named_threads[process] >> thread & 1))
        write_name("thread_name", thread < COUNT_OF(usual) ? usual[thread] : other, process, thread,
                   out);
    named_threads[process] |= UINT64_C(1) << thread;
}

static void add_microseconds(cJSON *event, const char *name, double ms)
{
    char text[32];
    snprintf(text, sizeof text, "%.3f", ms > 0 ? ms * 1e3 : 0);
    cJSON_AddRawToObject(event, name, text);
}

void trace_add(const gpurun_activity *activity, FILE *out)
{
    static const char *const kinds[] = {"build", "kernel", "upload", "download", "fill"};
    const char *kind = kinds[activity->kind];
    int process = device_slot(activity->device);
    unsigned thread = activity->kind == GPURUN_ACTIVITY_BUILD ? 0 : 1 + activity->queue;
    name_once(activity->device, process, thread, out);

    cJSON *event = make_event("X", activity->name[0] ? activity->name : kind, process, thread);
    cJSON_AddStringToObject(event, "cat", kind);
    add_microseconds(event, "ts", activity->start_ms - start_ms);
    add_microseconds(event, "dur", activity->end_ms - activity->start_ms);
    cJSON *details = cJSON_AddObjectToObject(event, "args");
    if (activity->kind == GPURUN_ACTIVITY_KERNEL) {
        cJSON_AddItemToObject(details, "global", json_range(activity->global));
        cJSON_AddItemToObject(details, "local", json_range(activity->local));
    } else if (activity->kind != GPURUN_ACTIVITY_BUILD) {
        cJSON_AddItemToObject(details, "bytes", json_count(activity->bytes));
    }
    write_event(event, out);
}

void trace_end(FILE *out)
{
    fprintf(out, "%s\n]}\n", opened ? "" : OPENING);
}
