#include "runtime/program.h"

#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/vendor/vendor.h"

#include <stdlib.h>
#include <string.h>

char *gpurun_program_text(const gpurun_device *device, cl_program program,
                          cl_program_build_info query)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, query, 0, NULL, &size);
    char *text = calloc(size + 1, 1);
    if (text && size)
        clGetProgramBuildInfo(program, device->id, query, size, text, NULL);
    return text;
}

void gpurun_program_log(const gpurun_device *device, cl_program program, const char *source,
                        char *text, size_t size)
{
    memset(text, 0, size);
    char *log = gpurun_program_text(device, program, CL_PROGRAM_BUILD_LOG);
    FILE *out = log ? fmemopen(text, size - 1, "w") : NULL;
    if (out) {
        gpurun_source_translate_log(source, log, out);
        fclose(out);
    }
    free(log);
}

static gpurun_status report_build_log(const gpurun_device *device, cl_program program, cl_int code,
                                      const char *name, const char *source)
{
    char log[8192];
    gpurun_program_log(device, program, source, log, sizeof log);
    gpurun_set_cl_error(code, "compiling %s for %s", name, device->name);
    gpurun_set_error("%s:\n%s", gpurun_last_error(), log);
    return code == CL_OUT_OF_HOST_MEMORY ? GPURUN_OUT_OF_MEMORY : GPURUN_BUILD_FAILED;
}

// Releases the program if it does not build.
static gpurun_status build(const gpurun_device *device, const char *options, const char *name,
                           const char *source, cl_program *program)
{
    cl_int code = clBuildProgram(*program, 1, &device->id, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return GPURUN_OK;
    gpurun_status status = report_build_log(device, *program, code, name, source);
    RELEASE(clReleaseProgram, *program);
    return status;
}

gpurun_status gpurun_program_from_binary(gpurun_context *context, const void *binary, size_t size,
                                         const char *options, const char *name, cl_program *program)
{
    const gpurun_device *device = context->info.device;
    cl_int code;
    *program = clCreateProgramWithBinary(context->info.context, 1, &device->id, &size,
                                         (const unsigned char *[]){binary}, NULL, &code);
    TRY(CL_STATUS(code, "loading the binary of %s", name));
    return build(device, options, name, "", program);
}

// The caller's context may have several devices, and a program has a binary slot for each.
char *gpurun_program_binary(cl_device_id device, cl_program program, size_t *size)
{
    enum { MAX_DEVICES = 64 };
    cl_device_id devices[MAX_DEVICES] = {0};
    size_t sizes[MAX_DEVICES] = {0};
    char *binaries[MAX_DEVICES] = {0};
    size_t listed; // in bytes; rusticl aborts if it is offered more slots than that
    if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed) ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL))
        return NULL;
    for (int i = 0; i < MAX_DEVICES; i++) {
        if (devices[i] != device || sizes[i] == 0)
            continue;
        *size = sizes[i];
        binaries[i] = calloc(sizes[i] + 1, 1);
        if (binaries[i] && clGetProgramInfo(program, CL_PROGRAM_BINARIES, listed, binaries, NULL))
            RELEASE(free, binaries[i]);
        return binaries[i];
    }
    return NULL;
}

// A kernel that needs this is no use without it, so a failure here must not pass in silence.
static gpurun_status retarget(gpurun_context *context, const char *options, const char *name,
                              cl_program *program)
{
    size_t size;
    char *ptx = gpurun_program_binary(context->info.device->id, *program, &size), *changed = NULL;
    gpurun_status status = ptx ? gpurun_ptx_retarget(ptx, &changed)
                               : FAIL(GPURUN_BUILD_FAILED, "cannot read the binary of %s", name);
    if (status != GPURUN_OK || changed)
        RELEASE(clReleaseProgram, *program);
    if (changed)
        status = gpurun_program_from_binary(context, changed, strlen(changed) + 1, options, name,
                                            program);
    free(changed);
    free(ptx);
    return status;
}

gpurun_status gpurun_program_compile(gpurun_context *context, const char *source,
                                     const char *options, const char *name, cl_program *program)
{
    cl_int code;
    *program = clCreateProgramWithSource(context->info.context, 1, &source, NULL, &code);
    TRY(CL_STATUS(code, "creating the program for %s", name));
    TRY(build(context->info.device, options, name, source, program));
    return gpurun_can(context, CAN_PTX) ? retarget(context, options, name, program) : GPURUN_OK;
}

// NULL if there is no entry, or the driver refuses it.
static cl_program program_from_cache(gpurun_context *context, cache_key key, const char *options)
{
    size_t size;
    void *binary = gpurun_cache_load(key, &size);
    cl_program program = NULL;
    if (binary)
        gpurun_program_from_binary(context, binary, size, options, "the cache", &program);
    free(binary);
    return program;
}

static void store_in_cache(cl_device_id device, cl_program program, cache_key key)
{
    size_t size;
    char *binary = gpurun_program_binary(device, program, &size);
    if (binary)
        gpurun_cache_store(key, binary, size);
    free(binary);
}

gpurun_status gpurun_program_load(gpurun_context *context, const source_request *request,
                                  cl_program *program)
{
    double start = gpurun_clock_ms();
    const gpurun_program_args *user = &request->user;
    const char *options = user->options ? user->options : "";
    const char *name = request->library ? request->library : user->path ? user->path : "source";
    char *source;
    TRY(gpurun_source_expand(request, &source));

    gpurun_status status = GPURUN_OK;
    cache_key key = gpurun_cache_key("binary", context->info.device, source, options);
    *program =
        user->no_cache || request->from_source ? NULL : program_from_cache(context, key, options);
    if (!*program) {
        status = gpurun_program_compile(context, source, options, name, program);
        if (status == GPURUN_OK && !user->no_cache)
            store_in_cache(context->info.device->id, *program, key);
    }
    free(source);
    gpurun_activity_build(context, name, start);
    return status;
}

source_request gpurun_program_request(const gpurun_context *context,
                                      const gpurun_program_args *args)
{
    return (source_request){
        .target = &context->target,
        .kernel_dir = context->kernel_dir,
        .user = *args,
    };
}

gpurun_status gpurun_program_build(gpurun_context *context, const gpurun_program_args *args,
                                   cl_program *program)
{
    if (!context || !args || !program)
        return INVALID(
            "gpurun_program_build needs a context, arguments and a place for the program");
    *program = NULL;
    source_request request = gpurun_program_request(context, args);
    return gpurun_program_load(context, &request, program);
}

gpurun_status gpurun_kernel_create(cl_program program, const char *name, cl_kernel *kernel)
{
    if (!program || !kernel)
        return INVALID("gpurun_kernel_create needs a program and a place for the kernel");
    *kernel = NULL;
    cl_int code;
    if (name) {
        *kernel = clCreateKernel(program, name, &code);
    } else {
        size_t count = 0;
        TRY_CL(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL),
               "counting a program's kernels");
        code = count == 1 ? clCreateKernelsInProgram(program, 1, kernel, NULL)
                          : CL_INVALID_KERNEL_NAME;
    }
    if (code != CL_INVALID_KERNEL_NAME)
        return CL_STATUS(code, "creating the kernel %s", name ? name : "of a program");

    char names[4096] = "";
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names - 1, names, NULL);
    if (name)
        return INVALID("the program has no kernel \"%s\"; it has: %s", name, names);
    return names[0] ? INVALID("name one of the program's kernels: %s", names)
                    : INVALID("the program has no kernel");
}
