#include "runtime/context.h"

#include "runtime/library.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>

gpurun_status gpurun_queue_create(gpurun_context *context, cl_command_queue *queue)
{
    if (!context || !queue)
        return INVALID("gpurun_queue_create needs a context and a place for the queue");
    cl_int code;
    *queue = clCreateCommandQueue(context->info.context, context->device.about.id,
                                  CL_QUEUE_PROFILING_ENABLE, &code);
    return CL_STATUS(code, "creating a queue on %s", context->device.about.name);
}

static gpurun_status create_handles(gpurun_context *context)
{
    const gpurun_device *device = &context->device.about;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->platform_id, 0};
    cl_int code;
    context->info.context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    TRY(CL_STATUS(code, "creating a context on %s", device->name));
    return gpurun_queue_create(context, &context->info.queue);
}

static gpurun_status adopt_handles(gpurun_context *context, cl_command_queue queue)
{
    cl_context owner;
    TRY_CL(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL),
           "asking for the queue's context");
    TRY_CL(clRetainContext(owner), "retaining the queue's context");
    context->info.context = owner;
    TRY_CL(clRetainCommandQueue(queue), "retaining the queue");
    context->info.queue = queue;
    return GPURUN_OK;
}

gpurun_status gpurun_context_open_for(const device_record *device, const kernel_target *target,
                                      cl_command_queue queue, gpurun_context **context)
{
    gpurun_context *opened = calloc(1, sizeof *opened);
    if (!opened)
        return NO_HOST_MEMORY();
    opened->device = *device;
    opened->target = *target;
    gpurun_target_name_capabilities(target, opened->capability_names,
                                    sizeof opened->capability_names);
    opened->info = (gpurun_context_info){
        .device = &opened->device.about,
        .path = target->path,
        .capabilities = opened->capability_names,
        .schedule = target->cpu_schedule ? GPURUN_SCHEDULE_CPU : GPURUN_SCHEDULE_GPU,
        .lanes = target->lanes,
        .memory_bytes = device->about.global_bytes,
        .max_allocation_bytes = device->about.max_allocation_bytes,
    };
    gpurun_status status = queue ? adopt_handles(opened, queue) : create_handles(opened);
    if (status == GPURUN_OK)
        *context = opened;
    else
        gpurun_context_close(opened);
    return status;
}

static gpurun_status device_of_queue(cl_command_queue queue, device_record *device)
{
    cl_command_queue_properties properties;
    TRY_CL(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL),
           "asking for the queue's properties");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return INVALID("the queue runs out of order; gpurun needs an in-order queue");
    cl_device_id id;
    TRY_CL(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof id, &id, NULL),
           "asking for the queue's device");
    const gpurun_device *listed = gpurun_device_find(id);
    if (!listed)
        return gpurun_device_describe(id, device);
    *device = *record_of(listed);
    return GPURUN_OK;
}

static gpurun_status find_device(const gpurun_context_args *args, device_record *device)
{
    if (args->queue && (args->device || args->platform))
        return INVALID("give a queue or a device selector, not both");
    if (args->queue)
        return device_of_queue(args->queue, device);
    const gpurun_device *selected;
    TRY(gpurun_device_select(args->device, args->platform, &selected));
    *device = *record_of(selected);
    return GPURUN_OK;
}

static gpurun_status apply_settings(gpurun_context *context, const gpurun_context_args *args)
{
    if (args->memory_limit) {
        gpurun_context_info *info = &context->info;
        info->memory_bytes = smaller(info->memory_bytes, args->memory_limit);
        info->max_allocation_bytes = smaller(info->max_allocation_bytes, args->memory_limit);
    }
    context->kernel_dir = args->kernel_dir ? strdup(args->kernel_dir) : NULL;
    if (args->kernel_dir && !context->kernel_dir)
        return NO_HOST_MEMORY();
    gpurun_activity_open(context);
    return gpurun_tuning_choose(context, args->tuning);
}

gpurun_status gpurun_context_open(const gpurun_context_args *args, gpurun_context **context)
{
    static const gpurun_context_args defaults;
    if (!context)
        return INVALID("gpurun_context_open needs a place for the context");
    *context = NULL;
    args = args ? args : &defaults;

    device_record device;
    kernel_target target;
    TRY(find_device(args, &device));
    TRY(gpurun_target_choose(&device, args, &target));
    TRY(gpurun_context_open_for(&device, &target, args->queue, context));
    gpurun_status status = apply_settings(*context, args);
    if (status != GPURUN_OK)
        RELEASE(gpurun_context_close, *context);
    return status;
}

void gpurun_context_close(gpurun_context *context)
{
    if (!context)
        return;
    if (context->transfer_queue)
        clFinish(context->transfer_queue);
    for (int i = 0; i < STAGING_BUFFERS; i++)
        gpurun_pinned_release(context, &context->staging[i]);
    if (context->info.queue)
        clFinish(context->info.queue);
    gpurun_activity_close(context);
    gpurun_context_trim(context);
    gpurun_library_release(context);
    RELEASE(clReleaseCommandQueue, context->transfer_queue);
    RELEASE(clReleaseCommandQueue, context->info.queue);
    RELEASE(clReleaseContext, context->info.context);
    free(context->kernel_dir);
    free(context->tuning_file);
    free(context->given_tuning);
    free(context);
}

const gpurun_context_info *gpurun_context_about(const gpurun_context *context)
{
    return context ? &context->info : NULL;
}

gpurun_status gpurun_finish(gpurun_context *context)
{
    if (!context)
        return INVALID("gpurun_finish needs a context");
    cl_int code = clFinish(context->info.queue);
    bool lost = code != CL_SUCCESS && clFinish(context->info.queue) != CL_SUCCESS;
    const char *advice = lost ? "; the context is lost, so close it and open another" : "";
    return gpurun_waited(context,
                         CL_STATUS(code, "waiting for %s%s", context->device.about.name, advice));
}
