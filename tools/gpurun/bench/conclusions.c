#include "bench/conclusions.h"

#include "report/json.h"

#include <math.h>
#include <string.h>

// The peak of the instructions that the result ran on, in GFLOP/s.
static double arithmetic_peak(const cJSON *result, const char *precision, const cJSON *peaks)
{
    const cJSON *gflops = json_at(peaks, "gflops");
    double plain = json_number_at(gflops, "f32");
    if (strcmp(precision, "f32-split") == 0) { // three tf32 products, where there are such cores
        bool on_cores = strncmp(json_string_at(result, "instructions"), "fma", strlen("fma")) != 0;
        return on_cores ? fmax(json_number_at(gflops, "tf32") / 3, plain) : plain;
    }
    double own = json_number_at(gflops, precision);
    return strcmp(precision, "f64") == 0 ? own : fmax(own, plain); // narrower types can be widened
}

static void add_roofline(cJSON *result, const char *precision, const cJSON *peaks)
{
    cJSON *work = cJSON_GetObjectItem(result, "work");
    if (precision && !json_at(work, "flops")) // one addition for each element
        cJSON_AddNumberToObject(work, "flops", json_number_at(result, "params.count"));

    double bytes = json_number_at(work, "bytes");
    double memory_ms = bytes / json_number_at(peaks, "bandwidth_gb_s") / 1e6;
    double arithmetic_ms =
        precision ? json_number_at(work, "flops") / arithmetic_peak(result, precision, peaks) / 1e6
                  : 0;
    double share = fmax(memory_ms, arithmetic_ms) / json_number_at(result, "time_ms.median");

    cJSON *roofline = cJSON_AddObjectToObject(result, "roofline");
    cJSON_AddItemToObject(roofline, "share", json_figure(share));
    cJSON_AddStringToObject(roofline, "bound", arithmetic_ms > memory_ms ? "arithmetic" : "memory");
    cJSON_AddBoolToObject(roofline, "in_cache", bytes <= json_number_at(peaks, "cache_bytes"));
}

void conclude_rooflines(bench_run *run)
{
    const cJSON *peaks = json_at(run->device, "roofline");
    for (int i = 0; peaks && i < run->cases->count; i++)
        if (json_at(run->outcomes[i], "rounds"))
            add_roofline(run->outcomes[i], run->cases->at[i].series->precision, peaks);
}

// The least size from which the device stays ahead, up to the case `last`; null if it is behind.
static cJSON *winning_size(const bench_run *run, int last, const char *speedup)
{
    const bench_case *cases = run->cases->at, *least = NULL;
    for (int i = last; i >= 0 && cases[i].series == cases[last].series; i--) {
        double gain = json_number_at(run->outcomes[i], speedup);
        if (gain <= 1)
            break;
        least = gain > 1 ? &cases[i] : least; // NaN if it failed or was skipped
    }
    return least ? cJSON_CreateString(case_size(least)) : cJSON_CreateNull();
}

static void add_crossover(const bench_run *run, int last, cJSON *crossovers)
{
    const cJSON *result = run->outcomes[last];
    cJSON *item = json_append(crossovers);
    cJSON_AddStringToObject(item, "name", run->cases->at[last].series->name);
    cJSON_AddItemToObject(item, "device", cJSON_Duplicate(json_at(result, "device"), true));
    cJSON_AddItemToObject(item, "from", winning_size(run, last, "cpu.speedup"));
    cJSON_AddItemToObject(item, "from_with_transfers",
                          winning_size(run, last, "cpu.speedup_with_transfers"));
    cJSON_AddStringToObject(item, "largest", case_size(&run->cases->at[last]));
    for (const cJSON *field = json_at(result, "cpu.speedup"); field; field = field->next)
        cJSON_AddItemToObject(item, field->string, cJSON_Duplicate(field, false));
}

void conclude_crossovers(const bench_run *run, cJSON *crossovers)
{
    const case_list *cases = run->cases;
    for (int i = 0, last = -1; i < cases->count; i++) {
        if (json_at(run->outcomes[i], "cpu.speedup_with_transfers"))
            last = i;
        bool series_ends = i + 1 == cases->count || cases->at[i + 1].series != cases->at[i].series;
        if (series_ends && last >= 0) {
            add_crossover(run, last, crossovers);
            last = -1;
        }
    }
}
