// Some commands work in child processes. So each activity is appended to a temporary file that all
// of them share, and the profile and the trace are made from that at the end.
#include "run/observation.h"

#include "formats/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>

// Its other pointers are to constants, which a child has at the same addresses.
typedef struct {
    gpurun_activity activity;
    char name[160];
    int device;
    bool device_follows; // the first time, it is described in full
} record;

static bool profiling;
static output_file trace;
static FILE *journal;

static void take(void *user, const gpurun_activity *activity)
{
    static _Thread_local bool described[MAX_SELECTED];
    (void)user;
    record entry;
    memset(&entry, 0, sizeof entry);
    entry.activity = *activity;
    snprintf(entry.name, sizeof entry.name, "%s", activity->name);
    entry.device = device_slot(activity->device);
    entry.device_follows = !described[entry.device];
    described[entry.device] = true;
    struct iovec parts[] = {{&entry, sizeof entry},
                            {(void *)activity->device, sizeof(gpurun_device)}};
    if (writev(fileno(journal), parts, 1 + entry.device_follows) < (ssize_t)sizeof entry)
        failure_record(EXIT_BAD_INPUT, "the temporary folder has no room for the trace or profile");
}

static void replay(void)
{
    static gpurun_device devices[MAX_SELECTED];
    rewind(journal);
    for (record entry; fread(&entry, sizeof entry, 1, journal) == 1;) {
        if (entry.device_follows && fread(&devices[entry.device], sizeof *devices, 1, journal) != 1)
            return;
        entry.activity.name = entry.name;
        entry.activity.device = &devices[entry.device];
        if (profiling && entry.activity.kind == GPURUN_ACTIVITY_KERNEL)
            profile_add(&entry.activity);
        if (trace.stream)
            trace_add(&entry.activity, trace.stream);
    }
}

// Any other word of the line may name a file: an operand, an option's value, or that of NAME=FILE.
static bool check_trace_path(const arguments *given, const char *path)
{
    for (int i = 0; i < given->file_count; i++)
        if (output_file_replaces(path, given->files[i]))
            return fail_input("--trace would replace the input %s", given->files[i]);
    for (int i = 0; i < given->use_count; i++) {
        const char *value = given->uses[i].value, *equals = strrchr(value, '=');
        if (strcmp(given->uses[i].name, "trace") != 0 &&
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
    if (!path && !profiling)
        return true;
    journal = tmpfile();
    if (!journal || fcntl(fileno(journal), F_SETFL, O_APPEND) != 0)
        return fail_input("cannot create a temporary file: %s", strerror(errno));
    trace_begin();
    gpurun_observe(&(gpurun_observer){.take = take, .with_usage = profiling});
    return true;
}

bool observation_finish(cJSON *report)
{
    if (!journal)
        return true;
    if (failure_status() > EXIT_CHECK_FAILED) // a regression still has its report
        return false;
    replay();
    if (profiling)
        cJSON_AddItemToObject(report, "profile", profile_take());
    if (trace.stream)
        trace_end(trace.stream);
    return !trace.stream || output_file_commit(&trace);
}

void observation_close(void)
{
    gpurun_observe(NULL);
    if (journal)
        fclose(journal);
    journal = NULL;
    output_file_close(&trace);
}
