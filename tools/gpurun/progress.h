// A progress bar on stderr. It shows only on a terminal, and only once the work has taken a while.
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

// Starts as zeros.
typedef struct {
    double next_ms;
    bool shown;
} progress_bar;

// `share` runs from 0 to 1. Call it once as the work starts.
void progress_show(progress_bar *bar, double share, const char *label);
void progress_end(progress_bar *bar);

#endif
