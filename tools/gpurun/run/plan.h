// What `run` is to do, still as text: from the command line, or from a job file.
#ifndef CLI_RUN_PLAN_H
#define CLI_RUN_PLAN_H

#include "command.h"
#include "run/keep.h"
#include "run/settings.h"

// One launch.
typedef struct step_plan {
    setting *files; // compiled as one, in this order
    const char *kernel, *options, *global, *local;
    setting *defines, *includes, *args;
    setting *shared_args; // with other kernels, so this one need not take them all
    struct step_plan *next;
} step_plan;

// Launches that share buffers, and what those should hold afterwards.
typedef struct test_plan {
    const char *name;   // NULL to go by the kernel's
    const char *folder; // that paths start from, with its slash; or empty
    step_plan *steps;
    setting *args; // its own, for any of its steps
    setting *buffers, *expectations, *saves, *sweeps;
    const char *bytes, *flops;
    const char *lanes; // for cl/lib; NULL for the device's own
    double rtol, atol;
    struct test_plan *next;
} test_plan;

bool plan_from_arguments(const arguments *given, test_plan **tests);
bool plan_from_job_file(const char *path, test_plan **tests);

const char *plan_path(const test_plan *test, const char *path);

#endif
