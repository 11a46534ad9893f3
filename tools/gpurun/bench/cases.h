// What `bench` runs.
#ifndef CLI_CASES_H
#define CLI_CASES_H

#include "command.h"

enum { MAX_CASES = 384, CASE_WORDS = 16 };

// One workload with one set of options, at several sizes.
typedef struct {
    const char *name;  // of its results, up to the size
    const char *words; // the command
    // Ascending. A * marks those of --quick. Those after a | are only for a GPU with memory of its
    // own.
    const char *sizes;
    const char *precision; // of its arithmetic, if it is floating-point
} bench_series;

typedef struct {
    const bench_series *series;
    char name[128];
    char line[160]; // the command, with its size
    bool quick, huge;
} bench_case;

typedef struct {
    bench_case at[MAX_CASES];
    int count;
} case_list;

// Those that --quick and the patterns choose, series by series. Fails if a pattern fits none.
bool cases_choose(const arguments *given, case_list *chosen);

// Reads a case's line, to which options may have been added. It is cut into `words`, and both must
// outlive the arguments.
bool case_parse(char *line, char *words[CASE_WORDS], arguments *given);

// The end of its name, such as "4096" or "640x480".
const char *case_size(const bench_case *which);

#endif
