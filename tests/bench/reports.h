// Made-up reports, for the commands that read them.
#ifndef TESTS_REPORTS_H
#define TESTS_REPORTS_H

#include "cli.h"

// Zero is the default for each field. The strings go into the JSON as they are.
typedef struct {
    const char *name;    // "add/f32/1024"
    const char *samples; // "1, 1.1"; NULL for a failed case
    bool one_run;        // they are no rounds
    const char *busy_cores;
    const char *device; // "Card", a GPU; or "Chip", a CPU, or any other GPU
    int index;
    const char *host;
    double load;
} made_up;

// Appends a report with that one result to the file.
void add_report(const char *path, made_up result);

#endif
