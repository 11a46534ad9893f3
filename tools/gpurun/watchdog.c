#include "watchdog.h"

#include "failure.h"
#include "selection.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_S = 5 }; // in which a driver may connect again

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static selection watched;

static bool is_gone(const gpurun_device *device)
{
    cl_bool available = CL_TRUE;
    cl_int code =
        clGetDeviceInfo(device->id, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL);
    return code == CL_DEVICE_NOT_AVAILABLE || !available;
}

static const gpurun_device *find_gone(void)
{
    const gpurun_device *gone = NULL;
    pthread_mutex_lock(&lock);
    for (int i = 0; !gone && i < watched.count; i++)
        gone = is_gone(watched.devices[i]) ? watched.devices[i] : NULL;
    pthread_mutex_unlock(&lock);
    return gone;
}

static void *watch(void *unused)
{
    (void)unused;
    const gpurun_device *gone = NULL;
    for (int seconds = 0; seconds < PATIENCE_S; seconds = gone ? seconds + 1 : 0) {
        sleep(1);
        gone = find_gone();
    }
    dprintf(STDERR_FILENO, "gpurun: device %d, %s, is no longer available\n", gone->index,
            gone->name);
    _exit(EXIT_DEVICE_FAILED);
}

// Before the drivers' own exit handlers take them apart.
static void stop_watching(void)
{
    pthread_mutex_lock(&lock);
    watched.count = 0;
    pthread_mutex_unlock(&lock);
}

void watchdog_start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    // The drivers' threads start here and inherit the mask, so that one which writes to a closed
    // socket gets an error, and does not end the process without a word.
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    pthread_t thread;
    if (gpurun_device_at(0) && atexit(stop_watching) == 0 &&
        pthread_create(&thread, NULL, watch, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void watchdog_add(const gpurun_device *device)
{
    pthread_mutex_lock(&lock);
    bool known = false;
    for (int i = 0; i < watched.count; i++)
        known = known || watched.devices[i] == device;
    if (!known && watched.count < MAX_SELECTED && !is_gone(device))
        watched.devices[watched.count++] = device;
    pthread_mutex_unlock(&lock);
}
