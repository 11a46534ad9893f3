// NVIDIA's CUB, on the same card through CUDA.
#include "peer.h"

#include <cub/cub.cuh>

#include <cstdio>
#include <cstdlib>
#include <functional>

namespace
{

void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        std::exit(EXIT_FAILURE);
    }
}

struct Run {
    const task *work;
    void *inputs[TASK_ARRAYS] = {}, *outputs[TASK_ARRAYS] = {}, *spare = nullptr;
    void *scratch = nullptr;
    size_t scratch_bytes = 0;
    // With no scratch memory, a CUB call only says how much it needs.
    std::function<cudaError_t()> call;
};

template <typename T, typename Sum>
void choose_reduce(Run &run, int count)
{
    auto in = static_cast<const T *>(run.inputs[0]);
    using Reduce = cub::DeviceReduce;
    if (task_has(run.work, "max"))
        run.call = [=, &run] {
            return Reduce::Max(run.scratch, run.scratch_bytes, in, (T *)run.outputs[0], count);
        };
    if (task_has(run.work, "sum") && gpurun_type_size(run.work->out_type) == sizeof(Sum))
        run.call = [=, &run] {
            return Reduce::Sum(run.scratch, run.scratch_bytes, in, (Sum *)run.outputs[0], count);
        };
    if (task_has(run.work, "argmax"))
        run.call = [=, &run] {
            return Reduce::ArgMax(run.scratch, run.scratch_bytes, in, (T *)run.spare,
                                  (int64_t *)run.outputs[0], count);
        };
}

template <typename T>
void choose_scan(Run &run, int count)
{
    if (task_has(run.work, "sum") && !task_has(run.work, "exclusive") &&
        run.work->out_type == run.work->type)
        run.call = [=, &run] {
            return cub::DeviceScan::InclusiveSum(run.scratch, run.scratch_bytes,
                                                 (const T *)run.inputs[0], (T *)run.outputs[0],
                                                 count);
        };
}

template <typename T>
void choose_sort(Run &run, int count)
{
    auto in = static_cast<const T *>(run.inputs[0]);
    if (task_has(run.work, "descending") || task_has(run.work, "indices"))
        return;
    bool keys_only = !run.work->input_bytes[1];
    if (task_has(run.work, "merge") && keys_only)
        run.call = [=, &run] {
            return cub::DeviceMergeSort::SortKeysCopy(run.scratch, run.scratch_bytes, in,
                                                      (T *)run.outputs[0], count,
                                                      cuda::std::less<T>());
        };
    else if (task_has(run.work, "radix") && keys_only)
        run.call = [=, &run] {
            return cub::DeviceRadixSort::SortKeys(run.scratch, run.scratch_bytes, in,
                                                  (T *)run.outputs[0], count);
        };
    else if (task_has(run.work, "radix") && run.work->input_bytes[1] == 4 * size_t(count))
        run.call = [=, &run] {
            return cub::DeviceRadixSort::SortPairs(
                run.scratch, run.scratch_bytes, in, (T *)run.outputs[0],
                (const uint32_t *)run.inputs[1], (uint32_t *)run.outputs[1], count);
        };
}

template <typename T, typename Sum>
void choose(Run &run)
{
    int count = int(run.work->count);
    if (task_has(run.work, "reduce"))
        choose_reduce<T, Sum>(run, count);
    if (task_has(run.work, "scan"))
        choose_scan<T>(run, count);
    if (task_has(run.work, "sort"))
        choose_sort<T>(run, count);
    if (task_has(run.work, "add"))
        run.call = [=, &run] {
            auto inputs = cuda::std::make_tuple((const T *)run.inputs[0], (const T *)run.inputs[1]);
            return cub::DeviceTransform::Transform(inputs, (T *)run.outputs[0], count,
                                                   cuda::std::plus<T>());
        };
}

void close_run(void *self)
{
    auto run = static_cast<Run *>(self);
    for (void *memory : {run->inputs[0], run->inputs[1], run->outputs[0], run->outputs[1],
                         run->spare, run->scratch})
        check(cudaFree(memory));
    delete run;
}

void *open_run(const task *work)
{
    int device;
    if (work->count > INT_MAX ||
        cudaDeviceGetByPCIBusId(&device, work->opencl->device->pci_address) != cudaSuccess)
        return nullptr;
    check(cudaSetDevice(device));
    auto run = new Run{work};
    for (int i = 0; i < TASK_ARRAYS; i++) {
        check(cudaMalloc(&run->inputs[i], work->input_bytes[i]));
        check(cudaMalloc(&run->outputs[i], work->output_bytes[i]));
        check(cudaMemcpy(run->inputs[i], work->host_inputs[i], work->input_bytes[i],
                         cudaMemcpyHostToDevice));
    }
    check(cudaMalloc(&run->spare, 8));
    if (work->type == GPURUN_U32)
        choose<uint32_t, uint64_t>(*run);
    if (work->type == GPURUN_U64)
        choose<uint64_t, uint64_t>(*run);
    if (work->type == GPURUN_F32)
        choose<float, float>(*run);
    if (!run->call) {
        close_run(run);
        return nullptr;
    }
    check(run->call());
    check(cudaMalloc(&run->scratch, run->scratch_bytes));
    return run;
}

void enqueue(void *self)
{
    check(static_cast<Run *>(self)->call());
}

void wait_for_device(void *)
{
    check(cudaDeviceSynchronize());
}

double device_ms(void *self)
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

void fetch(void *self, unsigned output, void *data)
{
    auto run = static_cast<Run *>(self);
    check(cudaMemcpy(data, run->outputs[output], run->work->output_bytes[output],
                     cudaMemcpyDeviceToHost));
}

} // namespace

const peer cub_peer = {"CUB",           open_run,  close_run, nullptr, enqueue,
                       wait_for_device, device_ms, fetch,     nullptr};
