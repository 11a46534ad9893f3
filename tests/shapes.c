#include "shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const gpurun_context_args common_shapes[] = {
    {.schedule = GPURUN_SCHEDULE_CPU},
    {.lanes = 32},
    {.path = "portable", .schedule = GPURUN_SCHEDULE_CPU},
    {.lanes = 8},
    {.path = "portable", .lanes = 16},
    {.lanes = 64},
};

static gpurun_context *shapes[COUNT_OF(common_shapes) + GPURUN_MAX_PATHS], *plain;
static size_t shape_count;

gpurun_context *default_context(void)
{
    if (!plain)
        assert_ok(gpurun_context_open(NULL, &plain));
    return plain;
}

const char *text_floats(void)
{
    return can_compute(GPURUN_F64) ? "" : "--type=f32";
}

// They share one queue, because a GPU's driver is slow to make a context and allows only so many.
gpurun_context *open_context_with(const gpurun_context_args *args)
{
    gpurun_context_args shared = *args;
    if (!args->queue)
        shared.queue = gpurun_context_about(default_context())->queue;
    if (args->schedule == GPURUN_SCHEDULE_CPU && !runs_long_loops())
        shared.schedule = GPURUN_SCHEDULE_GPU;
    gpurun_context *context;
    assert_ok(gpurun_context_open(&shared, &context));
    return context;
}

bool runs_long_loops(void)
{
    return !gpurun_context_about(default_context())->device->cuts_long_loops;
}

bool tests_everything(void)
{
    return getenv("GPURUN_TEST_ALL") != NULL;
}

bool can_compute(gpurun_type type)
{
    return type != GPURUN_F64 || gpurun_context_about(default_context())->device->fp64;
}

static void open_shapes(void)
{
    const char *only = getenv("GPURUN_TEST_PATH");
    if (only) {
        shapes[shape_count++] = open_context(.path = only);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(common_shapes); i++)
        shapes[shape_count++] = open_context_with(&common_shapes[i]);
    const char *const *path = gpurun_context_about(shapes[0])->device->paths;
    for (; strcmp(*path, "portable") != 0; path++)
        shapes[shape_count++] = open_context(.path = *path);
}

gpurun_context *shape_first(size_t pick)
{
    if (shape_count == 0)
        open_shapes();
    return shapes[tests_everything() ? 0 : pick % shape_count];
}

gpurun_context *shape_after(const gpurun_context *context)
{
    for (size_t i = 0; i + 1 < shape_count; i++)
        if (shapes[i] == context)
            return shapes[i + 1];
    return NULL;
}

const char *shape_name(const gpurun_context *context)
{
    static char name[256];
    const gpurun_context_info *info = gpurun_context_about(context);
    snprintf(name, sizeof name, "%s%s%s, %s schedule, %u lanes", info->path,
             info->capabilities[0] ? "+" : "", info->capabilities,
             info->schedule == GPURUN_SCHEDULE_CPU ? "cpu" : "gpu", info->lanes);
    return name;
}

int close_contexts(void **state)
{
    (void)state;
    while (shape_count > 0)
        gpurun_context_close(shapes[--shape_count]);
    gpurun_context_close(plain);
    plain = NULL;
    return 0;
}

cl_kernel build_kernel_with(gpurun_context *context, const gpurun_program_args *args)
{
    cl_program program;
    cl_kernel kernel;
    assert_ok(gpurun_program_build(context, args, &program));
    assert_ok(gpurun_kernel_create(program, NULL, &kernel));
    clReleaseProgram(program);
    return kernel;
}

int answer_of(gpurun_context *context, cl_kernel kernel)
{
    cl_mem output;
    cl_int answer;
    assert_ok(gpurun_buffer_create(context, sizeof answer, &output));
    assert_ok(gpurun_fill(context, output, 0, sizeof answer, 0xff));
    gpurun_arg args[] = {GPURUN_ARG(output)};
    gpurun_launch_args launch = {.kernel = kernel, .args = args, .arg_count = 1, .global = {1}};
    assert_ok(gpurun_launch(context, &launch));
    assert_ok(gpurun_download(context, output, 0, &answer, sizeof answer));
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    return answer;
}
