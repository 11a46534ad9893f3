// Asks the device's compiler for a value, through a one-item kernel placed after the program.
#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/file.h"
#include "runtime/program.h"

#include <stdlib.h>
#include <string.h>

// A surplus value would otherwise be dropped with a warning.
#define EVALUATING_KERNEL                                                                          \
    "%s\n"                                                                                         \
    "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"                              \
    "#pragma clang diagnostic error \"-Wexcess-initializers\"\n"                                   \
    "typedef %s gpurun_evaluated;\n"                                                               \
    "typedef char gpurun_size_is_as_given[sizeof(gpurun_evaluated) == %zu ? 1 : -1];\n"            \
    "__kernel void gpurun_evaluate(__global gpurun_evaluated *gpurun_place) {\n"                   \
    "gpurun_evaluated gpurun_value =\n"                                                            \
    "#line 1 \"initializer\"\n"                                                                    \
    "%s\n"                                                                                         \
    "; *gpurun_place = gpurun_value; }\n"

// NVIDIA's compiler is too old for that pragma, and only warns.
static gpurun_status refuse_surplus(const gpurun_context *context, cl_program program,
                                    const char *source)
{
    char log[8192];
    gpurun_program_log(context->info.device, program, source, log, sizeof log);
    const char *about_value = strstr(log, "initializer:");
    return about_value && strstr(about_value, "excess elements")
               ? FAIL(GPURUN_BUILD_FAILED, "%s", about_value)
               : GPURUN_OK;
}

static gpurun_status run_source(gpurun_context *context, const char *source, const char *options,
                                void *value, size_t size)
{
    cl_program program;
    TRY(gpurun_program_compile(context, source, options, "a value", &program));
    cl_mem place = NULL;
    gpurun_launch_args launch = {
        .args = (gpurun_arg[]){GPURUN_ARG(place)}, .arg_count = 1, .global = {1}};
    gpurun_status status = refuse_surplus(context, program, source);
    if (status == GPURUN_OK)
        status = gpurun_kernel_create(program, "gpurun_evaluate", &launch.kernel);
    if (status == GPURUN_OK)
        status = gpurun_buffer_create(context, size, &place);
    if (status == GPURUN_OK)
        status = gpurun_launch(context, &launch);
    if (status == GPURUN_OK)
        status = gpurun_download(context, place, 0, value, size);
    RELEASE(clReleaseMemObject, place);
    RELEASE(clReleaseKernel, launch.kernel);
    clReleaseProgram(program);
    return status;
}

gpurun_status gpurun_program_evaluate(gpurun_context *context, const gpurun_program_args *args,
                                      const char *type, const char *initializer, void *value,
                                      size_t size)
{
    if (!context || !args || !type || !initializer || !value)
        return INVALID("gpurun_program_evaluate needs a context, a program, a type, an initializer "
                       "and a place for the value");
    double start = gpurun_clock_ms();
    source_request request = gpurun_program_request(context, args);
    char *program;
    TRY(gpurun_source_expand(&request, &program));
    char *source = gpurun_format(EVALUATING_KERNEL, program, type, size, initializer);
    free(program);
    if (!source)
        return NO_HOST_MEMORY();

    const char *options = args->options ? args->options : "";
    cache_key key = gpurun_cache_key("value", context->info.device, source, options);
    gpurun_status status = GPURUN_OK;
    if (args->no_cache || gpurun_cache_read(key, value, size) != size) {
        // To an observer, all this is part of a build.
        gpurun_observer observer = context->log.observer;
        context->log.observer.take = NULL;
        status = run_source(context, source, options, value, size);
        context->log.observer = observer;
        if (status == GPURUN_OK && !args->no_cache)
            gpurun_cache_store(key, value, size);
    }
    free(source);
    gpurun_activity_build(context, type, start);
    return status;
}
