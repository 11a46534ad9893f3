// The one path that every workload takes: load, and then on each device plan, execute and report.
#include "workloads/driver.h"

#include "report/host_load.h"
#include "workloads/destinations.h"
#include "workloads/input.h"
#include "workloads/result.h"

#include <string.h>

const option workload_options[] = {
    {"size", "N", "generate this many elements: 4096, 16M (2^24), 1e6, or a shape such as 640x480"},
    {"type", "TYPE",
     "of generated, raw or text input: bool, i8..i64, u8..u64, f16, bf16, f32, f64"},
    COMMAS_OPTION,
    {"seed", "N", "for generated input (default 0)"},
    {"output", "FILE",
     "save the result as .npy, .bin, .raw, .txt, .csv or .tsv; images also as .png or .pfm, and "
     "clouds as .ply"},
    {"out-type", "TYPE", "the result's type, where there is a choice"},
    {"repeat", "N", "time N runs after a warm-up (default: one for files, 3 to 21 otherwise)"},
    {"cpu", NULL, "also time one CPU core"},
    {"no-check", NULL, "do not check the result"},
    CONTEXT_OPTIONS,
    {0},
};

typedef struct {
    gpurun_context_args context;
    uint64_t repeat;
    bool brief; // for one round of `bench`
} settings;

static bool read_settings(const arguments *given, settings *read)
{
    *read = (settings){.context = {
                           .path = option_text(given, "path"),
                           .kernel_dir = option_text(given, "kernel-dir"),
                           .tuning = option_text(given, "tune"),
                       }};
    uint64_t lanes = 0;
    int schedule = -1;
    bool valid =
        option_number(given, "lanes", 1, 64, &lanes) &&
        option_choice(given, "schedule", &schedule) &&
        option_number(given, "memory-limit", 4096, UINT64_MAX, &read->context.memory_limit) &&
        option_number(given, "repeat", 1, MAX_SAMPLES, &read->repeat);
    read->context.lanes = lanes;
    read->context.schedule = GPURUN_SCHEDULE_GPU + schedule;
    return valid;
}

static void free_arrays(host_array arrays[JOB_ARRAYS])
{
    for (int i = 0; i < JOB_ARRAYS; i++)
        array_free(&arrays[i]);
}

static bool time_one_core(job *work, double enough_ms, double *ms)
{
    host_array outputs[JOB_ARRAYS] = {0};
    void *places[JOB_ARRAYS] = {0};
    bool done = true;
    for (unsigned i = 0; done && i < work->output_count; i++) {
        done = array_allocate(work->outputs[i].type, &work->outputs[i].shape, &outputs[i]);
        if (done) // so that page faults are not timed
            places[i] = memset(outputs[i].mapping, 0, outputs[i].mapping_size);
    }
    double samples[3], total = 0;
    unsigned count = 0;
    for (; done && count < COUNT_OF(samples) && total < enough_ms; count++) {
        double start = gpurun_clock_ms();
        done = job_kind(work)->run_on_cpu(work, places);
        total += samples[count] = gpurun_clock_ms() - start;
    }
    *ms = done ? median_of(samples, count) : 0;
    free_arrays(outputs);
    return done;
}

static bool time_download(const job *work, const job_output *output, double *ms)
{
    host_array copy = {0};
    cl_mem buffer = NULL;
    size_t size = shape_count(&output->shape) * gpurun_type_size(output->type);
    bool done = array_allocate(output->type, &output->shape, &copy) &&
                succeeded(gpurun_buffer_create(work->context, size, &buffer)) &&
                succeeded(gpurun_fill(work->context, buffer, 0, size, 1));
    for (int turn = 0; done && turn < 2; turn++) { // the first brings in the pages
        double start = gpurun_clock_ms();
        done = succeeded(gpurun_download(work->context, buffer, 0, copy.mapping, size));
        *ms += turn ? gpurun_clock_ms() - start : 0;
    }
    release_buffers(&buffer, 1);
    array_free(&copy);
    return done;
}

// A stream hides most of its download behind the check. One CPU core is to be compared with a
// program that wants the whole result in its own memory, so time that instead.
static bool time_whole_download(execution *run)
{
    const job *work = run->work;
    if (work->shaped.rank || work->summary || run->transfers.chunks > 1 ||
        gpurun_context_about(work->context)->device->shares_host_memory)
        return true;
    run->transfers.download_ms = 0;
    for (unsigned i = 0; i < work->output_count; i++)
        if (!time_download(work, &work->outputs[i], &run->transfers.download_ms))
            return false;
    return true;
}

static bool measure_job(job *work, const settings *chosen, double built_ms, cJSON *results)
{
    const arguments *given = work->given;
    bool once = given->file_count > 0 && chosen->repeat == 0;
    execution run = {
        .work = work,
        .checked = !option_text(given, "no-check"),
        .watch = {.context = work->context,
                  .warm_up = !once,
                  .count = once ? 1 : chosen->repeat,
                  .brief = chosen->brief,
                  .earlier_build_ms = built_ms},
    };
    double cpu_ms = 0;
    if ((option_text(given, "cpu") && !time_one_core(work, chosen->brief ? 50 : 500, &cpu_ms)) ||
        !execute(&run) || (chosen->brief && cpu_ms > 0 && !time_whole_download(&run)))
        return false;
    cJSON_AddItemToArray(results, result_describe(&run, cpu_ms));
    return true;
}

static bool measure_in(gpurun_context *context, const arguments *given, const settings *chosen,
                       const host_array inputs[JOB_ARRAYS], cJSON *results)
{
    double built_ms = gpurun_context_about(context)->build_ms;
    job work;
    bool done = job_open(&work, given, inputs, context) && destinations_check(&work) &&
                measure_job(&work, chosen, built_ms, results);
    job_close(&work);
    return done;
}

bool workload_open_context(const arguments *given, int device, gpurun_context **context)
{
    settings chosen;
    if (!read_settings(given, &chosen))
        return false;
    char index[16];
    snprintf(index, sizeof index, "%d", device);
    chosen.context.device = index;
    return succeeded(gpurun_context_open(&chosen.context, context));
}

bool workload_load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    const workload *kind = given->command->workload;
    return (kind->load ? kind->load : inputs_load)(given, devices, inputs);
}

bool workload_measure(const arguments *given, cJSON *results)
{
    settings chosen;
    selection devices;
    if (!read_settings(given, &chosen) || !select_devices(given, false, &devices))
        return false;
    if (devices.count > 1 && destinations_given(given))
        return fail_input("an output file comes from one device, not from all");

    host_array inputs[JOB_ARRAYS] = {0};
    bool done = workload_load(given, &devices, inputs);
    for (int i = 0; done && i < devices.count; i++) {
        gpurun_context *context = NULL;
        done = workload_open_context(given, devices.devices[i]->index, &context) &&
               measure_in(context, given, &chosen, inputs, results);
        gpurun_context_close(context);
    }
    free_arrays(inputs);
    return done;
}

bool workload_measure_round(const arguments *given, gpurun_context *context, cJSON *results)
{
    selection device = {{gpurun_context_about(context)->device}, 1};
    host_array inputs[JOB_ARRAYS] = {0};
    bool done = workload_load(given, &device, inputs) &&
                measure_in(context, given, &(settings){.brief = true}, inputs, results);
    gpurun_finish(context); // after a failure, the device may still be reading the inputs
    free_arrays(inputs);
    return done;
}

bool workload_command(const arguments *given, cJSON *report)
{
    host_load before = host_load_now();
    bool done = workload_measure(given, cJSON_AddArrayToObject(report, "results"));
    host_load_record(before, report);
    return done;
}
