// Copies between host and device on a given queue. Each returns when its copy is complete.
#ifndef GPURUN_TRANSFER_H
#define GPURUN_TRANSFER_H

#include <gpurun/context.h>

typedef struct {
    cl_command_queue queue;
    cl_mem buffer;
    size_t offset, size;
} transfer;

// Takes the next piece of a download. Pieces hold whole items.
typedef struct {
    gpurun_status (*take)(void *user, const void *data, size_t size);
    void *user;
    size_t item_size;
} transfer_sink;

gpurun_status gpurun_transfer_write(gpurun_context *context, transfer to, const void *data);
gpurun_status gpurun_transfer_read(gpurun_context *context, transfer from, transfer_sink sink);

#endif
