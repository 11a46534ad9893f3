// Boost.Compute, on the same OpenCL queue and buffers.
#include "peer.h"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/functional.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

#include <functional>

namespace
{

namespace compute = boost::compute;

struct Run {
    const task *work;
    compute::command_queue queue;
    std::function<void()> call;
};

template <typename T>
compute::buffer_iterator<T> start_of(cl_mem buffer)
{
    return compute::make_buffer_iterator<T>(compute::buffer(buffer), 0);
}

template <typename T>
void choose(Run &run)
{
    const task *work = run.work;
    auto in = start_of<T>(work->inputs[0]), out = start_of<T>(work->outputs[0]);
    auto end = in + work->count;
    bool sums = task_has(work, "sum") && !task_has(work, "exclusive");
    if (task_has(work, "add"))
        run.call = [=, &run] {
            compute::transform(in, end, start_of<T>(work->inputs[1]), out, compute::plus<T>(),
                               run.queue);
        };
    if (task_has(work, "reduce") && task_has(work, "max"))
        run.call = [=, &run] { compute::reduce(in, end, out, compute::max<T>(), run.queue); };
    if (task_has(work, "reduce") && sums)
        run.call = [=, &run] { compute::reduce(in, end, out, compute::plus<T>(), run.queue); };
    if (task_has(work, "scan") && sums)
        run.call = [=, &run] { compute::inclusive_scan(in, end, out, run.queue); };
    if (task_has(work, "radix") && !work->input_bytes[1] && !task_has(work, "descending"))
        run.call = [=, &run] { compute::sort(out, out + work->count, run.queue); };
}

void *open_run(const task *work)
{
    auto run = new Run{work, compute::command_queue(work->opencl->queue), nullptr};
    if (work->type == GPURUN_U32 && work->out_type == work->type)
        choose<cl_uint>(*run);
    if (work->type == GPURUN_F32 && work->out_type == work->type)
        choose<cl_float>(*run);
    if (run->call)
        return run;
    delete run;
    return nullptr;
}

void close_run(void *self)
{
    delete static_cast<Run *>(self);
}

// Its sort works in place.
void refresh(void *self)
{
    const task *work = static_cast<Run *>(self)->work;
    if (task_has(work, "sort"))
        clEnqueueCopyBuffer(work->opencl->queue, work->inputs[0], work->outputs[0], 0, 0,
                            work->input_bytes[0], 0, nullptr, nullptr);
}

void enqueue(void *self)
{
    static_cast<Run *>(self)->call();
}

void wait_for_queue(void *self)
{
    static_cast<Run *>(self)->queue.finish();
}

} // namespace

const peer boost_compute_peer = {"Boost.Compute", open_run, close_run, refresh, enqueue,
                                 wait_for_queue,  nullptr,  nullptr,   nullptr};
