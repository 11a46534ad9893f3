// Launches kernels in work-groups that fit the kernel, the device and the range.
#include "runtime/context.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    unsigned dimensions;
    size_t global[3], local[3];
} range;

typedef struct {
    char text[128];
} kernel_name;

static kernel_name name_of(cl_kernel kernel)
{
    kernel_name name = {"(unnamed)"};
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name.text, name.text, NULL);
    return name;
}

static gpurun_status ask_kernel(const gpurun_device *device, cl_kernel kernel,
                                cl_kernel_work_group_info query, size_t size, void *value)
{
    TRY_CL(clGetKernelWorkGroupInfo(kernel, device->id, query, size, value, NULL),
           "asking for the work-group size of kernel %s", name_of(kernel).text);
    return GPURUN_OK;
}

static size_t largest_divisor(size_t number, size_t limit)
{
    size_t divisor = smaller(number, limit);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static gpurun_status choose_group(const gpurun_device *device, const gpurun_launch_args *args,
                                  range *shape)
{
    TRY(ask_kernel(device, args->kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof shape->local,
                   shape->local));
    if (shape->local[0])
        return GPURUN_OK;
    size_t room;
    TRY(ask_kernel(device, args->kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof room, &room));
    room =
        larger(smaller(room, 256), 1); // larger groups seldom gain, and fill a device less evenly
    for (unsigned d = 0; d < shape->dimensions; d++) {
        // Keep whole warps along x, where neighbours share cache lines, but leave room for y and z.
        size_t limit = smaller(room, device->max_group_extent[d]);
        if (d + 1 < shape->dimensions && shape->global[d + 1] > 1)
            limit = smaller(limit, 32);
        shape->local[d] = args->round_up ? smaller(limit, shape->global[d])
                                         : largest_divisor(shape->global[d], limit);
        room /= larger(shape->local[d], 1);
    }
    return GPURUN_OK;
}

// The kernel's own limit is left to the driver: NVIDIA's reports 256 for kernels that run 1,024.
static gpurun_status fit_range(const gpurun_device *device, const gpurun_launch_args *args,
                               range *shape)
{
    size_t items = 1;
    for (unsigned d = 0; d < shape->dimensions; d++) {
        size_t local = shape->local[d] = larger(shape->local[d], 1);
        if (local > device->max_group_extent[d])
            return INVALID("a work-group of %zu along dimension %u is past the limit of %s, %zu",
                           local, d, device->name, device->max_group_extent[d]);
        if (shape->global[d] % local != 0 && !args->round_up)
            return INVALID("the range of %zu along dimension %u is no multiple of the work-group's "
                           "%zu, and was not to be rounded up",
                           shape->global[d], d, local);
        shape->global[d] = round_up(shape->global[d], local);
        items *= local;
    }
    if (items > device->max_group_size)
        return INVALID("a work-group of %zu items is past the limit of %s, %zu", items,
                       device->name, device->max_group_size);
    return GPURUN_OK;
}

static gpurun_status plan_range(const gpurun_device *device, const gpurun_launch_args *args,
                                range *shape)
{
    *shape = (range){0};
    for (unsigned d = 0; d < 3; d++) {
        if (args->global[d] && shape->dimensions < d)
            return INVALID("dimension %u of the range is used, but an earlier one is zero", d);
        if (!args->global[d] && args->local[d] > 1 && d > 0 && args->global[0])
            return INVALID("the work-group has %u dimensions, which is more than the range has",
                           d + 1);
        shape->dimensions += args->global[d] != 0;
        shape->global[d] = args->global[d];
        shape->local[d] = args->local[d];
    }
    if (!args->local[0] && !args->local[1] && !args->local[2])
        TRY(choose_group(device, args, shape));
    return fit_range(device, args, shape);
}

// Drivers give one code for several causes, so look for the limit that the launch breaks.
static gpurun_status explain_refusal(const gpurun_context *context, const gpurun_launch_args *args,
                                     const range *shape, cl_int code)
{
    cl_kernel kernel = args->kernel;
    const gpurun_device *device = context->info.device;
    size_t required[3] = {0}, most = 0, group[3];
    cl_ulong local_bytes = 0;
    for (int d = 0; d < 3; d++)
        group[d] = larger(shape->local[d], 1);
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES) {
        // If these fail too, the launch's error is still the one to report.
        ask_kernel(device, kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required);
        ask_kernel(device, kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most);
        ask_kernel(device, kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes);
    }
    uint64_t local_limit = context->target.local_bytes;
    for (unsigned i = 0; i < args->arg_count; i++)
        if (!args->args[i].value) // only static arrays may pass what the driver reports
            local_limit = device->local_bytes;
    char limit[160] = "";
    if (required[0] && memcmp(required, group, sizeof group) != 0)
        snprintf(limit, sizeof limit,
                 "; it requires work-groups of %zux%zux%zu (reqd_work_group_size)", required[0],
                 required[1], required[2]);
    else if (local_bytes > local_limit)
        snprintf(limit, sizeof limit,
                 "; it needs %" PRIu64 " bytes of local memory, and the limit is %" PRIu64,
                 (uint64_t)local_bytes, local_limit);
    else if (most && group[0] * group[1] * group[2] > most)
        snprintf(limit, sizeof limit,
                 "; for the registers that it uses, the driver gives a limit of %zu items "
                 "(CL_KERNEL_WORK_GROUP_SIZE)",
                 most);
    return CL_STATUS(code, "launching kernel %s in work-groups of %zux%zux%zu%s",
                     name_of(kernel).text, group[0], group[1], group[2], limit);
}

gpurun_status gpurun_launch(gpurun_context *context, const gpurun_launch_args *args)
{
    if (!context || !args || !args->kernel || (args->arg_count && !args->args))
        return INVALID("gpurun_launch needs a context, a kernel and the kernel's arguments");
    range shape;
    TRY(plan_range(context->info.device, args, &shape));
    cl_command_queue queue = args->queue ? args->queue : context->info.queue;
    if (shape.dimensions == 0)
        return gpurun_span_mark(queue, args->span);

    for (unsigned i = 0; i < args->arg_count; i++)
        TRY_CL(clSetKernelArg(args->kernel, i, args->args[i].size, args->args[i].value),
               "setting argument %u of kernel %s", i, name_of(args->kernel).text);
    cl_event event = NULL;
    cl_int code = clEnqueueNDRangeKernel(queue, args->kernel, shape.dimensions, NULL, shape.global,
                                         shape.local, args->wait_count,
                                         args->wait_count ? args->wait_for : NULL,
                                         args->span ? &event : gpurun_activity_event(context));
    if (code != CL_SUCCESS)
        return explain_refusal(context, args, &shape, code);
    gpurun_activity_kernel(context, args->kernel, shape.global, shape.local, event);
    return gpurun_span_extend(args->span, event);
}
