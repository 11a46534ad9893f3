// Contexts on the default device. A shape is one way to compile the kernels: the CPU schedule, the
// GPU schedule at 8, 32 and 64 lanes, both on the portable path, which has no progress between
// groups, and each further path of the device. GPURUN_TEST_PATH names one path as the only shape.
#ifndef TESTS_SHAPES_H
#define TESTS_SHAPES_H

#include "support.h"

// Each kernel variant takes seconds to compile, so by default a case runs in one shape: the one at
// `pick`, modulo their number. Vary it to cover pairs. With GPURUN_TEST_ALL set, it runs in all.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_SHAPE(context, pick)                                                                   \
    for (gpurun_context *context = shape_first(pick); context;                                     \
         (context) = tests_everything() ? shape_after(context) : NULL)
#define FOR_EACH_SHAPE(context)                                                                    \
    for (gpurun_context *context = shape_first(0); context; (context) = shape_after(context))
// NOLINTEND(bugprone-macro-parentheses)

gpurun_context *shape_first(size_t pick);
gpurun_context *shape_after(const gpurun_context *context);
// "portable+progress, gpu schedule, 32 lanes"; valid until the next call.
const char *shape_name(const gpurun_context *context);
bool tests_everything(void);
// False for f64 on a device without it.
bool can_compute(gpurun_type type);
// An option for a command that reads floats from text: none, or "--type=f32" without f64.
const char *text_floats(void);
// False on llvmpipe, where open_context gives the GPU schedule in place of the CPU's.
bool runs_long_loops(void);

// Shared by the tests of one program, like the shapes.
gpurun_context *default_context(void);
// The group teardown that closes them.
int close_contexts(void **state);

// Written as open_context(.lanes = 8). The caller closes it.
#define open_context(...) open_context_with(&(gpurun_context_args){__VA_ARGS__})
gpurun_context *open_context_with(const gpurun_context_args *args);

// The only kernel of the program, for the caller to release.
#define build_kernel(context, ...) build_kernel_with(context, &(gpurun_program_args){__VA_ARGS__})
cl_kernel build_kernel_with(gpurun_context *context, const gpurun_program_args *args);

// Runs one item of a kernel that writes one int, and releases the kernel.
int answer_of(gpurun_context *context, cl_kernel kernel);

#endif
