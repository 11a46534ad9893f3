// What the lessons in C share. They end at the first error, which a real program would handle.
#ifndef LESSON_H
#define LESSON_H

#include <gpurun/gpurun.h>

#include <stdio.h>
#include <stdlib.h>

static inline void require(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        exit(EXIT_FAILURE);
    }
}

static inline void check(gpurun_status status)
{
    require(status == GPURUN_OK, gpurun_last_error());
}

static inline void check_cl(cl_int code)
{
    require(code == CL_SUCCESS, gpurun_cl_error_name(code));
}

// The source's only kernel, for the caller to release.
static inline cl_kernel build_kernel(gpurun_context *context, const char *source)
{
    cl_program program;
    cl_kernel kernel;
    check(gpurun_program_build(context, &(gpurun_program_args){.source = source}, &program));
    check(gpurun_kernel_create(program, NULL, &kernel));
    clReleaseProgram(program); // the kernel keeps it
    return kernel;
}

#endif
