#include "run/json_range.h"
#include "run/observation.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    cJSON *about; // what launches must share to be counted together
    uint64_t launches;
    double total_ms;
} entry;

static entry *entries;
static size_t count;

static void add_if_told(cJSON *about, const char *name, int64_t figure)
{
    if (figure >= 0)
        cJSON_AddNumberToObject(about, name, (double)figure);
}

static cJSON *describe(const gpurun_activity *launch)
{
    const gpurun_kernel_usage *usage = &launch->usage;
    cJSON *about = cJSON_CreateObject();
    cJSON_AddItemToObject(about, "kernel", json_text(launch->name));
    cJSON_AddItemToObject(about, "local", json_range(launch->local));
    add_if_told(about, "registers", usage->registers);
    add_if_told(about, "spill_bytes", usage->spill_bytes);
    add_if_told(about, "private_bytes", usage->private_bytes);
    add_if_told(about, "local_bytes", usage->local_bytes);
    if (usage->limited_by) {
        cJSON_AddItemToObject(about, "occupancy", json_figure(usage->occupancy));
        cJSON_AddStringToObject(about, "limited_by", usage->limited_by);
    }
    cJSON_AddItemToObject(about, "device", json_device(launch->device));
    return about;
}

// Takes `about` over. NULL if the host is out of memory.
static entry *entry_for(cJSON *about)
{
    for (size_t i = count; i-- > 0;)
        if (cJSON_Compare(entries[i].about, about, true)) {
            cJSON_Delete(about);
            return &entries[i];
        }
    entry *grown = reallocarray(entries, count + 1, sizeof *entries);
    if (!grown) {
        cJSON_Delete(about);
        return NULL;
    }
    entries = grown;
    entries[count] = (entry){.about = about};
    return &entries[count++];
}

void profile_add(const gpurun_activity *launch)
{
    entry *own = entry_for(describe(launch));
    if (!own)
        return;
    own->launches++;
    own->total_ms += launch->end_ms - launch->start_ms;
}

static int slowest_first(const void *left, const void *right)
{
    double a = ((const entry *)left)->total_ms, b = ((const entry *)right)->total_ms;
    return (a < b) - (a > b);
}

cJSON *profile_take(void)
{
    cJSON *list = cJSON_CreateArray();
    if (entries)
        qsort(entries, count, sizeof *entries, slowest_first);
    for (size_t i = 0; entries && i < count; i++) {
        const entry *each = &entries[i];
        cJSON_AddItemToObject(each->about, "launches", json_count(each->launches));
        cJSON_AddItemToObject(each->about, "total_ms", json_figure(each->total_ms));
        cJSON_AddItemToObject(each->about, "mean_ms",
                              json_figure(each->total_ms / (double)each->launches));
        cJSON_AddItemToArray(list, each->about);
    }
    free(entries);
    entries = NULL, count = 0;
    return list;
}
