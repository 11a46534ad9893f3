#include "report/subject.h"

#include "failure.h"
#include "report/stored.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SUBJECTS = 4096 };

static const char *const list_names[SUBJECT_LISTS] = {"results", "probes", "crossovers", "skipped"};

void *resize(void *items, size_t count, size_t size)
{
    void *resized = reallocarray(items, count ? count : 1, size);
    if (!resized) {
        fputs("gpurun: the host is out of memory\n", stderr);
        exit(EXIT_DEVICE_FAILED);
    }
    return resized;
}

bool subject_is_cpu(const subject *about)
{
    return strcmp(json_string_at(about->device, "type"), "cpu") == 0;
}

static void entries_add(entries *list, entry added)
{
    if ((list->count & (list->count - 1)) == 0) // full at each power of two
        list->at = resize(list->at, 2 * list->count, sizeof *list->at);
    list->at[list->count++] = added;
}

static int by_order(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const entry *)left)->name, ((const entry *)right)->name);
}

static int by_name_and_time(const void *left, const void *right)
{
    if (by_name(left, right))
        return by_name(left, right);
    const cJSON *a = ((const entry *)left)->item, *b = ((const entry *)right)->item;
    double a_ms = result_failed(a) ? -1 : json_number_at(a, "time_ms.median");
    double b_ms = result_failed(b) ? -1 : json_number_at(b, "time_ms.median");
    return a_ms < b_ms ? -1 : a_ms > b_ms ? 1 : by_order(left, right);
}

static void entries_sort(entries *list)
{
    if (list->count)
        qsort(list->at, list->count, sizeof *list->at, by_name_and_time);
    for (size_t i = list->count; i-- > 0;) {
        entry *each = &list->at[i];
        each->runs = i + 1 < list->count && by_name(each, each + 1) == 0 ? each[1].runs + 1 : 1;
    }
}

void entries_merge(entries *list, const entries *added)
{
    for (size_t i = 0; i < added->count; i++)
        entries_add(list, added->at[i]);
    entries_sort(list);
}

const entry *entry_next(const entries *list, const entry *previous)
{
    size_t next = previous ? (size_t)(previous - list->at) + previous->runs : 0;
    return next < list->count ? &list->at[next] : NULL;
}

const entry *entry_find(const entries *list, const char *name)
{
    const entry key = {.name = name};
    const entry *found =
        list->count ? bsearch(&key, list->at, list->count, sizeof key, by_name) : NULL;
    while (found && found > list->at && found[-1].runs > 1)
        found--;
    return found;
}

entries entries_in_order(const entries *list)
{
    entries ordered = {resize(NULL, list->count, sizeof(entry)), 0};
    for (const entry *each = NULL; (each = entry_next(list, each));)
        ordered.at[ordered.count++] = *each;
    qsort(ordered.at, ordered.count, sizeof(entry), by_order);
    return ordered;
}

static bool same_device(const subject *a, const subject *b)
{
    double a_index = json_number_at(a->device, "index"),
           b_index = json_number_at(b->device, "index");
    return !(a_index < b_index || a_index > b_index) && // a report may have no index
           json_same_string(a->device, b->device, "name") &&
           json_same_string(a->report, b->report, "host.name");
}

static void keep_fuller_description(subject *kept, const cJSON *device)
{
    if (cJSON_GetArraySize(device) > cJSON_GetArraySize(kept->device))
        kept->device = device;
}

// Looks among the subjects from `first` on, and adds `wanted` if it is new.
static subject *subject_for(subjects *all, size_t first, const subject *wanted)
{
    for (size_t i = all->count; i-- > first;)
        if (same_device(&all->at[i], wanted)) {
            keep_fuller_description(&all->at[i], wanted->device);
            return &all->at[i];
        }
    if (all->count == MOST_SUBJECTS) {
        failure_record(EXIT_BAD_INPUT, "with %s there are more than %d devices", wanted->file,
                       MOST_SUBJECTS);
        return NULL;
    }
    all->at = resize(all->at, all->count + 1, sizeof *all->at);
    all->at[all->count] = *wanted;
    return &all->at[all->count++];
}

static bool add_report(subjects *all, size_t first, const char *path, const cJSON *report)
{
    subject wanted = {.file = path, .report = report};
    for (wanted.device = json_first_at(report, "devices"); wanted.device;
         wanted.device = wanted.device->next)
        if (!subject_for(all, first, &wanted))
            return false;
    for (int list = 0; list < SUBJECT_LISTS; list++)
        for (const cJSON *item = json_first_at(report, list_names[list]); item; item = item->next) {
            wanted.device = json_at(item, "device");
            subject *owner = subject_for(all, first, &wanted);
            if (!owner)
                return false;
            owner->load = fmax(owner->load, fmin(json_number_at(report, "host.load"), 1));
            entries_add(&owner->lists[list], (entry){.name = json_string_at(item, "name"),
                                                     .item = item,
                                                     .order = all->entries_read++});
        }
    return true;
}

static bool overlap(const subject *a, const subject *b)
{
    for (int list = 0; list < SUBJECT_LISTS; list++)
        for (const entry *each = NULL; (each = entry_next(&a->lists[list], each));)
            if (entry_find(&b->lists[list], each->name))
                return true;
    return false;
}

static void subject_free(subject *freed)
{
    for (int list = 0; list < SUBJECT_LISTS; list++)
        free(freed->lists[list].at);
}

// Moves `added` into one of the first `count` subjects, if it belongs to any.
static bool join_earlier(subjects *all, size_t count, subject *added)
{
    for (subject *earlier = all->at; earlier < all->at + count; earlier++) {
        if (!same_device(earlier, added) || overlap(earlier, added))
            continue;
        keep_fuller_description(earlier, added->device);
        for (int list = 0; list < SUBJECT_LISTS; list++)
            entries_merge(&earlier->lists[list], &added->lists[list]);
        subject_free(added);
        return true;
    }
    return false;
}

bool subjects_load(subjects *all, const char *path)
{
    if (!all->reports)
        all->reports = cJSON_CreateArray();
    cJSON *reports = cJSON_CreateArray();
    cJSON_AddItemToArray(all->reports, reports);
    size_t first = all->count, kept = first;
    if (!stored_reports_load(path, reports))
        return false;
    for (const cJSON *report = reports->child; report; report = report->next)
        if (!add_report(all, first, path, report))
            return false;
    if (all->count == first)
        return fail_input("%s has no results, probes or devices", path);

    for (size_t i = first; i < all->count; i++) {
        for (int list = 0; list < SUBJECT_LISTS; list++)
            entries_sort(&all->at[i].lists[list]);
        if (!join_earlier(all, first, &all->at[i]))
            all->at[kept++] = all->at[i];
    }
    all->count = kept;
    return true;
}

void subjects_free(subjects *all)
{
    for (size_t i = 0; i < all->count; i++)
        subject_free(&all->at[i]);
    free(all->at);
    cJSON_Delete(all->reports);
    *all = (subjects){0};
}
