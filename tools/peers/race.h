// Times gpurun and its peers on one task, checks each one's output, and prints a row for each.
#ifndef PEERS_RACE_H
#define PEERS_RACE_H

#include "peer.h"
#include "workloads/workload.h"

typedef struct {
    const arguments *given;
    const host_array *inputs;
    gpurun_context *context;
    const char *peers; // names to keep to, or NULL for all
    char **variants;   // of gpurun: "path=NAME", "kernel-dir=DIR", or tuning parameters
    int variant_count;
} race_entry;

void race_print_heading(void);
bool race(const race_entry *entry);

#endif
