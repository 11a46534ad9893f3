#include "probe/trial.h"

#include "workloads/stopwatch.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    laboratory *lab;
    trial *run;
    cl_mem answers;
    size_t answer_count;
} session;

static gpurun_status launch(void *user, gpurun_span *span)
{
    session *at = user;
    trial *run = at->run;
    gpurun_arg args[6] = {GPURUN_ARG(at->answers), GPURUN_ARG(run->rounds), GPURUN_ARG(run->data)};
    for (int i = 0; i < 3; i++)
        args[(run->data ? 3 : 2) + i] = (gpurun_arg)GPURUN_ARG(run->values[i]);
    gpurun_launch_args shape = {.kernel = run->kernel,
                                .args = args,
                                .global = {run->items},
                                .local = {run->group},
                                .span = span};
    clGetKernelInfo(run->kernel, CL_KERNEL_NUM_ARGS, sizeof shape.arg_count, &shape.arg_count,
                    NULL);
    run->rounds_so_far += run->rounds;
    gpurun_status status = gpurun_fill(at->lab->context, run->data, 0, run->zeroed_bytes, 0);
    return status == GPURUN_OK ? gpurun_launch(at->lab->context, &shape) : status;
}

static gpurun_status poison(void *user)
{
    session *at = user;
    return gpurun_fill(at->lab->context, at->answers, 0, at->answer_count * sizeof(cl_uint), 0xa5);
}

// Interference only ever adds time, so the fastest launch is the truest.
static double fastest_of(session *at, unsigned launches)
{
    stopwatch watch = {.context = at->lab->context, .count = launches};
    if (lab_try(at->lab, stopwatch_run(&watch, 1, launch, poison, at)))
        lab_try(at->lab, stopwatch_collect(&watch));
    stopwatch_release(&watch);
    double ms = INFINITY;
    for (unsigned i = 0; i < launches; i++)
        ms = fmin(ms, watch.samples[i]);
    return ms;
}

// Grows the rounds until a launch's own cost of some microseconds no longer counts.
static void choose_rounds(session *at)
{
    trial *run = at->run;
    double wanted_ms = run->least_ms > 0 ? run->least_ms : 2;
    double most = run->max_rounds ? run->max_rounds : 1 << 23;
    run->rounds = 1;
    for (bool near = false; !near && lab_running(at->lab);) {
        double growth = wanted_ms / fastest_of(at, 2);
        double rounds = fmin(run->rounds * fmin(fmax(growth, 1), 64), most - 1);
        near = growth < 16 || rounds >= most - 1;
        run->rounds = (cl_uint)rounds | 1;
    }
}

static void choose_range(laboratory *lab, trial *run)
{
    run->group = run->group ? run->group : lab_group_of(lab, run->kernel);
    // A GPU's compute unit holds up to 2,048 items. A CPU's threads even out over several groups.
    if (!run->items)
        run->items = lab->device->compute_units * (lab->cpu_schedule ? 8 * run->group : 2048);
}

void trial_check(laboratory *lab, const trial *run, cl_mem buffer, size_t count, prediction predict)
{
    uint32_t *words = lab_running(lab) ? malloc(count * sizeof *words) : NULL;
    if (!words) {
        lab_stop(lab, LAB_FAILED, "the host is out of memory");
        return;
    }
    char kernel[64] = "";
    clGetKernelInfo(run->kernel, CL_KERNEL_FUNCTION_NAME, sizeof kernel, kernel, NULL);
    lab_try(lab, gpurun_download(lab->context, buffer, 0, words, count * sizeof *words));
    for (uint32_t i = 0; i < count && lab_running(lab); i++)
        if (run->excuse.reason && words[i] == run->excuse.answer)
            lab_stop(lab, LAB_SKIPPED, "%s", run->excuse.reason);
        else if (words[i] != predict(run, i))
            lab_stop(lab, LAB_FAILED, "word %u from the kernel %s is %u, not %u", i, kernel,
                     words[i], predict(run, i));
    free(words);
}

static double conduct(laboratory *lab, trial *run, unsigned launches)
{
    if (!lab_running(lab))
        return NAN;
    choose_range(lab, run);
    session at = {lab, run, .answer_count = run->items / (run->answers_by_group ? run->group : 1)};
    if (!lab_try(lab, gpurun_buffer_create(lab->context, at.answer_count * sizeof(cl_uint),
                                           &at.answers)))
        return NAN;
    if (!run->rounds)
        choose_rounds(&at);
    double ms = fastest_of(&at, launches);
    if (run->predict)
        trial_check(lab, run, at.answers, at.answer_count, run->predict);
    clReleaseMemObject(at.answers);
    return ms;
}

double trial_ms(laboratory *lab, trial *run)
{
    return conduct(lab, run, 4);
}

double trial_rate(laboratory *lab, trial *run)
{
    double ms = trial_ms(lab, run);
    return (double)run->items * run->rounds / ms / 1e6;
}

double trial_round_ns(laboratory *lab, trial *run)
{
    double ms = trial_ms(lab, run);
    return 1e6 * ms / run->rounds;
}

void trial_run_once(laboratory *lab, trial *run)
{
    conduct(lab, run, 1);
}

uint32_t rounds_done(const trial *run, uint32_t index)
{
    (void)index;
    return run->rounds;
}
