// The layer's platforms and devices: the real ones, with what is pretended about them.
#include "layer.h"

#include "runtime/context.h"
#include "shapes.h"

#include <CL/cl_ext.h>
#include <string.h>

static bool listing_second;
#define SECOND_PLATFORM ((cl_platform_id)&listing_second) // any address will do as its handle

gpurun_status open_pretended(const gpurun_context_args *args, gpurun_context **context)
{
    device_record device;
    kernel_target target;
    *context = NULL;
    TRY(gpurun_device_describe(default_context()->info.device->id, &device));
    TRY(gpurun_target_choose(&device, args, &target));
    return gpurun_context_open_for(&device, &target, NULL, context);
}

typedef struct {
    cl_uint query;
    bool pretended;
    const void *value;
    size_t size;
} answer;

static answer text_answer(cl_uint query, const char *text)
{
    return (answer){query, text != NULL, text, text ? strlen(text) + 1 : 0};
}

static cl_int give(const answer *given, size_t size, void *value, size_t *used)
{
    if (value && size < given->size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, given->value, given->size);
    if (used)
        *used = given->size;
    return CL_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
LAYERED cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    FIND_REAL(clGetPlatformIDs);
    cl_int code = layer_enter(__func__);
    if (code || !layer.device.listed_twice)
        return code ? code : real(room, ids, count);
    ids[0] = layer.device.listed_twice->platform_id;
    ids[1] = SECOND_PLATFORM;
    *count = 2;
    return CL_SUCCESS;
}

LAYERED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t size,
                                 void *value, size_t *used)
{
    FIND_REAL(clGetPlatformInfo);
    cl_int code = layer_enter(__func__);
    answer name = text_answer(CL_PLATFORM_NAME,
                              platform == SECOND_PLATFORM ? "The second" : layer.device.platform);
    if (code == CL_SUCCESS && query == name.query && name.pretended)
        return give(&name, size, value, used);
    return code ? code : real(platform, query, size, value, used);
}

LAYERED cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                              cl_device_id *ids, cl_uint *count)
{
    FIND_REAL(clGetDeviceIDs);
    listing_second = platform == SECOND_PLATFORM;
    cl_int code = layer_enter(__func__);
    if (code || !layer.device.listed_twice)
        return code ? code : real(platform, type, room, ids, count);
    ids[0] = layer.device.listed_twice->id;
    *count = 1;
    return CL_SUCCESS;
}

LAYERED cl_int clGetDeviceInfo(cl_device_id id, cl_device_info query, size_t size, void *value,
                               size_t *used)
{
    FIND_REAL(clGetDeviceInfo);
    const pretence *device = &layer.device;
    size_t extent = device->group_extent ? device->group_extent : device->group_size;
    size_t extents[] = {extent, extent, extent};
    cl_device_pci_bus_info_khr address = {.pci_bus = 7};
    cl_platform_id second = SECOND_PLATFORM;
    cl_bool no = CL_FALSE;
    const answer answers[] = {
#define VALUE(variable) &(variable), sizeof(variable)
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, device->group_size, VALUE(device->group_size)},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, extent, VALUE(extents)},
        {CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes, VALUE(device->local_bytes)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->allocation_bytes, VALUE(device->allocation_bytes)},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, device->own_memory, VALUE(no)},
        {CL_DEVICE_PLATFORM, device->listed_twice && listing_second, VALUE(second)},
        {CL_DEVICE_PCI_BUS_INFO_KHR, device->listed_twice, VALUE(address)},
#undef VALUE
        text_answer(CL_DEVICE_EXTENSIONS,
                    device->listed_twice ? "cl_khr_pci_bus_info" : device->extensions),
        text_answer(CL_DEVICE_NAME, device->name),
        text_answer(CL_DRIVER_VERSION, device->driver),
    };
    cl_int code = layer_enter(__func__);
    for (size_t i = 0; code == CL_SUCCESS && i < COUNT_OF(answers); i++)
        if (answers[i].query == query && answers[i].pretended)
            return give(&answers[i], size, value, used);
    return code ? code : real(id, query, size, value, used);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
