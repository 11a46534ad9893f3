// The probe of launches, as the host sees them: cl/probe/commands.cl.
#include "probe/catalogue.h"
#include "workloads/stopwatch.h"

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
    lab_say(lab, "A launch takes %s microseconds if the host waits for it, and %s back to back",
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
