// `gpurun run`: tests, times and tunes a user's own kernels.
#include "run/expression.h"
#include "run/sanitizer.h"
#include "run/series.h"
#include "run/supervisor.h"

#include <string.h>

#define USUAL_TIMEOUT_S 60.0
#define SIMULATED_TIMEOUT_S 600.0

static const option run_options[] = {
    {"kernel", "NAME", "which kernel, if the file has several"},
    {"global", "X[,Y[,Z]]", "work-items in all; sizes may be sums of defines, such as N/4"},
    {"local", "X[,Y[,Z]]", "work-items in a group (default: the kernel's, or one that fits)"},
    {"arg", "NAME=VALUE",
     "numbers, a file, TYPE[COUNT] to be filled, TYPE[COUNT]=0|random|iota, or {fields}"},
    {"expect", "NAME=VALUE",
     "what a buffer must hold afterwards: a file, numbers, another buffer, or any"},
    {"rtol", "X", "allow |got - expected| <= atol + rtol |expected| (default 0)"},
    {"atol", "X", "likewise (default 0)"},
    COMMAS_OPTION,
    {"save", "NAME=FILE", "save a buffer afterwards"},
    {"define", "NAME[=TEXT]", "define a macro; also -D"},
    {"include", "DIR", "look for included files here too; also -I"},
    {"options", "TEXT", "for the driver's compiler, such as -cl-std=CL2.0"},
    {"sweep", "NAME=A,B,..", "try each value of a define; or of the group's size, as local=64,8x8"},
    {"bytes", "N", "that one run moves, for a rate in GB/s"},
    {"flops", "N", "that one run computes, for a rate in GFLOP/s"},
    {"repeat", "N", "time N runs after the checked one"},
    {"seed", "N", "for random buffers (default 0)"},
    {"timeout", "SECONDS", "end a launch that takes longer (default 60; 0 for never)"},
    {"sanitize", NULL, "find races, uninitialised reads and stray accesses, with Oclgrind"},
    {"test", "PATTERN", "run only those tests of a job file, such as 'blur*'"},
    {"path", "PATH", "let cl/lib use only these capabilities"},
    {"lanes", "N", "cl/lib's warp width: a power of two up to 64"},
    {"kernel-dir", "DIR", "include cl/lib from this copy of cl/"},
    {0},
};

static bool read_settings(const arguments *given, trial_settings *settings)
{
    settings->sanitize = option_text(given, "sanitize");
    settings->timeout_s = settings->sanitize ? SIMULATED_TIMEOUT_S : USUAL_TIMEOUT_S;
    return option_number(given, "repeat", 1, MAX_SAMPLES, &settings->repeat) &&
           option_number(given, "seed", 0, UINT64_MAX, &settings->seed) &&
           option_reals(given, "timeout", 1, &settings->timeout_s) &&
           (settings->timeout_s >= 0 || fail_input("--timeout cannot be negative"));
}

static void close_contexts(testbed *bed)
{
    for (; bed->context_count > 0; bed->context_count--)
        gpurun_context_close(bed->contexts[bed->context_count - 1]);
}

// They stay open from test to test, while the lanes are the same.
static bool open_contexts(const arguments *given, const test_plan *test, testbed *bed)
{
    uint64_t lanes = 0;
    if (test->lanes && !expression_value(test->lanes, NULL, &lanes))
        return failure_prefix("the lanes: ");
    if (test->lanes && (lanes < 1 || lanes > 64))
        return fail_input("the lanes are a power of two up to 64, not %s", test->lanes);
    if (bed->context_count > 0 && lanes == bed->lanes)
        return true;
    close_contexts(bed);
    bed->lanes = lanes;
    selection devices;
    if (!select_devices(given, false, &devices))
        return false;
    // Anywhere else, an empty log would pass for a clean one.
    if (bed->settings.sanitize && strcmp(devices.devices[0]->platform, "Oclgrind") != 0)
        return fail(EXIT_NO_DEVICE, "--sanitize found %s in place of Oclgrind's device",
                    devices.devices[0]->name);
    for (; bed->context_count < devices.count; bed->context_count++) {
        gpurun_context_args args = {
            .device = keep_text("%d", devices.devices[bed->context_count]->index),
            .path = option_text(given, "path"),
            .lanes = lanes,
            .kernel_dir = option_text(given, "kernel-dir"),
        };
        if (!succeeded(gpurun_context_open(&args, &bed->contexts[bed->context_count])))
            return false;
    }
    return true;
}

static bool run(const arguments *given, cJSON *report)
{
    testbed bed = {.report = report};
    test_plan *tests = NULL;
    bool done = read_settings(given, &bed.settings) && plan_from_arguments(given, &tests) &&
                (!bed.settings.sanitize || sanitizer_enter(given)) && supervisor_start();
    if (done) {
        supervisor_route_prints(PRINTS_TO_STDERR);
        cJSON_AddArrayToObject(report, "results");
        for (const test_plan *test = tests; done && test; test = test->next)
            done = (open_contexts(given, test, &bed) && series_run(&bed, test)) ||
                   (test->name && failure_prefix("%s: ", test->name));
        close_contexts(&bed);
        supervisor_route_prints(PRINTS_TO_STDOUT);
    }
    keep_release();
    return done;
}

const command run_command = {
    .name = "run",
    .operands = "FILE.cl..|JOB.json",
    .summary = "Test, time and tune your own kernels, with no host code",
    .examples = "gpurun run add.cl --global=1024 --arg=a=a.npy --arg=b=b.npy --arg=sum='f32[1024]' "
                "--expect=sum=sum.npy\n"
                "gpurun run scale.cl --global=1M --arg=x='f32[1M]=random' --arg=by=2 "
                "--sweep=local=64,256 --bytes=8M\n"
                "gpurun run tests.json --device=all --format=junit\n"
                "gpurun run tests.json --sanitize\n",
    .options = {run_options, selection_options},
    .max_files = 64,
    .run = run,
};
