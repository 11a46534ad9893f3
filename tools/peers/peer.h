// A peer is another library, timed on the same work as gpurun.
#ifndef PEERS_PEER_H
#define PEERS_PEER_H

#include <gpurun/gpurun.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TASK_ARRAYS = 2 };

// The work, with its arrays both on the host and on the OpenCL device. Unused sizes are zero.
typedef struct {
    const char *name; // as in a report, such as "reduce/max/u32/1048576"
    size_t count;
    size_t extent[3]; // rows and columns, or a product's M, N and K
    gpurun_type type, out_type;
    const gpurun_context_info *opencl;
    const void *host_inputs[TASK_ARRAYS];
    cl_mem inputs[TASK_ARRAYS], outputs[TASK_ARRAYS];
    cl_mem scales[TASK_ARRAYS]; // of fp8 operands, whose codes are `inputs`, with B transposed
    size_t input_bytes[TASK_ARRAYS], output_bytes[TASK_ARRAYS];
} task;

// Whether `word` is one of the parts of the task's name.
bool task_has(const task *work, const char *word);
// Whether a product's inputs are not yet in the type of its precision.
bool task_converts(const task *work);
// Whether it is a transpose or a product in f32 or f64 throughout, as any BLAS does them.
bool task_is_plain_blas(const task *work);

typedef struct {
    const char *name;
    // NULL if the peer cannot do this work on this device.
    void *(*open)(const task *work);
    void (*close)(void *self);
    // Optional: restores input that `enqueue` overwrites, outside the timing.
    void (*refresh)(void *self);
    void (*enqueue)(void *self);
    void (*wait)(void *self);
    // Optional: one run by the device's clock.
    double (*device_ms)(void *self);
    // Optional: copies an output to the host, if it is not in the task's OpenCL buffer.
    void (*fetch)(void *self, unsigned output, void *data);
    // For a measure of bandwidth, which computes nothing to check: the bytes that one run moves.
    double (*bytes_moved)(void *self);
} peer;

extern const peer memory_peer, cub_peer, boost_compute_peer, cublas_peer, clblast_peer,
    openblas_peer, embree_peer;

#ifdef __cplusplus
}
#endif

#endif
