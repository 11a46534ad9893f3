// Probes of commands as the host sees them: launches, and queues side by side.
#include "probe/catalogue.h"
#include "workloads/stopwatch.h"

#include <math.h>
#include <string.h>

enum { BATCH = 200 };

typedef struct {
    laboratory *lab;
    trial tally; // its rounds are the launches so far
} launcher;

static void launch_once(launcher *from, gpurun_span *span)
{
    gpurun_launch_args launch = {.kernel = from->tally.kernel,
                                 .args = (gpurun_arg[]){GPURUN_ARG(from->tally.data)},
                                 .arg_count = 1,
                                 .global = {1},
                                 .local = {1},
                                 .span = span};
    if (lab_running(from->lab))
        lab_try(from->lab, gpurun_launch(from->lab->context, &launch));
    from->tally.rounds++;
}

// The median time of a launch, where the host waits after every `count`.
static double host_us(launcher *from, int count, unsigned samples)
{
    double us[BATCH];
    for (unsigned sample = 0; sample < samples; sample++) {
        double start = gpurun_clock_ms();
        for (int i = 0; i < count; i++)
            launch_once(from, NULL);
        lab_try(from->lab, gpurun_finish(from->lab->context));
        us[sample] = 1000 * (gpurun_clock_ms() - start) / count;
    }
    return median_of(us, samples);
}

// By the driver's events, which some drivers do not fill in.
static void plot_event_times(launcher *from)
{
    static const cl_profiling_info moments[] = {
        CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END};
    double us[2][BATCH] = {{0}};
    for (int sample = 0; sample < BATCH && lab_running(from->lab); sample++) {
        gpurun_span span = {0};
        launch_once(from, &span);
        lab_try(from->lab, gpurun_finish(from->lab->context));
        cl_ulong ns[3] = {0};
        for (int i = 0; i < 3 && span.last; i++)
            clGetEventProfilingInfo(span.last, moments[i], sizeof *ns, &ns[i], NULL);
        gpurun_span_release(&span);
        for (int i = 0; i < 2; i++)
            us[i][sample] = (double)(cl_long)(ns[i + 1] - ns[i]) / 1000;
    }
    for (int i = 0; i < 2; i++)
        if (median_of(us[i], BATCH) > 0.01)
            lab_plot_category(from->lab, "launch", i ? "start to end" : "queued to start",
                              median_of(us[i], BATCH));
}

static uint32_t rounds_done(const trial *run, uint32_t word)
{
    (void)word;
    return run->rounds;
}

static void measure_launch(laboratory *lab)
{
    cl_program program = lab_build(lab, "commands", lab_wide_group(lab), NULL);
    launcher from = {lab,
                     {.kernel = lab_kernel(lab, program, "count_launch"),
                      .data = lab_buffer(lab, sizeof(cl_uint))}};
    if (lab_running(lab))
        lab_try(lab, gpurun_fill(lab->context, from.tally.data, 0, sizeof(cl_uint), 0));
    lab_plot_category(lab, "launch", "launch and wait", host_us(&from, 1, BATCH));
    lab_plot_category(lab, "launch", "back to back", host_us(&from, BATCH, 5));
    plot_event_times(&from);
    trial_check(lab, &from.tally, from.tally.data, 1, rounds_done);
}

static void conclude_launch(laboratory *lab)
{
    const curve *times = &lab->curves[0];
    lab_find(lab, "A launch takes %s microseconds if the host waits for it, and %s back to back",
             figure_text(curve_named(times, "launch and wait").y).text,
             figure_text(curve_named(times, "back to back").y).text);
}

const probe launch_probe = {
    .name = "launch",
    .title = "Launch latency",
    .x = {"a kernel of one item", "", "category"},
    .y = {"time", "us"},
    .measure = measure_launch,
    .conclude = conclude_launch,
};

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

// The fastest of a few runs of `count` tasks, on as many `queues`.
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
    lab_find(lab, "Speed-up from a second queue, where 2 is perfect: ");
    lab_find_categories(lab, &gains, 1);
}

const probe overlap_probe = {
    .name = "overlap",
    .title = "Overlap of two queues",
    .x = {"two commands", "", "category"},
    .y = {"time for both", "ms"},
    .measure = measure_overlap,
    .conclude = conclude_overlap,
};
