// The layer's platforms and devices: the real ones, with what is pretended about them.
#include "layer.h"

#include <CL/cl_ext.h>
#include <string.h>

// The second platform's handle is the address of the first one's.
static cl_platform_id first_platform;
#define SECOND_PLATFORM ((cl_platform_id)&first_platform)
static bool listing_second;

static cl_platform_id real_platform(cl_platform_id platform)
{
    return platform == SECOND_PLATFORM ? first_platform : platform;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
LAYERED cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    FIND_REAL(clGetPlatformIDs);
    cl_int code = layer_enter(__func__);
    code = code ? code : real(room, ids, count);
    if (code == CL_SUCCESS && layer.device.listed_twice) {
        first_platform = ids[0];
        ids[1] = SECOND_PLATFORM;
        *count = 2;
    }
    return code;
}

LAYERED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t size,
                                 void *value, size_t *used)
{
    FIND_REAL(clGetPlatformInfo);
    cl_int code = layer_enter(__func__);
    return code ? code : real(real_platform(platform), query, size, value, used);
}

// Only the first device of a platform that is listed twice.
LAYERED cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                              cl_device_id *ids, cl_uint *count)
{
    FIND_REAL(clGetDeviceIDs);
    listing_second = platform == SECOND_PLATFORM;
    cl_int code = layer_enter(__func__);
    code = code ? code : real(real_platform(platform), type, room, ids, count);
    if (code == CL_SUCCESS && layer.device.listed_twice)
        *count = 1;
    return code;
}

typedef struct {
    cl_device_info query;
    bool pretended;
    const void *value;
    size_t size;
} answer;

static answer text_answer(cl_device_info query, const char *text)
{
    return (answer){query, text != NULL, text, text ? strlen(text) + 1 : 0};
}

LAYERED cl_int clGetDeviceInfo(cl_device_id id, cl_device_info query, size_t size, void *value,
                               size_t *used)
{
    FIND_REAL(clGetDeviceInfo);
    const pretence *device = &layer.device;
    size_t extents[] = {device->group_size, device->group_size, device->group_size};
    cl_device_pci_bus_info_khr address = {.pci_bus = 7};
    cl_platform_id second = SECOND_PLATFORM;
    cl_bool no = CL_FALSE;
    const answer answers[] = {
#define VALUE(variable) &(variable), sizeof(variable)
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, device->group_size, VALUE(device->group_size)},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, device->group_size, VALUE(extents)},
        {CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes, VALUE(device->local_bytes)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->allocation_bytes, VALUE(device->allocation_bytes)},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, device->own_memory, VALUE(no)},
        {CL_DEVICE_PLATFORM, listing_second, VALUE(second)},
        {CL_DEVICE_PCI_BUS_INFO_KHR, device->listed_twice, VALUE(address)},
#undef VALUE
        text_answer(CL_DEVICE_EXTENSIONS, device->listed_twice ? "cl_khr_pci_bus_info" : NULL),
        text_answer(CL_DEVICE_NAME, device->name),
        text_answer(CL_DRIVER_VERSION, device->driver),
    };
    cl_int code = layer_enter(__func__);
    for (size_t i = 0; code == CL_SUCCESS && i < COUNT_OF(answers); i++) {
        if (answers[i].query != query || !answers[i].pretended)
            continue;
        if (value && size < answers[i].size)
            return CL_INVALID_VALUE;
        if (value)
            memcpy(value, answers[i].value, answers[i].size);
        if (used)
            *used = answers[i].size;
        return CL_SUCCESS;
    }
    return code ? code : real(id, query, size, value, used);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
