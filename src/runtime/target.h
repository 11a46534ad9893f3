// A target is what kernels are compiled for: capabilities, a lane width and a schedule.
#ifndef GPURUN_TARGET_H
#define GPURUN_TARGET_H

#include "runtime/device.h"

#include <gpurun/context.h>

#include <stdio.h>

// Kernels see each as GPURUN_CAN_NAME, 0 or 1.
typedef enum {
    CAN_PROGRESS = 1 << 0,    // a work-group may wait for, and read from, one that started earlier
    CAN_SUBGROUPS = 1 << 1,   // shuffles in sub-groups of a required size
    CAN_PTX = 1 << 2,         // inline PTX: shuffles, votes and fences
    CAN_AMDGCN = 1 << 3,      // AMD's builtins: permutes, ballots and fences
    CAN_LARGE_LOCAL = 1 << 4, // static local arrays beyond the size that the driver reports
    // Where lanes meet on a word of local memory, the lower lane's atomic comes first.
    CAN_ORDER_ATOMICS = 1 << 5,
    CAN_CONVERT_FP8 = 1 << 6, // instructions between floats, E4M3 and bf16
} capability;

typedef struct {
    const char *path;
    unsigned capabilities;
    unsigned lanes;
    unsigned hardware_lanes; // a multiple of `lanes`
    uint64_t local_bytes;    // what one work-group may declare
    bool is_cpu, cpu_schedule;
} kernel_target;

// The most that both the arguments and the device allow, and that passes its tests.
gpurun_status gpurun_target_choose(const device_record *device, const gpurun_context_args *args,
                                   kernel_target *target);

void gpurun_target_write_defines(const kernel_target *target, FILE *out);
void gpurun_target_name_capabilities(const kernel_target *target, char *names, size_t size);

typedef struct {
    const char *file;    // the kernel under test; a verdict holds until its source changes
    const char *subject; // tells the tests of one file apart
    // Gets the file's expanded source. An error is a failed test, unless memory ran out.
    gpurun_status (*run)(gpurun_context *context, const char *source, const void *user,
                         bool *passed);
    const void *user;
} known_answer_test;

// Runs the test in a context of its own, unless the verdict is cached.
gpurun_status gpurun_verdict(const device_record *device, const kernel_target *target,
                             const char *kernel_dir, const known_answer_test *test, bool *passed);

// The test of the target itself.
gpurun_status gpurun_target_verify(const device_record *device, const kernel_target *target,
                                   const char *kernel_dir, bool *passed);

#endif
