#ifndef CLI_DEVICES_H
#define CLI_DEVICES_H

#include <gpurun/device.h>

#include <cJSON.h>

// All that `gpurun devices` says of one.
cJSON *json_device_in_full(const gpurun_device *device);

#endif
