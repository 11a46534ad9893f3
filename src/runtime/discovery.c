// Lists the devices of all platforms once, in an order that does not depend on the ICD loader.
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/numbers.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32 };

static bool answered(device_list *found, gpurun_status status)
{
    if (status != GPURUN_OK)
        snprintf(found->trouble, sizeof found->trouble, ": %s", gpurun_last_error());
    return status == GPURUN_OK;
}

// A platform with no devices, or a device that does not answer, must not hide the others.
static void add_devices_of(device_list *found, cl_platform_id platform)
{
    cl_device_id ids[MAX_LISTED_DEVICES];
    cl_uint count = 0;
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED_DEVICES, ids, &count);
    if (code == CL_DEVICE_NOT_FOUND ||
        !answered(found, CL_STATUS(code, "listing a platform's devices")))
        return;
    for (cl_uint i = 0; i < smaller(count, MAX_LISTED_DEVICES) && found->count < MAX_LISTED_DEVICES;
         i++) {
        device_record *device = &found->devices[found->count];
        if (!answered(found, gpurun_device_describe(ids[i], device)))
            continue;
        device->platform_position = i;
        found->count++;
    }
}

// Discrete GPUs, integrated GPUs, accelerators, CPUs.
static int rank(const device_record *device)
{
    if (strcmp(device->about.type, "gpu") == 0)
        return device->about.shares_host_memory ? 1 : 0;
    return device->is_cpu ? 3 : 2;
}

static int compare_devices(const void *left, const void *right)
{
    const device_record *a = left, *b = right;
    int orders[] = {
        rank(a) - rank(b),
        strcmp(a->about.platform, b->about.platform),
        strcmp(a->about.driver, b->about.driver),
        (int)a->platform_position - (int)b->platform_position,
        strcmp(a->about.name, b->about.name),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return 0;
}

static int earlier_listing_of(const device_list *found, const gpurun_device *device)
{
    for (int i = 0; device->pci_address[0] && i < device->index; i++) {
        const gpurun_device *other = &found->devices[i].about;
        if (other->platform_id != device->platform_id &&
            strcmp(other->pci_address, device->pci_address) == 0)
            return i;
    }
    return -1;
}

// Some releases of Khronos' loader split this list of drivers in place. Every program that the
// process starts afterwards would then see only the first driver.
static cl_int list_platforms(cl_platform_id platforms[MAX_PLATFORMS], cl_uint *count)
{
    char *drivers = getenv("OCL_ICD_FILENAMES");
    size_t length = drivers ? strlen(drivers) : 0;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, count);
    for (size_t i = 0; i < length; i++)
        if (drivers[i] == '\0')
            drivers[i] = ':';
    return code;
}

void gpurun_device_list_fill(device_list *found)
{
    memset(found, 0, sizeof *found);
    cl_platform_id platforms[MAX_PLATFORMS];
    found->error = list_platforms(platforms, &found->platforms);
    for (cl_uint i = 0; !found->error && i < smaller(found->platforms, MAX_PLATFORMS); i++)
        add_devices_of(found, platforms[i]);

    qsort(found->devices, found->count, sizeof *found->devices, compare_devices);
    for (int i = 0; i < found->count; i++) {
        gpurun_device *device = &found->devices[i].about;
        device->index = i;
        device->duplicate_of = earlier_listing_of(found, device);
    }
}

gpurun_status gpurun_device_list_check(const device_list *found)
{
    if (found->count > 0)
        return GPURUN_OK;
    if (found->error && found->error != CL_PLATFORM_NOT_FOUND_KHR)
        return FAIL(GPURUN_NO_DEVICE, "%s (%d) while listing the OpenCL platforms",
                    gpurun_cl_error_name(found->error), found->error);
    if (found->error || found->platforms == 0)
        return FAIL(GPURUN_NO_DEVICE,
                    "no OpenCL driver is registered: install your GPU's, or PoCL for the CPU "
                    "(pocl-opencl-icd); `gpurun doctor` tells more");
    return FAIL(GPURUN_NO_DEVICE,
                "the OpenCL drivers (%u) offer no device%s; `gpurun doctor` tells more",
                found->platforms, found->trouble);
}

static device_list listed;

static void discover(void)
{
    gpurun_device_list_fill(&listed);
}

static int discovered_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, discover);
    return listed.count;
}

gpurun_status gpurun_device_count(int *count)
{
    if (!count)
        return INVALID("gpurun_device_count needs a place for the count");
    *count = discovered_count();
    return gpurun_device_list_check(&listed);
}

const gpurun_device *gpurun_device_at(int index)
{
    return index >= 0 && index < discovered_count() ? &listed.devices[index].about : NULL;
}

const gpurun_device *gpurun_device_find(cl_device_id id)
{
    for (int i = 0; i < discovered_count(); i++)
        if (listed.devices[i].about.id == id)
            return &listed.devices[i].about;
    return NULL;
}
