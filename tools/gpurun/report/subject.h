// Stored reports, regrouped by device: a subject is all that they say about one device of one host.
#ifndef CLI_SUBJECT_H
#define CLI_SUBJECT_H

#include "report/report.h"

typedef enum { RESULTS, PROBES, CROSSOVERS, SKIPPED, SUBJECT_LISTS } subject_list;

// One name in one of a report's lists.
typedef struct {
    const char *name;
    const cJSON *item;
    size_t order; // in which they were read
    size_t runs;  // how many entries from this one on have its name
} entry;

// Sorted by name. Among equal names a failed result comes first, and then the fastest.
typedef struct {
    entry *at;
    size_t count;
} entries;

typedef struct {
    const char *file;
    const cJSON *report; // the first that names the device
    const cJSON *device; // its fullest description
    double load;         // the highest host.load among its reports; 1 if one has none
    entries lists[SUBJECT_LISTS];
} subject;

// Starts as zeros.
typedef struct {
    cJSON *reports;
    subject *at;
    size_t count, entries_read;
} subjects;

// Adds a file's devices. One that an earlier file has too stays one subject, unless both files have
// the same case or probe: `bench` and `probe` of one node join, and "before" and "after" do not.
bool subjects_load(subjects *all, const char *path);
void subjects_free(subjects *all);

void entries_merge(entries *list, const entries *added);
// Steps through the first entry of each name, from NULL to NULL.
const entry *entry_next(const entries *list, const entry *previous);
// The first entry of that name, or NULL.
const entry *entry_find(const entries *list, const char *name);
// A copy of the first entry of each name, in the reports' order. Free `at`.
entries entries_in_order(const entries *list);

bool subject_is_cpu(const subject *about);

// Like reallocarray, but ends the program if the host has no memory left.
void *resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
