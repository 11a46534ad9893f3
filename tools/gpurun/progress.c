#include "progress.h"

#include <gpurun/runtime.h>

#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, QUIET_MS = 500, REDRAW_MS = 100 };

void progress_show(progress_bar *bar, double share, const char *label)
{
    double now = gpurun_clock_ms();
    if (bar->next_ms == 0)
        bar->next_ms = now + QUIET_MS;
    if (now < bar->next_ms || !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\r[%-*.*s] %3.0f%% %.40s\033[K", WIDTH, (int)(share * WIDTH),
            "##############################", 100 * share, label);
    bar->next_ms = now + REDRAW_MS;
    bar->shown = true;
}

void progress_end(progress_bar *bar)
{
    if (bar->shown)
        fputs("\r\033[K", stderr);
    *bar = (progress_bar){0};
}
