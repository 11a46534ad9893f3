#ifndef GPURUN_PROGRAM_H
#define GPURUN_PROGRAM_H

#include "runtime/source.h"

// For a program of the user's.
source_request gpurun_program_request(const gpurun_context *context,
                                      const gpurun_program_args *args);

// Expands the source, and takes its binary from the cache or else from the compiler.
gpurun_status gpurun_program_load(gpurun_context *context, const source_request *request,
                                  cl_program *program);

// Compiles expanded source. `name` is for the error message.
gpurun_status gpurun_program_compile(gpurun_context *context, const char *source,
                                     const char *options, const char *name, cl_program *program);

#endif
