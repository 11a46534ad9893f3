// Describes one device from the driver's answers.
#include "runtime/device.h"

#include "runtime/error.h"
#include "runtime/numbers.h"
#include "runtime/vendor/vendor.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_uint gpurun_device_uint(const device_record *device, cl_device_info query)
{
    cl_uint value = 0;
    clGetDeviceInfo(device->about.id, query, sizeof value, &value, NULL);
    return value;
}

// The caller frees the text, also after a failure.
static cl_int device_text(cl_device_id id, cl_device_info query, char **text)
{
    size_t size = 0;
    cl_int code = clGetDeviceInfo(id, query, 0, NULL, &size);
    *text = calloc(size + 1, 1);
    if (code != CL_SUCCESS)
        return code;
    return *text ? clGetDeviceInfo(id, query, size, *text, NULL) : CL_OUT_OF_HOST_MEMORY;
}

bool gpurun_device_has_extension(const device_record *device, const char *extension)
{
    char *list;
    char *rest = device_text(device->about.id, CL_DEVICE_EXTENSIONS, &list) ? NULL : list;
    bool found = false;
    while (rest && !found)
        found = strcmp(strsep(&rest, " "), extension) == 0;
    free(list);
    return found;
}

void gpurun_device_offer_path(device_record *device, const char *path)
{
    const char **slot = device->about.paths;
    while (*slot)
        slot++;
    *slot = path;
}

// Some drivers pad their names with spaces.
static void copy_trimmed(char *to, size_t size, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = smaller(strlen(text), size - 1);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    snprintf(to, size, "%.*s", (int)length, text);
}

static gpurun_status read_text(cl_device_id id, cl_device_info query, char *to, size_t size)
{
    char *text;
    cl_int code = device_text(id, query, &text);
    if (code == CL_SUCCESS)
        copy_trimmed(to, size, text);
    free(text);
    return CL_STATUS(code, "asking for device property 0x%x", query);
}

// The cache tells devices and drivers apart by these, so none may be missing.
static gpurun_status read_names(gpurun_device *about)
{
    char text[1024] = "";
    TRY_CL(clGetPlatformInfo(about->platform_id, CL_PLATFORM_NAME, sizeof text - 1, text, NULL),
           "asking for a platform's name");
    copy_trimmed(about->platform, sizeof about->platform, text);
    TRY(read_text(about->id, CL_DEVICE_NAME, about->name, sizeof about->name));
    TRY(read_text(about->id, CL_DRIVER_VERSION, about->driver, sizeof about->driver));
    TRY(read_text(about->id, CL_DEVICE_VERSION, about->opencl, sizeof about->opencl));
    TRY(read_text(about->id, CL_DEVICE_VENDOR, text, sizeof text));
    about->vendor = gpurun_vendor_name(text);
    about->generation = "";
    return GPURUN_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the table
static gpurun_status read_limits(gpurun_device *about, cl_device_type *type)
{
    size_t extents[16] = {1, 1, 1};
    cl_device_fp_config fp32 = 0;
    const struct {
        cl_device_info query;
        size_t size;
        void *value;
    } queries[] = {
#define INTO(field) sizeof(field), &(field)
        {CL_DEVICE_TYPE, INTO(*type)},
        {CL_DEVICE_PLATFORM, INTO(about->platform_id)},
        {CL_DEVICE_MAX_COMPUTE_UNITS, INTO(about->compute_units)},
        {CL_DEVICE_MAX_CLOCK_FREQUENCY, INTO(about->clock_mhz)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, INTO(about->max_group_size)},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, INTO(extents)},
        {CL_DEVICE_GLOBAL_MEM_SIZE, INTO(about->global_bytes)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, INTO(about->max_allocation_bytes)},
        {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, INTO(about->cache_bytes)},
        {CL_DEVICE_LOCAL_MEM_SIZE, INTO(about->local_bytes)},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, INTO(about->constant_bytes)},
        {CL_DEVICE_SINGLE_FP_CONFIG, INTO(fp32)},
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, INTO(about->max_image_extent[0])},
        {CL_DEVICE_IMAGE2D_MAX_HEIGHT, INTO(about->max_image_extent[1])},
#undef INTO
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        TRY_CL(
            clGetDeviceInfo(about->id, queries[i].query, queries[i].size, queries[i].value, NULL),
            "asking for device property 0x%x", queries[i].query);
    about->fp32_subnormals = fp32 & CL_FP_DENORM;
    memcpy(about->max_group_extent, extents, sizeof about->max_group_extent);
    return GPURUN_OK;
}

gpurun_status gpurun_device_describe(cl_device_id id, device_record *device)
{
    *device = (device_record){.about = {.id = id, .index = -1, .duplicate_of = -1}};
    gpurun_device *about = &device->about;
    cl_device_type type = 0;
    TRY(read_limits(about, &type));
    TRY(read_names(about));

    // A simulator may claim every type, and is then no GPU.
    device->is_cpu = type & CL_DEVICE_TYPE_CPU;
    about->type = device->is_cpu ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
    about->lanes = device->is_cpu ? gpurun_device_uint(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)
                                  : 32; // unless the vendor code knows better
    about->cache_line_bytes = gpurun_device_uint(device, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
    about->shares_host_memory = gpurun_device_uint(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    about->fp64 = gpurun_device_has_extension(device, "cl_khr_fp64");
    about->fp16 = gpurun_device_has_extension(device, "cl_khr_fp16");
    if (!gpurun_device_uint(device, CL_DEVICE_IMAGE_SUPPORT))
        about->max_image_extent[0] = about->max_image_extent[1] = 0;

    gpurun_vendor_describe(device);
    gpurun_device_offer_path(device, "portable");
    return GPURUN_OK;
}
