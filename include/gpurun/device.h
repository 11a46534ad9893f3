// The devices of all OpenCL platforms, under stable numbers.
#ifndef GPURUN_DEVICE_H
#define GPURUN_DEVICE_H

#include <gpurun/core.h>

enum { GPURUN_MAX_PATHS = 8 };

// Owned by the library, and unchanged until the process ends. Later releases add fields at the end.
typedef struct gpurun_device {
    int index;        // GPUs come first; -1 for a sub-device behind the caller's own queue
    int duplicate_of; // the earlier index of the same card under another platform, or -1
    cl_device_id id;
    cl_platform_id platform_id;

    char name[256];
    char platform[128];
    char driver[128];
    char opencl[256];       // the device's version string
    const char *type;       // "gpu", "cpu" or "accelerator"
    const char *vendor;     // who made the chip: "nvidia", "amd", "intel" or "other"
    char architecture[32];  // "sm_90", "gfx942"; empty if unknown
    const char *generation; // "Hopper", "CDNA 3"; empty if unknown
    char pci_address[16];   // domain:bus:device.function; empty if unknown

    unsigned compute_units;
    unsigned clock_mhz;
    unsigned lanes; // work-items that execute as one; on a CPU, floats in a vector register
    size_t max_group_size;
    size_t max_group_extent[3];

    uint64_t global_bytes;
    uint64_t max_allocation_bytes;
    uint64_t cache_bytes;
    uint64_t cache_line_bytes;
    uint64_t local_bytes;
    uint64_t constant_bytes;
    size_t max_image_extent[2]; // zero without images
    bool shares_host_memory;

    bool fp64;
    bool fp16;
    bool fp32_subnormals; // false if they are flushed to zero
    bool matrix_cores;

    // Best first, and NULL after the last, which is "portable". A context uses the first whose
    // known-answer test passes.
    const char *paths[GPURUN_MAX_PATHS];

    // Known for NVIDIA's and AMD's cards. gpurun does not use them.
    bool ray_tracing_cores;

    // Mesa's llvmpipe leaves every loop, in silence, once a work-item has made 65,535 turns in all.
    bool cuts_long_loops;
} gpurun_device;

// The first call looks for devices. With none, the status is GPURUN_NO_DEVICE and the message says
// what is missing. Safe in any thread, like the rest of this header.
GPURUN_API gpurun_status gpurun_device_count(int *count);

// NULL if there is no such device.
GPURUN_API const gpurun_device *gpurun_device_at(int index);

// `selector` is an index, "gpu", "cpu", "nvidia", "amd", "intel" (that vendor's GPUs), "pocl", or
// part of a name that fits one kind of device. NULL stands for $GPURUN_DEVICE, or else the first
// device. `platform`, if not NULL, keeps to platforms whose name contains it.
GPURUN_API gpurun_status gpurun_device_select(const char *selector, const char *platform,
                                              const gpurun_device **device);

// Whether `platform`, as gpurun_device_select reads it, admits the device.
GPURUN_API bool gpurun_device_on_platform(const gpurun_device *device, const char *platform);

#endif
