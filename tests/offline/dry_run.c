// Makes the CLI plan for a card that is not here, and save each program in place of running it. So
// tools/check-kernels compiles what that card would really be given. The linker sends the calls
// here; see meson.build.
//
// GPURUN_DRY_CHIP names the chip, as gfx942 or sm_89 do. Programs go to the current folder.
#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/numbers.h"
#include "runtime/program.h"
#include "runtime/vendor/vendor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPER(name)                                                                              \
    __typeof__(name) __wrap_##name, __real_##name;                                                 \
    gpurun_status __wrap_##name

// The file is named for the kernel and its text, and its first line has the build options.
static gpurun_status save(const source_request *request)
{
    char *source, name[128], *slash;
    TRY(gpurun_source_expand(request, &source));
    const char *path = request->user.path ? basename(request->user.path) : "source";
    snprintf(name, sizeof name, "%s-%08" PRIx32, request->library ? request->library : path,
             (uint32_t)gpurun_hash(source));
    while ((slash = strchr(name, '/')))
        *slash = '-';
    FILE *out = fopen(name, "w");
    if (!out)
        abort();
    fprintf(out, "// %s\n%s", request->user.options ? request->user.options : "", source);
    fclose(out);
    free(source);
    return GPURUN_OK;
}

// NOLINTBEGIN(bugprone-reserved-identifier, misc-unused-parameters)

// The device keeps its few compute units, so that a short input is planned as a long one is.
WRAPPER(gpurun_device_describe)(cl_device_id id, device_record *device)
{
    TRY(__real_gpurun_device_describe(id, device));
    const char *chip = getenv("GPURUN_DRY_CHIP");
    if (!chip)
        abort();
    bool amd = chip[0] == 'g';
    *device = (device_record){.about = device->about};
    gpurun_device *about = &device->about;
    memset(about->paths, 0, sizeof about->paths);
    about->type = "gpu";
    about->compute_units = 2;
    about->max_group_size = amd ? 256 : 1024;
    about->local_bytes = (amd ? 64 : 48) * KIB;
    if (amd)
        gpurun_amd_classify(device, chip);
    else
        gpurun_nvidia_classify(device, strtoul(chip + strlen("sm_"), NULL, 10));
    gpurun_device_offer_path(device, "portable");
    return GPURUN_OK;
}

WRAPPER(gpurun_target_verify)
(const device_record *device, const kernel_target *target, const char *kernel_dir, bool *passed)
{
    *passed = true;
    return save(&(source_request){target, kernel_dir, .library = "arch/verify.cl"});
}

WRAPPER(gpurun_verdict)
(const device_record *device, const kernel_target *target, const char *kernel_dir,
 const known_answer_test *test, bool *passed)
{
    *passed = true;
    return GPURUN_OK;
}

WRAPPER(gpurun_program_load)
(gpurun_context *context, const source_request *request, cl_program *program)
{
    *program = NULL;
    return save(request);
}

WRAPPER(gpurun_program_build)
(gpurun_context *context, const gpurun_program_args *args, cl_program *program)
{
    source_request request = gpurun_program_request(context, args);
    return __wrap_gpurun_program_load(context, &request, program);
}

WRAPPER(gpurun_kernel_create)(cl_program program, const char *name, cl_kernel *kernel)
{
    *kernel = NULL;
    return GPURUN_OK;
}

WRAPPER(gpurun_launch)(gpurun_context *context, const gpurun_launch_args *args)
{
    return gpurun_span_mark(context->info.queue, args->span);
}

// NOLINTEND(bugprone-reserved-identifier, misc-unused-parameters)
