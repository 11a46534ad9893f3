// Turns what a user typed into one device, or into an error that lists them all.
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/vendor/vendor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool gpurun_device_on_platform(const gpurun_device *device, const char *platform)
{
    return !platform || strcasestr(device->platform, platform) ||
           (strcasecmp(platform, "pocl") == 0 && gpurun_vendor_is_pocl(device));
}

typedef enum { MISSES, MATCHES_KIND, MATCHES_NAME } match;

static match kind_if(bool matches)
{
    return matches ? MATCHES_KIND : MISSES;
}

static match match_device(const gpurun_device *device, const char *selector)
{
    if (!selector[0])
        return MATCHES_KIND;
    if (!selector[strspn(selector, "0123456789")] && strlen(selector) <= 3) // "4090" is a name
        return kind_if(strtol(selector, NULL, 10) == device->index);
    if (strcasecmp(selector, "gpu") == 0 || strcasecmp(selector, "cpu") == 0)
        return kind_if(strcasecmp(selector, device->type) == 0);
    if (strcasecmp(selector, gpurun_vendor_name(selector)) == 0)
        return kind_if(strcasecmp(selector, device->vendor) == 0 &&
                       strcmp(device->type, "gpu") == 0);
    if (strcasecmp(selector, "pocl") == 0)
        return kind_if(gpurun_vendor_is_pocl(device));
    return strcasestr(device->name, selector) ? MATCHES_NAME : MISSES;
}

static gpurun_status refuse(const char *problem, const char *selector, const char *platform)
{
    gpurun_set_error("%s \"%s\"", problem, selector[0] || !platform ? selector : platform);
    if (selector[0] && platform)
        gpurun_set_error("%s on platform \"%s\"", gpurun_last_error(), platform);
    gpurun_set_error("%s; the devices are:", gpurun_last_error());
    const gpurun_device *device;
    for (int i = 0; (device = gpurun_device_at(i)); i++)
        gpurun_set_error("%s\n  %d: %s (%s, %s)", gpurun_last_error(), i, device->name,
                         device->type, device->platform);
    return GPURUN_NO_DEVICE;
}

gpurun_status gpurun_device_select(const char *selector, const char *platform,
                                   const gpurun_device **device)
{
    if (!device)
        return INVALID("gpurun_device_select needs a place for the device");
    *device = NULL;
    int count = 0;
    TRY(gpurun_device_count(&count));
    selector = selector ? selector : getenv("GPURUN_DEVICE");
    selector = selector ? selector : "";

    const gpurun_device *first = NULL;
    for (int i = 0; i < count; i++) {
        const gpurun_device *candidate = gpurun_device_at(i);
        match how = match_device(candidate, selector);
        if (how == MISSES || !gpurun_device_on_platform(candidate, platform))
            continue;
        first = first ? first : candidate;
        if (how == MATCHES_KIND)
            break;
        // Several cards of one model are interchangeable; anything else would be a guess.
        if (strcmp(first->name, candidate->name) != 0 ||
            first->platform_id != candidate->platform_id)
            return refuse("different devices match", selector, platform);
    }
    *device = first;
    return first ? GPURUN_OK : refuse("no device matches", selector, platform);
}
