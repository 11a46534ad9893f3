#include "report/host_load.h"

#include "report/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <unistd.h>

host_load host_load_now(void)
{
    enum { IDLE = 3, WAITING_FOR_DISK, COLUMNS = 8 }; // of /proc/stat's first line
    char line[256] = "", *rest = line + strlen("cpu");
    FILE *totals = fopen("/proc/stat", "r");
    bool known = totals && fgets(line, sizeof line, totals);
    if (totals)
        fclose(totals);

    struct tms own;
    times(&own);
    double all = 0,
           busy = -(double)(own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime);
    for (int column = 0; known && column < COLUMNS; column++) {
        double ticks = strtod(rest, &rest);
        all += ticks;
        busy += column == IDLE || column == WAITING_FOR_DISK ? 0 : ticks;
    }
    double per_second = (double)sysconf(_SC_CLK_TCK);
    return (host_load){all / per_second, busy / per_second};
}

void host_load_record(host_load before, cJSON *report)
{
    const double least_seconds = 0.2; // the totals move in steps of 0.01
    host_load now = host_load_now();
    if (now.all - before.all < least_seconds)
        return;
    double share = (now.by_others - before.by_others) / (now.all - before.all);
    cJSON_AddNumberToObject(cJSON_GetObjectItem(report, "host"), "load",
                            round(100 * fmin(fmax(share, 0), 1)) / 100);
}
