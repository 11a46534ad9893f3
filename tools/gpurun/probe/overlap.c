// The probe of two queues side by side: cl/probe/commands.cl.
#include "probe/catalogue.h"

#include <math.h>
#include <string.h>

typedef enum { KERNEL, UPLOAD, DOWNLOAD } task;

// All that one of two tasks needs, so that they share nothing.
typedef struct {
    cl_command_queue queue;
    cl_mem buffer;
    gpurun_pinned host;
} side;

typedef struct {
    laboratory *lab;
    size_t size;
    trial work;
    side sides[2];
    uint8_t mark; // what this run's transfers carry
} race;

static void start_task(race *both, task kind, const side *own, cl_command_queue queue)
{
    laboratory *lab = both->lab;
    gpurun_arg args[] = {GPURUN_ARG(own->buffer), GPURUN_ARG(both->work.rounds),
                         GPURUN_ARG(both->work.values[0])};
    gpurun_launch_args launch = {both->work.kernel, args,         COUNT_OF(args),
                                 .global = {1},     .local = {1}, .queue = queue};
    if (kind == KERNEL)
        lab_try(lab, gpurun_launch(lab->context, &launch));
    else if (kind == UPLOAD)
        lab_try_cl(lab,
                   clEnqueueWriteBuffer(queue, own->buffer, CL_FALSE, 0, both->size, own->host.data,
                                        0, NULL, NULL),
                   "uploading");
    else
        lab_try_cl(lab,
                   clEnqueueReadBuffer(queue, own->buffer, CL_FALSE, 0, both->size, own->host.data,
                                       0, NULL, NULL),
                   "downloading");
    clFlush(queue);
}

// Without the marker, rusticl 22.3 does not wait for commands that have been flushed.
static void wait_for_queue(laboratory *lab, cl_command_queue queue)
{
    clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL);
    lab_try_cl(lab, clFinish(queue), "waiting for a queue");
}

// The two ends of a transfer differ in their last byte before it, and agree after it.
static void prepare_task(race *both, const side *own)
{
    both->mark += 2;
    ((uint8_t *)own->host.data)[both->size - 1] = both->mark;
    lab_try(both->lab, gpurun_fill(both->lab->context, own->buffer, 0, both->size, both->mark + 1));
    lab_try(both->lab, gpurun_finish(both->lab->context));
}

static void check_task(race *both, task kind, const side *own)
{
    if (kind == KERNEL) {
        trial_check(both->lab, &both->work, own->buffer, 1, rounds_done);
        return;
    }
    uint8_t last = 0;
    lab_try(both->lab, gpurun_download(both->lab->context, own->buffer, both->size - 1, &last, 1));
    if (last != ((uint8_t *)own->host.data)[both->size - 1])
        lab_stop(both->lab, LAB_FAILED, "a transfer did not reach its last byte");
}

// The fastest of a few runs of `count` tasks, shared out among `queues`.
static double race_ms(race *both, const task *tasks, int count, int queues)
{
    double fastest = INFINITY;
    for (int sample = 0; sample < 4 && lab_running(both->lab); sample++) {
        for (int i = 0; i < count; i++)
            prepare_task(both, &both->sides[i]);
        double start = gpurun_clock_ms();
        for (int i = 0; i < count; i++)
            start_task(both, tasks[i], &both->sides[i], both->sides[i % queues].queue);
        for (int i = 0; i < queues; i++)
            wait_for_queue(both->lab, both->sides[i].queue);
        fastest = fmin(fastest, gpurun_clock_ms() - start);
        for (int i = 0; i < count; i++)
            check_task(both, tasks[i], &both->sides[i]);
    }
    return fastest;
}

static void plot_races(race *both)
{
    static const struct {
        const char *name;
        task tasks[2];
    } pairs[] = {
        {"kernel + upload", {KERNEL, UPLOAD}},
        {"kernel + download", {KERNEL, DOWNLOAD}},
        {"upload + download", {UPLOAD, DOWNLOAD}},
        {"kernel + kernel", {KERNEL, KERNEL}},
    };
    // The kernel lasts as long as a transfer, so that perfect overlap halves the time.
    both->work.least_ms = race_ms(both, (task[]){UPLOAD}, 1, 1);
    trial_ms(both->lab, &both->work);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        for (int queues = 1; queues <= 2; queues++)
            lab_plot_category(both->lab, queues == 1 ? "one queue" : "two queues", pairs[i].name,
                              race_ms(both, pairs[i].tasks, 2, queues));
}

static void measure_overlap(laboratory *lab)
{
    cl_program program = lab_build(lab, "commands", lab_wide_group(lab), NULL);
    race both = {.lab = lab,
                 .size = (size_t)fmin((double)lab_large_size(lab), 64 * MIB),
                 .work = {.kernel = lab_kernel(lab, program, "dawdle"),
                          .values = {1},
                          .group = 1,
                          .items = 1,
                          .max_rounds = 1 << 27,
                          .predict = rounds_done}};
    for (side *own = both.sides; own < both.sides + 2; own++) {
        own->buffer = lab_buffer(lab, both.size);
        if (lab_running(lab) && lab_try(lab, gpurun_queue_create(lab->context, &own->queue)))
            lab_try(lab, gpurun_pinned_create(lab->context, both.size, &own->host));
        if (own->host.data)
            memset(own->host.data, 0, both.size);
    }
    plot_races(&both);
    for (side *own = both.sides; own < both.sides + 2; own++) {
        gpurun_pinned_release(lab->context, &own->host);
        if (own->queue)
            clReleaseCommandQueue(own->queue);
    }
}

static void conclude_overlap(laboratory *lab)
{
    curve gains = *lab_curve(lab, "one queue");
    for (int i = 0; i < gains.count; i++)
        gains.points[i].y /= lab_curve(lab, "two queues")->points[i].y;
    lab_say(lab, "Speed-up from a second queue, where 2 is perfect: ");
    lab_say_categories(lab, &gains, 1);
}

const probe overlap_probe = {
    .name = "overlap",
    .title = "Overlap of two queues",
    .x = {"two commands", "", "category"},
    .y = {"time for both", "ms"},
    .measure = measure_overlap,
    .conclude = conclude_overlap,
};
