// NVIDIA's CUB, on the same card through CUDA.
#include "cuda_run.hpp"

#include <cub/cub.cuh>

namespace
{

struct Run : CudaRun {
    using CudaRun::CudaRun;
    void *spare = allocate(8), *scratch = nullptr;
    size_t scratch_bytes = 0; // with no scratch memory, a CUB call only says how much it needs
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

void *open_run(const task *work)
{
    if (work->count > INT_MAX || work->extent[0] || !CudaRun::select_device(work))
        return nullptr;
    auto run = new Run(work);
    if (work->type == GPURUN_U32)
        choose<uint32_t, uint64_t>(*run);
    if (work->type == GPURUN_U64)
        choose<uint64_t, uint64_t>(*run);
    if (work->type == GPURUN_F32)
        choose<float, float>(*run);
    if (!run->call) {
        delete run;
        return nullptr;
    }
    CudaRun::check(run->call());
    run->scratch = run->allocate(run->scratch_bytes);
    return static_cast<CudaRun *>(run);
}

} // namespace

const peer cub_peer = CudaRun::as_peer("CUB", open_run);
