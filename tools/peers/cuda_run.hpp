// What the peers that run through CUDA share: the task's arrays on the same card, and its clock.
#ifndef PEERS_CUDA_RUN_HPP
#define PEERS_CUDA_RUN_HPP

#include "peer.h"

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

struct CudaRun {
    std::vector<void *> allocations;
    const task *work;
    void *inputs[TASK_ARRAYS], *outputs[TASK_ARRAYS];
    std::function<cudaError_t()> call;

    static void check(cudaError_t error)
    {
        if (error != cudaSuccess) {
            std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
            std::exit(EXIT_FAILURE);
        }
    }

    static bool select_device(const task *work)
    {
        int device;
        return cudaDeviceGetByPCIBusId(&device, work->opencl->device->pci_address) == cudaSuccess &&
               cudaSetDevice(device) == cudaSuccess;
    }

    explicit CudaRun(const task *given) : work(given)
    {
        for (int i = 0; i < TASK_ARRAYS; i++) {
            inputs[i] = upload(work->host_inputs[i], work->input_bytes[i]);
            outputs[i] = allocate(work->output_bytes[i]);
        }
    }

    virtual ~CudaRun()
    {
        for (void *memory : allocations)
            check(cudaFree(memory));
    }

    void *allocate(size_t size)
    {
        allocations.push_back(nullptr);
        check(cudaMalloc(&allocations.back(), size));
        return allocations.back();
    }

    void *upload(const void *data, size_t size)
    {
        void *memory = allocate(size);
        check(cudaMemcpy(memory, data, size, cudaMemcpyHostToDevice));
        return memory;
    }

    static void close(void *self)
    {
        delete static_cast<CudaRun *>(self);
    }

    static void enqueue(void *self)
    {
        check(static_cast<CudaRun *>(self)->call());
    }

    static void wait(void *)
    {
        check(cudaDeviceSynchronize());
    }

    static double device_ms(void *self)
    {
        cudaEvent_t start, end;
        check(cudaEventCreate(&start));
        check(cudaEventCreate(&end));
        enqueue(self); // keeps the device busy, so that the timed launches do not wait for the host
        check(cudaEventRecord(start));
        enqueue(self);
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        float ms;
        check(cudaEventElapsedTime(&ms, start, end));
        check(cudaEventDestroy(start));
        check(cudaEventDestroy(end));
        return ms;
    }

    static void fetch(void *self, unsigned output, void *data)
    {
        auto run = static_cast<CudaRun *>(self);
        check(cudaMemcpy(data, run->outputs[output], run->work->output_bytes[output],
                         cudaMemcpyDeviceToHost));
    }

    // `open` returns a CudaRun.
    static constexpr peer as_peer(const char *name, void *(*open)(const task *))
    {
        return {name, open, close, nullptr, enqueue, wait, device_ms, fetch, nullptr};
    }
};

#endif
