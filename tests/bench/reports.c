#include "bench/reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_times(FILE *out, const made_up *result)
{
    double first = strtod(result->samples, NULL);
    fprintf(out,
            "\"check\": {\"status\": \"passed\"}, \"time_ms\": {\"median\": %g, \"samples\": [%s]},"
            "\"throughput\": {\"value\": %g, \"unit\": \"GB/s\"}",
            first, result->samples, first > 0 ? 1000 / first : 0);
    if (!result->one_run)
        fputs(", \"rounds\": 3", out);
    if (result->busy_cores)
        fprintf(out, ", \"busy_cores\": [%s]", result->busy_cores);
}

void add_report(const char *path, made_up result)
{
    FILE *out = fopen(path, "a");
    expect(out, "cannot write %s", path);
    const char *device = result.device ? result.device : "Card";
    fprintf(out,
            "{\"schema\": 1, \"host\": {\"name\": \"%s\", \"load\": %g}, \"results\": [{\n"
            "\"name\": \"%s\", \"device\": {\"index\": %d, \"name\": \"%s\", \"type\": \"%s\"},\n",
            result.host ? result.host : "node", result.load,
            result.name ? result.name : "add/f32/1024", result.index, device,
            strcmp(device, "Chip") == 0 ? "cpu" : "gpu");
    if (result.samples)
        write_times(out, &result);
    else
        fputs("\"check\": {\"status\": \"failed\", \"detail\": \"element 7 is wrong\"}", out);
    fputs("}]}\n", out);
    fclose(out);
}
