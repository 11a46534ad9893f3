#include "runtime/library.h"

#include "runtime/program.h"
#include "runtime/vendor/vendor.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KERNELS = 12, MAX_DEFINES = 32, MAX_DEFINES_BYTES = 1024 };

struct library_program {
    library_program *next;
    const char *file;
    char defines[MAX_DEFINES_BYTES];
    cl_program program;
    struct {
        const char *name;
        cl_kernel kernel;
    } kernels[MAX_KERNELS];
    char prelude[];
};

static gpurun_status build(gpurun_context *context, library_program *entry)
{
    char text[sizeof entry->defines], *rest = text;
    memcpy(text, entry->defines, sizeof text);
    const char *defines[MAX_DEFINES + 1] = {0};
    for (int i = 0; rest && i < MAX_DEFINES; i++)
        defines[i] = strsep(&rest, ";");

    char options[64] = "-w "; // PoCL would print a count of warnings
    const char *resident = strstr(entry->defines, "RESIDENT_ITEMS=");
    if (resident && gpurun_can(context, CAN_PTX))
        gpurun_nvidia_limit_registers(strtoul(strchr(resident, '=') + 1, NULL, 10),
                                      options + strlen(options), sizeof options - strlen(options));
    source_request request = {
        .target = &context->target,
        .kernel_dir = context->kernel_dir,
        .library = entry->file,
        .prelude = entry->prelude,
        .user = {.defines = defines, .options = options},
    };
    return gpurun_program_load(context, &request, &entry->program);
}

static gpurun_status find_program(gpurun_context *context, library_program **program,
                                  const char *prelude, const char *file, const char *defines,
                                  va_list values)
{
    char text[MAX_DEFINES_BYTES];
    int length = vsnprintf(text, sizeof text, defines, values);
    if (length < 0 || (size_t)length >= sizeof text)
        return INVALID("the defines for %s are too long", file);

    for (*program = context->programs; *program; *program = (*program)->next)
        if (strcmp((*program)->file, file) == 0 && strcmp((*program)->defines, text) == 0 &&
            strcmp((*program)->prelude, prelude) == 0)
            return GPURUN_OK;

    library_program *entry = calloc(1, sizeof *entry + strlen(prelude) + 1);
    if (!entry)
        return NO_HOST_MEMORY();
    entry->file = file;
    memcpy(entry->defines, text, length);
    memcpy(entry->prelude, prelude, strlen(prelude) + 1);
    gpurun_status status = build(context, entry);
    if (status != GPURUN_OK) {
        free(entry);
        return status;
    }
    entry->next = context->programs;
    *program = context->programs = entry;
    return GPURUN_OK;
}

gpurun_status gpurun_library_program(gpurun_context *context, library_program **program,
                                     const char *file, const char *defines, ...)
{
    va_list values;
    va_start(values, defines);
    gpurun_status status = find_program(context, program, "", file, defines, values);
    va_end(values);
    return status;
}

gpurun_status gpurun_library_program_after(gpurun_context *context, library_program **program,
                                           const char *prelude, const char *file,
                                           const char *defines, ...)
{
    va_list values;
    va_start(values, defines);
    gpurun_status status = find_program(context, program, prelude, file, defines, values);
    va_end(values);
    return status;
}

static gpurun_status find_kernel(library_program *program, const char *name, cl_kernel *kernel)
{
    for (int i = 0; i < MAX_KERNELS; i++) {
        if (!program->kernels[i].name) {
            TRY(gpurun_kernel_create(program->program, name, &program->kernels[i].kernel));
            program->kernels[i].name = name;
        }
        *kernel = program->kernels[i].kernel;
        if (strcmp(program->kernels[i].name, name) == 0)
            return GPURUN_OK;
    }
    return INVALID("%s has more than %d kernels", program->file, MAX_KERNELS);
}

gpurun_status gpurun_library_launch(gpurun_context *context, library_program *program,
                                    const library_launch *launch)
{
    gpurun_launch_args args = {
        .args = launch->args,
        .arg_count = launch->arg_count,
        .global = {launch->groups * launch->group_size},
        .local = {launch->group_size},
        .span = launch->span,
    };
    TRY(find_kernel(program, launch->kernel, &args.kernel));
    return gpurun_launch(context, &args);
}

void gpurun_library_release(gpurun_context *context)
{
    while (context->programs) {
        library_program *entry = context->programs;
        context->programs = entry->next;
        for (int i = 0; i < MAX_KERNELS; i++)
            RELEASE(clReleaseKernel, entry->kernels[i].kernel);
        clReleaseProgram(entry->program);
        free(entry);
    }
}
