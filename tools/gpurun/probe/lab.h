// What a probe works with: kernels, memory, timed and checked trials, and the curves that it draws.
//
// The first failure stops the lab, and every later call does nothing. So a probe is written as if
// nothing could go wrong, and the lab releases all that it made.
#ifndef CLI_PROBE_LAB_H
#define CLI_PROBE_LAB_H

#include "probe/curve.h"

#include <gpurun/runtime.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

typedef enum { LAB_RUNNING, LAB_SKIPPED, LAB_FAILED } lab_state;
enum { MAX_CURVES = 8, MAX_HELD = 16, KIB = 1 << 10, MIB = 1 << 20 };

typedef struct {
    gpurun_context *context;
    const gpurun_context_info *info;
    const gpurun_device *device;
    bool cpu_schedule;

    lab_state state;
    char reason[2048], finding[320];
    curve curves[MAX_CURVES];
    int curve_count;

    cl_program programs[MAX_HELD];
    cl_kernel kernels[MAX_HELD];
    size_t program_groups[MAX_HELD], kernel_groups[MAX_HELD]; // what each was built for
    cl_mem buffers[MAX_HELD];
    int program_count, kernel_count, buffer_count;
} laboratory;

void lab_open(laboratory *lab, gpurun_context *context);
void lab_close(laboratory *lab);

static inline bool lab_running(const laboratory *lab)
{
    return lab->state == LAB_RUNNING;
}

void lab_stop(laboratory *lab, lab_state state, const char *format, ...) PRINTF_LIKE(3);
// These take the outcome of a call to the library or to OpenCL, and tell whether the lab goes on.
bool lab_try(laboratory *lab, gpurun_status status);
bool lab_try_cl(laboratory *lab, cl_int code, const char *doing);
bool lab_is_cpu(const laboratory *lab);
bool lab_can(const laboratory *lab, const char *capability);

// Work-groups of 256 items, or what the device allows.
size_t lab_wide_group(const laboratory *lab);
// The same, but a single item on the CPU schedule.
size_t lab_natural_group(const laboratory *lab);
// A power of two of bytes that no cache holds, unless memory is short. The lab stops if it is so
// short that the probes cannot work.
size_t lab_large_size(laboratory *lab);

// Builds cl/probe/FILE.cl for groups of the given size. `defines` is "NAME=VALUE ..", or NULL.
cl_program lab_build(laboratory *lab, const char *file, size_t group, const char *defines, ...)
    PRINTF_LIKE(4);
cl_kernel lab_kernel(laboratory *lab, cl_program program, const char *name);
// The `group` of its program. Some drivers do not tell, such as PoCL-Remote.
size_t lab_group_of(const laboratory *lab, cl_kernel kernel);
cl_mem lab_buffer(laboratory *lab, size_t size);
// Releases the memory object with the lab.
cl_mem lab_hold(laboratory *lab, cl_mem memory);

// Adds a point to the curve of that name, which is created by its first.
void lab_plot(laboratory *lab, const char *name, double x, double y);
void lab_plot_category(laboratory *lab, const char *name, const char *category, double y);
// An empty curve if there is none of that name.
const curve *lab_curve(const laboratory *lab, const char *name);
// Appends to the finding.
void lab_say(laboratory *lab, const char *format, ...) PRINTF_LIKE(2);
// Appends "f64 33, f32 66": each category, and its y in that unit.
void lab_say_categories(laboratory *lab, const curve *line, double unit);

#endif
