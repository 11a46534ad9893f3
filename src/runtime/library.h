// The library's own kernels: built on first use, and kept by the context.
#ifndef GPURUN_LIBRARY_H
#define GPURUN_LIBRARY_H

#include "runtime/context.h"
#include "runtime/numbers.h"

typedef struct library_program library_program;

// The program for a file under cl/, such as "array/add.cl". The defines are formatted, and
// separated by semicolons: "TYPE=%s;UNROLL=%u". RESIDENT_ITEMS=N among them also asks the compiler
// to leave registers for N work-items on each compute unit.
gpurun_status gpurun_library_program(gpurun_context *context, library_program **program,
                                     const char *file, const char *defines, ...) PRINTF_LIKE(4);

// The same, with source text of the caller's placed before the file.
gpurun_status gpurun_library_program_after(gpurun_context *context, library_program **program,
                                           const char *prelude, const char *file,
                                           const char *defines, ...) PRINTF_LIKE(5);

typedef struct {
    const char *kernel; // a string that outlives the context
    size_t groups;
    unsigned group_size;
    const gpurun_arg *args;
    unsigned arg_count;
    gpurun_span *span;
} library_launch;

// Fills in a launch's arguments from variables: ARGS(GPURUN_ARG(input), GPURUN_ARG(count)).
#define ARGS(...)                                                                                  \
    .args = (const gpurun_arg[]){__VA_ARGS__}, .arg_count = COUNT_OF(((gpurun_arg[]){__VA_ARGS__}))

gpurun_status gpurun_library_launch(gpurun_context *context, library_program *program,
                                    const library_launch *launch);

void gpurun_library_release(gpurun_context *context);

#endif
