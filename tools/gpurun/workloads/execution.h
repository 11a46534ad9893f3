// Takes a planned job through the device: each piece of output is checked, saved and sampled for
// the report as it arrives, so the host never holds all of it.
#ifndef CLI_EXECUTION_H
#define CLI_EXECUTION_H

#include "progress.h"
#include "workloads/stopwatch.h"
#include "workloads/workload.h"

enum { PREVIEW = 4 };

typedef struct {
    array_writer *writer;
    size_t received;
    // The first and the latest elements.
    _Alignas(8) char first[PREVIEW * 8], last[PREVIEW * 8];
} received_output;

typedef struct execution {
    job *work;
    bool checked;
    stopwatch watch;
    gpurun_stream_times transfers;
    received_output outputs[JOB_ARRAYS];

    const gpurun_chunk *chunk; // the one being run
    size_t chunks_started;
    cl_mem summary, carries[2];
    progress_bar progress;
} execution;

// Output files are kept only if the check found nothing wrong.
bool execute(execution *run);

#endif
