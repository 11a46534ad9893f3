// Everything before a trial's first launch: kernels, ranges, buffers and expectations.
#include "run/comparison.h"
#include "run/expression.h"
#include "run/supervisor.h"
#include "run/sweep.h"
#include "run/trial.h"
#include "workloads/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Random contents depend on the buffer's name, and not on its place among the others.
value_scope trial_scope(const trial *self, const launch *step, const char *name)
{
    uint64_t seed = self->settings->seed;
    for (; *name; name++)
        seed = input_seed(seed, (unsigned char)*name);
    return (value_scope){self->test, step->defines, self->files, seed};
}

// As the library takes them: ending with NULL.
static const char *const *text_list(const setting *list, bool with_values)
{
    size_t count = 0;
    for (const setting *each = list; each; each = each->next)
        count++;
    const char **texts = keep((count + 1) * sizeof *texts);
    for (size_t i = 0; list; list = list->next, i++)
        texts[i] = with_values ? keep_text("%s=%s", list->name, list->value) : list->name;
    return texts;
}

// Many programs are put together from several files by their host code.
static bool join_sources(const setting *files, gpurun_program_args *program)
{
    program->path = files->next ? NULL : files->name;
    for (const setting *each = files->next ? files : NULL; each; each = each->next) {
        if (access(each->name, R_OK) != 0)
            return fail_input("cannot read %s: %s", each->name, strerror(errno));
        program->source =
            keep_text("%s#include \"%s\"\n", program->source ? program->source : "", each->name);
    }
    return true;
}

static bool build(const trial *self, launch *step)
{
    const step_plan *plan = step->plan;
    for (const setting *each = plan->defines; each; each = each->next)
        setting_put(&step->defines, each->name, each->value);
    for (const setting *each = self->point; each; each = each->next)
        if (strcmp(each->name, SWEEP_LOCAL) != 0)
            setting_put(&step->defines, each->name, each->value);
    for (const setting *arg = plan->args; arg; arg = arg->next)
        if (setting_value(step->defines, arg->name))
            return fail_input("%s is a parameter, so it cannot be a define too; define or sweep "
                              "another name, and pass that, as in --arg=%s=OTHER",
                              arg->name, arg->name);
    step->program = (gpurun_program_args){
        .defines = text_list(step->defines, true),
        .include_dirs = text_list(plan->includes, false),
        // An optimiser may remove a race, or the read of a variable that was never set.
        .options = keep_text("%s%s", self->settings->sanitize ? "-cl-opt-disable " : "",
                             plan->options ? plan->options : ""),
        .no_cache = self->settings->sanitize,
    };
    supervisor_note("%s was being compiled", plan->files->name);
    return join_sources(plan->files, &step->program) &&
           succeeded(gpurun_kernel_build(self->context, &step->program, plan->kernel,
                                         &step->args.kernel, &step->signature));
}

static bool read_range(const char *what, const char *text, const setting *defines, size_t range[3])
{
    array_shape shape;
    size_t items = 1;
    if (!expression_shape(text, defines, &shape))
        return failure_prefix("the %s size: ", what);
    for (int d = 0; d < shape.rank; d++) {
        if (d == 3 || shape.extent[d] == 0 ||
            __builtin_mul_overflow(items, shape.extent[d], &items))
            return fail_input("the %s size takes one to three numbers above zero, whose product "
                              "fits 64 bits, not \"%s\"",
                              what, text);
        range[d] = shape.extent[d];
    }
    return true;
}

static const char *local_text(const trial *self, const launch *step)
{
    const char *swept = setting_value(self->point, SWEEP_LOCAL);
    return swept ? swept : step->plan->local;
}

static bool read_ranges(const trial *self, launch *step)
{
    const char *global = step->plan->global, *local = local_text(self, step);
    if (!global)
        return fail_input("%s needs a global size: the number of work-items, as in --global=1024",
                          step->signature.name);
    return read_range("global", global, step->defines, step->args.global) &&
           (!local || read_range("local", local, step->defines, step->args.local));
}

static bool find_named(const trial *self, const char *purpose, const char *name, buffer **found)
{
    const char *names = NULL;
    for (const buffer *each = self->buffers; each; each = each->next)
        names = keep_joined(names, ", ", each->name);
    *found = buffer_find(self->buffers, name);
    return *found || fail_input("there is no buffer %s to %s; the kernels use: %s", name, purpose,
                                names ? names : "none");
}

static bool read_expectation(const trial *self, const char *text, buffer *output)
{
    value_scope scope = trial_scope(self, self->launches, output->name);
    const host_array *own = &output->initial, *expected = &output->expected;
    bool blank = false;
    output->model = buffer_find(self->buffers, text);
    if (output->model == output)
        return fail_input("a buffer always equals itself");
    if (output->model)
        output->expected = array_borrowed(&output->model->initial);
    else if (!value_array(&scope, text, own->type, &output->expected, &blank))
        return false;
    if (blank)
        return fail_input("%s has no contents", text);
    if (expected->count != own->count && !value_is_number(text))
        return fail_input("%.80s has %zu elements, and the buffer has %zu", text, expected->count,
                          own->count);
    if (expected->shape.rank == own->shape.rank && own->shape.rank > 1 &&
        memcmp(expected->shape.extent, own->shape.extent, own->shape.rank * sizeof(size_t)) != 0)
        return fail_input("%.80s has as many elements as the buffer, but another shape", text);
    return true;
}

static bool read_expectations(const trial *self)
{
    buffer *output;
    for (const setting *each = self->test->saves; each; each = each->next)
        if (!find_named(self, "save", each->name, &output))
            return false;
    for (const setting *each = self->test->expectations; each; each = each->next) {
        if (!find_named(self, "check", each->name, &output))
            return false;
        output->unchecked = strcmp(each->value, "any") == 0;
        if (!output->unchecked && !read_expectation(self, each->value, output))
            return failure_prefix("the expectation for %s: ", each->name);
    }
    return true;
}

// PoCL aborts on a launch with too much. NVIDIA's driver allows more than it reports, and refuses
// the rest itself.
static bool check_local_memory(const trial *self, const launch *step)
{
    const gpurun_device *device = gpurun_context_about(self->context)->device;
    cl_ulong bytes = 0;
    if (device_is_cpu(self->context))
        clGetKernelWorkGroupInfo(step->args.kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                 sizeof bytes, &bytes, NULL);
    for (unsigned i = 0; i < step->args.arg_count; i++)
        bytes += step->args.args[i].value ? 0 : step->args.args[i].size;
    return bytes <= device->local_bytes ||
           fail_input("%s needs %" PRIu64 " bytes of local memory, past the limit of %s, %" PRIu64,
                      step->signature.name, (uint64_t)bytes, device->name, device->local_bytes);
}

static bool read_amount(const trial *self, const char *name, const char *text, uint64_t *amount)
{
    return !text || expression_value(text, self->launches->defines, amount) ||
           failure_prefix("the count of %s: ", name);
}

// As it was given, if it could not be worked out.
static const char *range_name(const size_t range[3], const char *text)
{
    for (int d = 0; d < 3 && range[d]; d++)
        text = keep_text("%s%s%zu", d ? text : "", d ? "x" : "", range[d]);
    return text;
}

static const char *trial_name(const trial *self)
{
    if (self->test->name)
        return keep_text("run/%s%s", self->test->name, sweep_point_name(self->point, "/"));
    const launch *step = self->launches;
    const char *kernel = step->args.kernel ? step->signature.name : step->plan->kernel;
    const char *global = range_name(step->args.global, step->plan->global);
    const char *local = range_name(step->args.local, local_text(self, step));
    return keep_text("run/%s/%s%s%s%s", kernel ? kernel : step->plan->files->name,
                     global ? global : "", local ? "/local=" : "", local ? local : "",
                     sweep_point_name(step->defines, "/"));
}

// Those with a model come last, so that their poison differs from the model's.
static void poison_outputs(const trial *self)
{
    for (int with_model = 0; with_model < 2; with_model++)
        for (const buffer *each = self->buffers; each; each = each->next)
            if (each->poisoned && (each->model != NULL) == with_model)
                poison_array(&each->initial, each->expected.type ? &each->expected : NULL,
                             (tolerance){self->test->rtol, self->test->atol});
}

// A step that fails stays on the list, for the trial's name and its release.
static bool prepare_launches(trial *self)
{
    launch **end = &self->launches;
    for (const step_plan *plan = self->test->steps; plan; plan = plan->next) {
        launch *step = *end = calloc(1, sizeof *step); // too large to keep for a whole sweep
        if (!step)
            return fail_no_memory();
        step->plan = plan;
        if (!build(self, step) || !launch_bind(self, step) || !read_ranges(self, step) ||
            !check_local_memory(self, step))
            return false;
        end = &step->next;
    }
    return true;
}

bool trial_prepare(trial *self)
{
    const gpurun_context_info *info = gpurun_context_about(self->context);
    double built_before = info->build_ms;
    bool done = prepare_launches(self);
    if (!self->launches)
        return false;
    self->name = trial_name(self);
    self->build_ms = info->build_ms - built_before;
    supervisor_note("the buffers of %s were being made", self->name);
    done = done && trial_check_shared_names(self) && read_expectations(self) &&
           read_amount(self, "bytes", self->test->bytes, &self->bytes) &&
           read_amount(self, "flops", self->test->flops, &self->flops);
    for (buffer *each = self->buffers; done && each; each = each->next)
        done = buffer_create(self->context, each, !self->settings->sanitize);
    if (done)
        poison_outputs(self);
    return done;
}

void trial_release(trial *self)
{
    for (launch *step; (step = self->launches);) {
        self->launches = step->next;
        for (unsigned i = 0; i < step->args.arg_count; i++)
            if (step->samplers[i])
                clReleaseSampler(step->samplers[i]);
        if (step->args.kernel)
            clReleaseKernel(step->args.kernel);
        free(step);
    }
    for (buffer *each = self->buffers; each; each = each->next)
        buffer_release(each);
    cJSON_Delete(self->findings);
}
