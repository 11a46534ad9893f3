#include "probe/lab.h"

#include "command.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

void lab_open(laboratory *lab, gpurun_context *context)
{
    const gpurun_context_info *info = gpurun_context_about(context);
    *lab = (laboratory){
        .context = context,
        .info = info,
        .device = info->device,
        .cpu_schedule = info->schedule == GPURUN_SCHEDULE_CPU,
    };
}

void lab_close(laboratory *lab)
{
    gpurun_finish(lab->context);
    while (lab->buffer_count > 0)
        clReleaseMemObject(lab->buffers[--lab->buffer_count]);
    while (lab->kernel_count > 0)
        clReleaseKernel(lab->kernels[--lab->kernel_count]);
    while (lab->program_count > 0)
        clReleaseProgram(lab->programs[--lab->program_count]);
}

void lab_stop(laboratory *lab, lab_state state, const char *format, ...)
{
    if (!lab_running(lab))
        return;
    lab->state = state;
    va_list values;
    va_start(values, format);
    vsnprintf(lab->reason, sizeof lab->reason, format, values);
    va_end(values);
}

bool lab_try(laboratory *lab, gpurun_status status)
{
    if (status != GPURUN_OK)
        lab_stop(lab, status == GPURUN_OUT_OF_MEMORY ? LAB_SKIPPED : LAB_FAILED, "%s",
                 gpurun_last_error());
    return lab_running(lab);
}

bool lab_try_cl(laboratory *lab, cl_int code, const char *doing)
{
    if (code != CL_SUCCESS)
        lab_stop(lab, LAB_FAILED, "%s while %s", gpurun_cl_error_name(code), doing);
    return lab_running(lab);
}

bool lab_is_cpu(const laboratory *lab)
{
    return strcmp(lab->device->type, "cpu") == 0;
}

bool lab_can(const laboratory *lab, const char *capability)
{
    return strstr(lab->info->capabilities, capability);
}

static size_t round_down_to_power(double number)
{
    return (size_t)exp2(floor(log2(number)));
}

size_t lab_wide_group(const laboratory *lab)
{
    return round_down_to_power(fmin(256, (double)lab->device->max_group_size));
}

size_t lab_natural_group(const laboratory *lab)
{
    return lab->cpu_schedule ? 1 : lab_wide_group(lab);
}

// A GPU's driver may report its first cache instead of its last, so go by its compute units too.
size_t lab_large_size(laboratory *lab)
{
    enum { LEAST = 8 * MIB };
    double wanted =
        fmax(16.0 * MIB * lab->device->compute_units, 16.0 * (double)lab->device->cache_bytes);
    double room =
        fmin((double)lab->info->memory_bytes / 4, (double)lab->info->max_allocation_bytes);
    if (room < LEAST)
        lab_stop(lab, LAB_SKIPPED, "it needs %d MiB of device memory", 4 * LEAST / MIB);
    return round_down_to_power(
        fmax(fmin(fmin(fmax(wanted, 256 * MIB), 2048.0 * MIB), room), LEAST));
}

cl_program lab_build(laboratory *lab, const char *file, size_t group, const char *defines, ...)
{
    char source[64], text[256], *rest = text;
    snprintf(source, sizeof source, "#include \"probe/%s.cl\"\n", file);
    int used = snprintf(text, sizeof text, "GROUP_SIZE=%zu%s", group, defines ? " " : "");
    va_list values;
    va_start(values, defines);
    if (defines)
        vsnprintf(text + used, sizeof text - used, defines, values);
    va_end(values);
    const char *words[16] = {0};
    for (size_t i = 0; rest && i + 1 < COUNT_OF(words); i++)
        words[i] = strsep(&rest, " ");

    // Includes are first sought beside the path. Nothing lies beside this one, so that no file in
    // the working directory can stand in for the library's.
    gpurun_program_args args = {
        .path = "(built in)/probe", .source = source, .defines = words, .options = "-w"};
    cl_program program;
    if (!lab_running(lab) || !lab_try(lab, gpurun_program_build(lab->context, &args, &program)))
        return NULL;
    assert(lab->program_count < MAX_HELD);
    lab->program_groups[lab->program_count] = group;
    return lab->programs[lab->program_count++] = program;
}

cl_kernel lab_kernel(laboratory *lab, cl_program program, const char *name)
{
    cl_kernel kernel;
    if (!lab_running(lab) || !lab_try(lab, gpurun_kernel_create(program, name, &kernel)))
        return NULL;
    assert(lab->kernel_count < MAX_HELD);
    for (int i = 0; i < lab->program_count; i++)
        if (lab->programs[i] == program)
            lab->kernel_groups[lab->kernel_count] = lab->program_groups[i];
    return lab->kernels[lab->kernel_count++] = kernel;
}

size_t lab_group_of(const laboratory *lab, cl_kernel kernel)
{
    for (int i = 0; i < lab->kernel_count; i++)
        if (lab->kernels[i] == kernel)
            return lab->kernel_groups[i];
    return 1;
}

cl_mem lab_hold(laboratory *lab, cl_mem memory)
{
    assert(lab->buffer_count < MAX_HELD);
    return lab->buffers[lab->buffer_count++] = memory;
}

cl_mem lab_buffer(laboratory *lab, size_t size)
{
    cl_mem buffer;
    if (!lab_running(lab) || !lab_try(lab, gpurun_buffer_create(lab->context, size, &buffer)))
        return NULL;
    return lab_hold(lab, buffer);
}

static int position_of(const laboratory *lab, const char *name)
{
    int position = 0;
    while (position < lab->curve_count && strcmp(lab->curves[position].name, name) != 0)
        position++;
    return position;
}

static void plot(laboratory *lab, const char *name, curve_point point)
{
    if (!lab_running(lab))
        return;
    int position = position_of(lab, name);
    assert(position < MAX_CURVES && lab->curves[position].count < MAX_POINTS);
    lab->curve_count += position == lab->curve_count;
    curve *line = &lab->curves[position];
    line->name = name;
    line->points[line->count++] = point;
}

void lab_plot(laboratory *lab, const char *name, double x, double y)
{
    plot(lab, name, (curve_point){.x = x, .y = y});
}

void lab_plot_category(laboratory *lab, const char *name, const char *category, double y)
{
    plot(lab, name, (curve_point){.category = category, .y = y});
}

const curve *lab_curve(const laboratory *lab, const char *name)
{
    static const curve empty;
    int position = position_of(lab, name);
    return position < lab->curve_count ? &lab->curves[position] : &empty;
}

void lab_say(laboratory *lab, const char *format, ...)
{
    size_t used = strlen(lab->finding);
    va_list values;
    va_start(values, format);
    vsnprintf(lab->finding + used, sizeof lab->finding - used, format, values);
    va_end(values);
}

void lab_say_categories(laboratory *lab, const curve *line, double unit)
{
    for (int i = 0; i < line->count; i++)
        lab_say(lab, "%s%s %s", i ? ", " : "", line->points[i].category,
                figure_text(line->points[i].y / unit).text);
}
