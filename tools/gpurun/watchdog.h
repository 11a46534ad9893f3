// A driver may wait for ever for a device that has gone, as PoCL does when a remote server dies,
// and no OpenCL call ends such a wait. So a thread ends the process, with a device failure.
#ifndef CLI_WATCHDOG_H
#define CLI_WATCHDOG_H

#include <gpurun/device.h>

// Call it before any use of OpenCL. Later calls do nothing.
void watchdog_start(void);

// Watches one of the listed devices from now on, unless it is unavailable already.
void watchdog_add(const gpurun_device *device);

#endif
