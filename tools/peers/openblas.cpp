// OpenBLAS, on all cores, where the OpenCL device is the CPU.
#include "peer.h"

#include <cblas.h>

#include <cstring>
#include <vector>

namespace
{

struct Run {
    const task *work;
    std::vector<char> output;
};

template <typename T, typename Transpose, typename Multiply>
void call(Run &run, Transpose transpose, Multiply multiply)
{
    const task *work = run.work;
    auto a = static_cast<const T *>(work->host_inputs[0]);
    auto b = static_cast<const T *>(work->host_inputs[1]);
    auto c = reinterpret_cast<T *>(run.output.data());
    int m = int(work->extent[0]), n = int(work->extent[1]), k = int(work->extent[2]);
    if (task_has(work, "transpose"))
        transpose(CblasRowMajor, CblasTrans, m, n, 1, a, n, c, m);
    else
        multiply(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
}

void *open_run(const task *work)
{
    if (!task_is_plain_blas(work) || std::strcmp(work->opencl->device->type, "cpu") != 0)
        return nullptr;
    return new Run{work, std::vector<char>(work->output_bytes[0])};
}

void close_run(void *self)
{
    delete static_cast<Run *>(self);
}

void enqueue(void *self)
{
    Run &run = *static_cast<Run *>(self);
    if (run.work->type == GPURUN_F64)
        call<double>(run, cblas_domatcopy, cblas_dgemm);
    else
        call<float>(run, cblas_somatcopy, cblas_sgemm);
}

void already_done(void *)
{
}

void fetch(void *self, unsigned, void *data)
{
    const auto &output = static_cast<Run *>(self)->output;
    std::memcpy(data, output.data(), output.size());
}

} // namespace

const peer openblas_peer = {"OpenBLAS",   open_run, close_run, nullptr, enqueue,
                            already_done, nullptr,  fetch,     nullptr};
