#include "selection.h"

#include "watchdog.h"

#include <stdlib.h>
#include <strings.h>

const option selection_options[] = {
    {"device", "DEVICE", "an index, gpu, cpu, all, nvidia, amd, intel, pocl, or part of a name"},
    {"platform", "NAME", "keep to the platforms whose name contains this"},
    {0},
};

bool select_devices(const arguments *given, bool all_by_default, selection *chosen)
{
    const char *selector = option_text(given, "device"), *platform = option_text(given, "platform");
    if (!selector)
        selector = all_by_default ? "all" : getenv("GPURUN_DEVICE");
    bool all = selector && strcasecmp(selector, "all") == 0;

    watchdog_start();
    chosen->count = 1;
    if (!succeeded(gpurun_device_select(all ? "" : selector, platform, &chosen->devices[0])))
        return false;
    const gpurun_device *device;
    for (int i = chosen->devices[0]->index + 1; all && (device = gpurun_device_at(i)); i++)
        if (gpurun_device_on_platform(device, platform) && chosen->count < MAX_SELECTED)
            chosen->devices[chosen->count++] = device;
    for (int i = 0; i < chosen->count; i++)
        watchdog_add(chosen->devices[i]);
    return true;
}
