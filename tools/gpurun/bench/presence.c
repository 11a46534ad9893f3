#include "bench/presence.h"

#include "bench/worker.h"
#include "failure.h"
#include "watchdog.h"

static bool count_devices(void *expected, FILE *parent)
{
    (void)parent;
    int count = 0, before = *(const int *)expected;
    watchdog_start();
    gpurun_device_count(&count);
    return count == before ||
           fail(EXIT_DEVICE_FAILED, "the drivers now list %d devices, not %d", count, before);
}

bool presence_claim(int device, int count)
{
    if (!count_devices(&count, NULL))
        return false;
    watchdog_add(gpurun_device_at(device));
    return true;
}

bool presence_check(int count)
{
    return worker_run(count_devices, NULL, &count) ||
           failure_prefix("a device came or went during the benchmark: ");
}
