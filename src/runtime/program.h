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

gpurun_status gpurun_program_from_binary(gpurun_context *context, const void *binary, size_t size,
                                         const char *options, const char *name,
                                         cl_program *program);

// Both end with a zero, and are for the caller to free; or are NULL.
char *gpurun_program_binary(cl_device_id device, cl_program program, size_t *size);
char *gpurun_program_text(const gpurun_device *device, cl_program program,
                          cl_program_build_info query);

// The start of the compiler's log, with the places in `source` given by file and line.
void gpurun_program_log(const gpurun_device *device, cl_program program, const char *source,
                        char *text, size_t size);

#endif
