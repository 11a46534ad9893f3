// The OpenCL functions that the library calls, but for those about platforms and devices.
#include "layer.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
// Returns the first code of `refusal` and the real call that is a failure, after `then` if none is.
#define CALL(name, parameters, arguments, refusal, then)                                           \
    LAYERED cl_int name parameters                                                                 \
    {                                                                                              \
        FIND_REAL(name);                                                                           \
        cl_int code = refusal(#name);                                                              \
        code = code ? code : real arguments;                                                       \
        if (code == CL_SUCCESS)                                                                    \
            then;                                                                                  \
        return code;                                                                               \
    }
#define PLAIN(name, parameters, arguments) CALL(name, parameters, arguments, layer_enter, (void)0)

#define QUERY(name, type, query_type)                                                              \
    PLAIN(name, (type of, query_type query, size_t size, void *value, size_t *used),               \
          (of, query, size, value, used))
#define QUERY_2(name, type, second_type, query_type)                                               \
    PLAIN(name, (type of, second_type on, query_type query, size_t n, void *value, size_t *used),  \
          (of, on, query, n, value, used))

// The last parameter is `error`.
#define CREATE(type, name, parameters, arguments, bytes)                                           \
    LAYERED type name parameters                                                                   \
    {                                                                                              \
        FIND_REAL(name);                                                                           \
        cl_int code = layer_enter(#name);                                                          \
        if (layer.device.allocation_bytes && (bytes) > layer.device.allocation_bytes)              \
            code = CL_INVALID_BUFFER_SIZE;                                                         \
        if (error)                                                                                 \
            *error = code;                                                                         \
        type made = code ? NULL : real arguments;                                                  \
        layer_created(made, bytes);                                                                \
        return made;                                                                               \
    }

// A release never fails, because its caller could do nothing about that.
#define COUNTED(kind, type)                                                                        \
    CALL(clRetain##kind, (type handle), (handle), layer_enter, layer_retained(handle))             \
    LAYERED cl_int clRelease##kind(type handle)                                                    \
    {                                                                                              \
        FIND_REAL(clRelease##kind);                                                                \
        return layer_releases(handle) ? real(handle) : CL_INVALID_VALUE;                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define EVENTS cl_uint waits, const cl_event *wait_for, cl_event *event
#define PASS_EVENTS waits, wait_for, event

static void enqueued(const cl_event *event, bool copying)
{
    if (!event)
        return;
    layer_created(*event, 0);
    layer_set_copying(*event, copying);
}

static void pretend_time(cl_profiling_info moment, cl_ulong *nanoseconds)
{
    if (layer.device.event_nanoseconds)
        *nanoseconds =
            INT32_MAX + (moment == CL_PROFILING_COMMAND_END ? layer.device.event_nanoseconds : 0);
}

static void waited(cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++)
        layer_set_copying(events[i], false);
}

static const char **after_prelude(cl_uint count, const char **texts, const size_t *sizes)
{
    static const char *both[2];
    expect(count == 1 && !sizes, "the layer takes a source as one string");
    both[0] = layer.device.prelude ? layer.device.prelude : "";
    both[1] = texts[0];
    layer.compilations++;
    return both;
}

#define ENTER_COPY(call) (blocking ? layer_enter_wait(call) : layer_enter(call))

// The headers' names for the parameters are longer, and differ between their releases.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)

QUERY(clGetCommandQueueInfo, cl_command_queue, cl_command_queue_info)
QUERY(clGetMemObjectInfo, cl_mem, cl_mem_info)
QUERY(clGetImageInfo, cl_mem, cl_image_info)
QUERY(clGetProgramInfo, cl_program, cl_program_info)
QUERY(clGetKernelInfo, cl_kernel, cl_kernel_info)
QUERY(clGetEventInfo, cl_event, cl_event_info)
QUERY_2(clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info)
QUERY_2(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info)
QUERY_2(clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info)
CALL(clGetEventProfilingInfo,
     (cl_event of, cl_profiling_info moment, size_t size, void *value, size_t *used),
     (of, moment, size, value, used), layer_enter, pretend_time(moment, value))

CREATE(cl_context, clCreateContext,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *error),
       (properties, count, devices, notify, user, error), (size_t){0})
CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *error),
       (context, device, flags, error), (size_t){0})
CREATE(cl_mem, clCreateBuffer,
       (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error),
       (context, flags, size, host, error), size)
CREATE(cl_mem, clCreateImage,
       (cl_context context, cl_mem_flags flags, const cl_image_format *format,
        const cl_image_desc *shape, void *host, cl_int *error),
       (context, flags, format, shape, host, error),
       4 * shape->image_width * shape->image_height * shape->image_array_size)
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *error),
       (context, count + 1, after_prelude(count, texts, sizes), NULL, error), (size_t){0})
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
        const unsigned char **binaries, cl_int *codes, cl_int *error),
       (context, count, devices, sizes, binaries, codes, error), (size_t){0})
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error),
       (program, name, error), (size_t){0})
CALL(clCreateKernelsInProgram, (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *n),
     (program, room, kernels, n), layer_enter,
     for (cl_uint i = 0; i < room; i++) layer_created(kernels[i], 0))
PLAIN(clBuildProgram,
      (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
       void (*notify)(cl_program, void *), void *user),
      (program, count, devices, options, notify, user))
PLAIN(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
      (kernel, index, size, value))

PLAIN(clFlush, (cl_command_queue queue), (queue))
CALL(clFinish, (cl_command_queue queue), (queue), layer_enter_wait, (void)0)
CALL(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events), layer_enter_wait,
     waited(count, events))
CALL(clEnqueueMarkerWithWaitList, (cl_command_queue queue, EVENTS), (queue, PASS_EVENTS),
     layer_enter, enqueued(event, false))
CALL(clEnqueueFillBuffer,
     (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t width, size_t offset,
      size_t size, EVENTS),
     (queue, buffer, pattern, width, offset, size, PASS_EVENTS), layer_enter,
     enqueued(event, false))
CALL(clEnqueueReadBuffer,
     (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
      void *data, EVENTS),
     (queue, buffer, blocking, offset, size, data, PASS_EVENTS), ENTER_COPY,
     enqueued(event, !blocking))
CALL(clEnqueueWriteBuffer,
     (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
      const void *data, EVENTS),
     (queue, buffer, blocking, offset, size, data, PASS_EVENTS), ENTER_COPY,
     enqueued(event, !blocking))
// clang-format on

LAYERED void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                 cl_map_flags flags, size_t offset, size_t size, EVENTS,
                                 cl_int *error)
{
    FIND_REAL(clEnqueueMapBuffer);
    *error = ENTER_COPY(__func__);
    void *data =
        *error ? NULL : real(queue, buffer, blocking, flags, offset, size, PASS_EVENTS, error);
    if (data)
        layer.held.mappings++, enqueued(event, false);
    return data;
}

// Like a release, it takes effect whatever it reports.
LAYERED cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *data, EVENTS)
{
    FIND_REAL(clEnqueueUnmapMemObject);
    cl_int code = real(queue, buffer, data, PASS_EVENTS);
    if (code == CL_SUCCESS)
        layer.held.mappings--, enqueued(event, false);
    return code ? code : layer_enter(__func__);
}

// What a device with the pretended limits would say to a launch.
static cl_int check_limits(cl_kernel kernel, cl_uint dimensions, const size_t *local)
{
    FIND_REAL(clGetKernelWorkGroupInfo);
    size_t items = 1;
    for (cl_uint d = 0; d < dimensions; d++)
        items *= local[d];
    if (layer.device.group_size && items > layer.device.group_size)
        return CL_INVALID_WORK_GROUP_SIZE;
    cl_ulong bytes = 0;
    if (layer.device.local_bytes)
        real(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return bytes > layer.device.local_bytes ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

LAYERED cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                      const size_t *offset, const size_t *global,
                                      const size_t *local, EVENTS)
{
    FIND_REAL(clEnqueueNDRangeKernel);
    layer.launches++;
    if (global[0] > layer.widest_launch)
        layer.widest_launch = global[0];
    if (layer_drops_launch())
        return clEnqueueMarkerWithWaitList(queue, PASS_EVENTS);
    cl_int code = layer_enter(__func__);
    code = code ? code : check_limits(kernel, dimensions, local);
    code = code ? code : real(queue, kernel, dimensions, offset, global, local, PASS_EVENTS);
    if (code == CL_SUCCESS)
        enqueued(event, false);
    return code;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
