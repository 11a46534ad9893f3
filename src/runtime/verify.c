// Known-answer tests, and that of a target. Each runs in a context of its own because a kernel
// that goes wrong can leave its context unusable.
#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/error.h"
#include "runtime/numbers.h"
#include "runtime/program.h"

#include <stdlib.h>
#include <string.h>

enum { ITEMS = 128, ANSWERS = 5 };

// What cl/arch/verify.cl must write for one work-item.
static bool answers_are_right(const kernel_target *target, unsigned item, const cl_uint *answers)
{
    unsigned lane = item % target->lanes, first = item - lane;
    uint64_t votes = 0;
    for (unsigned i = 0; i < target->lanes; i++)
        votes |= (uint64_t)((first + i) % 3 == 0) << i;
    unsigned source = first + (5 * lane + 3) % target->lanes;
    return answers[0] == source * source && answers[1] == (cl_uint)votes &&
           answers[2] == votes >> 32 && answers[3] == target->hardware_lanes &&
           answers[4] == ITEMS - 1 - item;
}

static gpurun_status collect_answers(gpurun_context *context, const char *source,
                                     cl_uint answers[ITEMS][ANSWERS])
{
    cl_program program = NULL;
    cl_kernel kernel = NULL;
    cl_mem output = NULL;
    size_t size = sizeof(cl_uint[ITEMS][ANSWERS]);
    gpurun_status status = gpurun_program_compile(context, source, "-w", "the test", &program);
    if (status == GPURUN_OK)
        status = gpurun_kernel_create(program, NULL, &kernel);
    if (status == GPURUN_OK)
        status = gpurun_buffer_create(context, size, &output);
    if (status == GPURUN_OK)
        status = gpurun_upload(context, output, 0, answers, size);
    if (status == GPURUN_OK)
        status = gpurun_launch(context, &(gpurun_launch_args){
                                            .kernel = kernel,
                                            .args = (gpurun_arg[]){GPURUN_ARG(output)},
                                            .arg_count = 1,
                                            .global = {ITEMS},
                                        });
    if (status == GPURUN_OK)
        status = gpurun_download(context, output, 0, answers, size);
    RELEASE(clReleaseMemObject, output);
    RELEASE(clReleaseKernel, kernel);
    RELEASE(clReleaseProgram, program);
    return status;
}

static gpurun_status test_target(gpurun_context *context, const char *source, const void *user,
                                 bool *passed)
{
    cl_uint answers[ITEMS][ANSWERS] = {{0}};
    TRY(collect_answers(context, source, answers));
    *passed = true;
    for (unsigned item = 0; item < ITEMS; item++)
        *passed = *passed && answers_are_right(user, item, answers[item]);
    return GPURUN_OK;
}

static gpurun_status run_test(const device_record *device, const kernel_target *target,
                              const char *kernel_dir, const known_answer_test *test,
                              const char *source, bool *passed)
{
    gpurun_context *context = NULL;
    *passed = false;
    TRY(gpurun_context_open_for(device, target, NULL, &context));
    context->kernel_dir = kernel_dir ? strdup(kernel_dir) : NULL;
    gpurun_status status = kernel_dir && !context->kernel_dir
                               ? NO_HOST_MEMORY()
                               : test->run(context, source, test->user, passed);
    gpurun_context_close(context);
    return status;
}

gpurun_status gpurun_verdict(const device_record *device, const kernel_target *target,
                             const char *kernel_dir, const known_answer_test *test, bool *passed)
{
    char *source = NULL;
    TRY(gpurun_source_expand(
        &(source_request){.target = target, .kernel_dir = kernel_dir, .library = test->file},
        &source));
    cache_key key = gpurun_cache_key("verdict", &device->about, source, test->subject);
    size_t size = 0;
    char *verdict = gpurun_cache_load(key, &size);

    gpurun_status status = GPURUN_OK;
    if (verdict) {
        *passed = verdict[0] == 'y';
    } else {
        status = run_test(device, target, kernel_dir, test, source, passed);
        if (status == GPURUN_OK) // an error may pass, so it counts against this run only
            gpurun_cache_store(key, *passed ? "y" : "n", 1);
    }
    free(verdict);
    free(source);
    return status == GPURUN_OUT_OF_MEMORY ? status : GPURUN_OK;
}

gpurun_status gpurun_target_verify(const device_record *device, const kernel_target *target,
                                   const char *kernel_dir, bool *passed)
{
    known_answer_test test = {"arch/verify.cl", "", test_target, target};
    return gpurun_verdict(device, target, kernel_dir, &test, passed);
}
