// What the library knows of a device beyond the public description.
#ifndef GPURUN_RUNTIME_DEVICE_H
#define GPURUN_RUNTIME_DEVICE_H

#include <gpurun/device.h>

typedef struct {
    gpurun_device about; // first, so that a public pointer converts back
    bool is_cpu;
    bool groups_progress;       // a started work-group is never stalled by one that waits for it
    unsigned subgroup_sizes;    // the sizes that a kernel can require, or-ed together
    unsigned other_lanes;       // a second width to try where the driver's answer may be wrong
    uint64_t large_local_bytes; // what a static local array may hold, if more than is reported
    unsigned platform_position;
} device_record;

static inline const device_record *record_of(const gpurun_device *device)
{
    return (const device_record *)device;
}

// Fills in everything but the device's place among the others.
gpurun_status gpurun_device_describe(cl_device_id id, device_record *device);

enum { MAX_LISTED_DEVICES = 128 };

typedef struct {
    device_record devices[MAX_LISTED_DEVICES];
    int count;
    cl_uint platforms;
    cl_int error;      // from listing the platforms
    char trouble[256]; // why a platform or a device was left out
} device_list;

// Asks the drivers afresh. The public functions share one list, which is filled once.
void gpurun_device_list_fill(device_list *found);
// If the list is empty, says why.
gpurun_status gpurun_device_list_check(const device_list *found);

// The listed device with this id, or NULL.
const gpurun_device *gpurun_device_find(cl_device_id id);

// For the vendor code. An unanswered query gives 0.
cl_uint gpurun_device_uint(const device_record *device, cl_device_info query);
bool gpurun_device_has_extension(const device_record *device, const char *extension);
void gpurun_device_offer_path(device_record *device, const char *path);

#endif
