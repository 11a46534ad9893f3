// Building, launching and timing kernels.
#ifndef GPURUN_KERNEL_H
#define GPURUN_KERNEL_H

#include <gpurun/context.h>

// Give `path`, or `source`, or both: the path then only names the source and anchors its includes.
// An #include is looked up beside the including file, then in `include_dirs`, then among the
// library's own files, such as "lib/lanes.cl".
typedef struct gpurun_program_args {
    const char *path;
    const char *source;
    const char *const *defines;      // "NAME" or "NAME=any text"; ends with NULL
    const char *const *include_dirs; // ends with NULL
    const char *options;             // for the driver's compiler, as they are
    bool no_cache;                   // neither read nor write the binary cache
} gpurun_program_args;

// The caller releases the program.
GPURUN_API gpurun_status gpurun_program_build(gpurun_context *context,
                                              const gpurun_program_args *args, cl_program *program);

// `name` may be NULL if the program has one kernel. The caller releases the kernel.
GPURUN_API gpurun_status gpurun_kernel_create(cl_program program, const char *name,
                                              cl_kernel *kernel);

typedef enum gpurun_parameter_kind {
    GPURUN_PARAMETER_VALUE,
    GPURUN_PARAMETER_GLOBAL,
    GPURUN_PARAMETER_CONSTANT,
    GPURUN_PARAMETER_LOCAL,
    GPURUN_PARAMETER_IMAGE, // image2d_t
    GPURUN_PARAMETER_SAMPLER,
    GPURUN_PARAMETER_OTHER, // another kind of image, a pipe or a queue
} gpurun_parameter_kind;

// For a pointer, the type fields describe what it points to. Typedefs are seen through.
typedef struct gpurun_parameter {
    char name[96];
    char type_name[96]; // as the source has it, without the star
    gpurun_parameter_kind kind;
    bool read_only, write_only;
    gpurun_type type; // of a scalar or of a vector's components; 0 for a struct or void
    unsigned width;   // the components of a vector; 1 for a scalar
    size_t size;      // in bytes; 0 for void
} gpurun_parameter;

enum { GPURUN_MAX_PARAMETERS = 128 };

typedef struct gpurun_signature {
    char name[256];
    unsigned count;
    gpurun_parameter parameters[GPURUN_MAX_PARAMETERS];
} gpurun_signature;

// gpurun_program_build and gpurun_kernel_create in one, with the kernel's signature. Drivers forget
// that in a binary, so it is cached too. The caller releases the kernel.
GPURUN_API gpurun_status gpurun_kernel_build(gpurun_context *context,
                                             const gpurun_program_args *args, const char *name,
                                             cl_kernel *kernel, gpurun_signature *signature);

// The `size` bytes that a variable would hold if it were declared after the program's source, with
// a type such as "struct filter" and an initializer such as "{.radius = 2}". The device's compiler
// lays it out, and the result is cached.
GPURUN_API gpurun_status gpurun_program_evaluate(gpurun_context *context,
                                                 const gpurun_program_args *args, const char *type,
                                                 const char *initializer, void *value, size_t size);

// The first and last commands of some work. Start with a zeroed span; each call that is given it
// extends it. Release it when done.
typedef struct gpurun_span {
    cl_event first, last;
} gpurun_span;

// Waits for the span, and gives the device's time from its start to its end. The queue needs
// profiling, which gpurun's own have.
GPURUN_API gpurun_status gpurun_span_ms(const gpurun_span *span, double *ms);
GPURUN_API void gpurun_span_release(gpurun_span *span);

// A monotonic host clock.
GPURUN_API double gpurun_clock_ms(void);

typedef struct gpurun_arg {
    size_t size;
    const void *value; // NULL for `size` bytes of local memory
} gpurun_arg;

// The argument for a variable that has the kernel parameter's type: cl_mem, cl_uint and so on.
// clang-format off
#define GPURUN_ARG(variable) {sizeof(variable), &(variable)}
// clang-format on

typedef struct gpurun_launch_args {
    cl_kernel kernel;
    const gpurun_arg *args; // set in order, from the first
    unsigned arg_count;

    // Work-items in 1, 2 or 3 dimensions; trailing zeros are unused dimensions. With all zeros
    // there is nothing to do.
    size_t global[3];
    // Zeros take the kernel's required size, or else one that fits the kernel, device and range.
    size_t local[3];
    // Round `global` up to whole work-groups. The kernel must then check its bounds.
    bool round_up;

    cl_command_queue queue; // by default the context's
    const cl_event *wait_for;
    unsigned wait_count;
    gpurun_span *span;
} gpurun_launch_args;

// Enqueues the kernel without waiting.
GPURUN_API gpurun_status gpurun_launch(gpurun_context *context, const gpurun_launch_args *args);

#endif
