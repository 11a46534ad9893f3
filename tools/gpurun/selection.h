// The devices that --device and --platform choose.
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "command.h"

#include <gpurun/device.h>

enum { MAX_SELECTED = 128 };

typedef struct {
    const gpurun_device *devices[MAX_SELECTED];
    int count;
} selection;

extern const option selection_options[];

// With no --device: all devices if `all_by_default`, or else $GPURUN_DEVICE or the first.
bool select_devices(const arguments *given, bool all_by_default, selection *chosen);

#endif
