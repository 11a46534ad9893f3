#include "run/observation.h"

#include "formats/output_file.h"

#include <pthread.h>
#include <string.h>

static bool profiling;
static output_file trace;

static void take(void *user, const gpurun_activity *activity)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)user;
    pthread_mutex_lock(&lock);
    if (profiling && activity->kind == GPURUN_ACTIVITY_KERNEL)
        profile_add(activity);
    if (trace.stream)
        trace_add(activity, trace.stream);
    pthread_mutex_unlock(&lock);
}

// Any other word of the line may name a file: an operand, an option's value, or that of NAME=FILE.
static bool check_trace_path(const arguments *given, const char *path)
{
    for (int i = 0; i < given->file_count; i++)
        if (output_file_replaces(path, given->files[i]))
            return fail_input("--trace would replace the input %s", given->files[i]);
    for (int i = 0; i < given->use_count; i++) {
        const char *value = given->uses[i].value, *equals = strrchr(value, '=');
        if (value != path && strcmp(given->uses[i].name, "trace") != 0 &&
            output_file_replaces(path, equals ? equals + 1 : value))
            return fail_input("--trace and --%s name the same file", given->uses[i].name);
    }
    return true;
}

bool observation_start(const arguments *given)
{
    const char *path = option_text(given, "trace");
    profiling = option_text(given, "profile");
    if (path && (!check_trace_path(given, path) || !output_file_open(&trace, path)))
        return false;
    if (path)
        trace_begin();
    if (path || profiling)
        gpurun_observe(&(gpurun_observer){.take = take, .with_usage = profiling});
    return true;
}

bool observation_finish(cJSON *report)
{
    if (profiling)
        cJSON_AddItemToObject(report, "profile", profile_take());
    if (!trace.stream)
        return true;
    trace_end(trace.stream);
    return output_file_commit(&trace);
}

void observation_close(void)
{
    gpurun_observe(NULL);
    cJSON_Delete(profile_take());
    output_file_close(&trace);
}
