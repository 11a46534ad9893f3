// CLBlast, on the same OpenCL queue and buffers. It is timed by the host's clock, because its event
// covers only the last of its kernels.
#include "peer.h"

#include <clblast.h>

#include <cstdio>

namespace
{

template <typename T>
clblast::StatusCode call(const task *work)
{
    using namespace clblast;
    cl_command_queue queue = work->opencl->queue;
    size_t m = work->extent[0], n = work->extent[1], k = work->extent[2];
    if (task_has(work, "transpose"))
        return Omatcopy<T>(Layout::kRowMajor, Transpose::kYes, m, n, 1, work->inputs[0], 0, n,
                           work->outputs[0], 0, m, &queue);
    return Gemm<T>(Layout::kRowMajor, Transpose::kNo, Transpose::kNo, m, n, k, 1, work->inputs[0],
                   0, k, work->inputs[1], 0, n, 0, work->outputs[0], 0, n, &queue);
}

void *open_run(const task *work)
{
    return task_is_plain_blas(work) ? const_cast<task *>(work) : nullptr;
}

void close_run(void *)
{
}

void enqueue(void *self)
{
    auto work = static_cast<const task *>(self);
    auto status = work->type == GPURUN_F64 ? call<double>(work) : call<float>(work);
    if (status != clblast::StatusCode::kSuccess)
        std::fprintf(stderr, "CLBlast: error %d\n", static_cast<int>(status));
}

void wait_for_queue(void *self)
{
    clFinish(static_cast<const task *>(self)->opencl->queue);
}

} // namespace

const peer clblast_peer = {"CLBlast",      open_run, close_run, nullptr, enqueue,
                           wait_for_queue, nullptr,  nullptr,   nullptr};
