// A workload describes one algorithm to the driver, which loads, runs, times, checks and reports
// them all alike.
#ifndef CLI_WORKLOAD_H
#define CLI_WORKLOAD_H

#include "formats/array_file.h"
#include "selection.h"

#include <gpurun/gpurun.h>

enum { JOB_ARRAYS = 2 };

typedef struct {
    gpurun_type type;
    array_shape shape;
    const char *option;  // that names its file
    const char *path;    // where the user wants it, or NULL
    const char *report;  // its key in the result
    size_t device_bytes; // if the device holds it in another form, for the workload's `fetch`
} job_output;

struct execution;

// One workload on one device.
typedef struct {
    const arguments *given;
    gpurun_context *context;
    const host_array *inputs;
    unsigned input_count;
    size_t count; // elements in each input, and in each output but a summary
    void *state;  // the workload's own: `state_size` bytes, zeroed

    // Set by `plan`.
    job_output outputs[JOB_ARRAYS];
    unsigned output_count;
    bool summary; // the only output is one element, for the whole input
    bool whole;   // the arrays cannot be cut into chunks
    // For arrays of different sizes: the extents that name the job. It then goes as one chunk.
    array_shape shaped;
    double flops;    // if throughput counts those
    double millions; // or these: of rays, triangles or pixels. `check` may still set it
    const char *check_method;
    char name[256];
    cJSON *params;
    // Optional, for work that is no set of arrays: moves, times, checks and saves it all.
    bool (*conduct)(struct execution *run);

    cJSON *times;       // in ms, of what `prepare` did
    char mismatch[256]; // the first thing that the check found wrong
} job;

typedef struct workload {
    unsigned files;              // how many it reads, unless it generates them
    gpurun_type default_type;    // of generated input
    size_t gpu_count, cpu_count; // likewise
    const char *unit;            // of throughput, if it counts elements rather than bytes
    bool takes_matrices;         // so text keeps two dimensions, even as one row or column
    size_t state_size;

    // Optional: makes the inputs itself, where `files` arrays of uniform values will not do.
    bool (*load)(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS]);
    // Reads the options, refuses what cannot be done, and declares the outputs.
    bool (*plan)(job *work);
    // Optional, for a shaped job: replaces the chunk's inputs, outside the timing.
    bool (*prepare)(job *work, gpurun_chunk *chunk);
    // Enqueues the work on one chunk. It may be repeated, so it must leave its inputs alone.
    gpurun_status (*run)(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span);
    // Optional, for a shaped job with one output: makes the next piece of it on the host.
    bool (*fetch)(job *work, const gpurun_chunk *chunk, size_t first, size_t count, void *elements);
    // Optional: what the check has to do before the job takes its device memory.
    bool (*prepare_check)(job *work);
    // Gets each output in order, in pieces, and calls job_mismatch on what is wrong. A failure
    // that it records ends the run.
    void (*check)(job *work, unsigned output, const void *elements, size_t first, size_t count);
    // Optional, for a shaped job: looks at the device's buffers after the last run.
    bool (*inspect)(job *work, const gpurun_chunk *chunk, bool checked);
    // Does the same work on one CPU core, into arrays like the outputs.
    bool (*run_on_cpu)(job *work, void *const outputs[JOB_ARRAYS]);
    // Optional: adds fields of its own to the result.
    void (*describe)(const job *work, cJSON *result);
    // Optional: frees what the state holds.
    void (*release)(job *work);
} workload;

// For a workload's command: the options that all take, and the function that runs it.
extern const option workload_options[];
bool workload_command(const arguments *given, cJSON *report);

// Adds one result to the list for each selected device.
bool workload_measure(const arguments *given, cJSON *results);

// Loads or generates the inputs, by the workload's `load` if it has one.
bool workload_load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS]);

static inline const workload *job_kind(const job *work)
{
    return work->given->command->workload;
}

// Plans a job. Close it even if that fails.
bool job_open(job *work, const arguments *given, const host_array inputs[JOB_ARRAYS],
              gpurun_context *context);
void job_close(job *work);
bool job_prepare_check(job *work);

// The number of elements; if that overflows, one that no buffer holds.
size_t shape_count(const array_shape *shape);
size_t output_device_bytes(const job_output *output);
// Each input and output byte, counted once.
double job_bytes(const job *work);
// The work done, scaled so that 10^9 a second make one of the workload's `unit`.
double job_amount(const job *work);

// Puts all of a job on the device as one chunk. Release it even if that fails.
bool job_upload(job *work, gpurun_chunk *chunk, double *upload_ms);
void chunk_release(gpurun_chunk *chunk);
// Some may be NULL.
void release_buffers(const cl_mem *buffers, size_t count);

// For `plan`. A setting that changes the work goes into the parameters, and `word` into the name.
void job_param(job *work, const char *key, const char *word);
void job_flag(job *work, const char *key, bool set);
// The same for an option's own text, if it was given, and for the last part of a file's path.
void job_option(job *work, const char *name);
void job_file(job *work, const char *key, const char *path);
// The same for a type, which is named as PREFIX-TYPE only if it is not the usual one.
void job_type(job *work, const char *key, const char *prefix, gpurun_type type, gpurun_type usual);
// The same for an operation's result type.
void job_out_type(job *work, gpurun_op op, gpurun_type out);
// Declares the next output, saved to the file that `path_option` names.
void job_add_output(job *work, gpurun_type type, const array_shape *shape, const char *path_option);
// For a workload whose result's type is fixed: refuses another --out-type.
bool job_requires_out_type(const job *work, gpurun_type type);

// For `check`. Only the first mismatch is kept.
void job_mismatch(job *work, const char *format, ...) __attribute__((format(printf, 2, 3)));
void job_mismatch_at(job *work, size_t index, gpurun_type type, const void *got,
                     const void *expected);

// Compares elements from index `first` on. Devices differ in which NaN they give, so all NaNs are
// alike; the minimum or maximum of -0 and +0 may be either.
typedef enum { ZEROS_DIFFER, ZEROS_ALIKE } zero_rule;
void job_compare(job *work, gpurun_type type, size_t first, size_t count, const void *got,
                 const void *expected, zero_rule zeros);

#endif
