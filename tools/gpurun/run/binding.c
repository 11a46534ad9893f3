// Gives each of a kernel's parameters its argument, by name, and refuses what does not fit.
#include "formats/array_format.h"
#include "run/expression.h"
#include "run/sampler.h"
#include "run/trial.h"
#include "workloads/input.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    trial *owner;
    launch *step;
    const gpurun_parameter *parameter;
    const char *text;
    gpurun_arg *arg;
} binding;

static const char *declared_type(const gpurun_parameter *parameter)
{
    const char *qualifier = parameter->read_only ? "const " : "", *type = parameter->type_name;
    switch (parameter->kind) {
    case GPURUN_PARAMETER_GLOBAL:
        return keep_text("global %s%s *", qualifier, type);
    case GPURUN_PARAMETER_CONSTANT:
        return keep_text("constant %s *", type);
    case GPURUN_PARAMETER_LOCAL:
        return keep_text("local %s *", type);
    case GPURUN_PARAMETER_IMAGE:
        return keep_text("%s%s ",
                         parameter->write_only  ? "write_only "
                         : parameter->read_only ? "read_only "
                                                : "read_write ",
                         type);
    default:
        return keep_text("%s ", type);
    }
}

// Adds the signature to a message about the arguments.
static bool fail_with_signature(const gpurun_signature *signature)
{
    const char *list = "", *cause = keep_text("%s", failure_message());
    for (unsigned i = 0; i < signature->count; i++)
        list = keep_text("%s%s%s%s", list, i ? ", " : "", declared_type(&signature->parameters[i]),
                         signature->parameters[i].name);
    exit_status status = failure_status();
    failure_clear();
    return fail(status, "%s\n  kernel void %s(%s)", cause, signature->name, list);
}

// A struct's elements are its bytes.
static gpurun_type element_type(const gpurun_parameter *parameter)
{
    return parameter->type ? parameter->type : GPURUN_U8;
}

static bool evaluate(const binding *at, const char *text, void *value)
{
    gpurun_status status =
        gpurun_program_evaluate(at->owner->context, &at->step->program, at->parameter->type_name,
                                text, value, at->parameter->size);
    return status == GPURUN_BUILD_FAILED ? fail_input("%s", gpurun_last_error())
                                         : succeeded(status);
}

static bool check_elements(const gpurun_parameter *parameter, const host_array *array)
{
    gpurun_type type = array->type, wanted = parameter->type;
    // OpenCL C has neither, so kernels keep them in integers.
    bool stands_for = (type == GPURUN_BOOL && gpurun_type_size(wanted) == 1) ||
                      (type == GPURUN_BF16 && wanted == GPURUN_U16);
    if (wanted && type != wanted && !stands_for)
        return fail_input("it holds %s, and %s needs %s", gpurun_type_name(type),
                          parameter->type_name, gpurun_type_name(wanted));
    const array_shape *shape = &array->shape;
    bool in_threes = shape->rank > 1 && shape->extent[shape->rank - 1] == 3;
    if (in_threes && (parameter->width == 3 || parameter->width == 4))
        return fail_input("its last dimension is 3, and one %s takes the room of 4; pad it",
                          parameter->type_name);
    if (parameter->size && array_bytes(array) % parameter->size != 0)
        return fail_input("its %zu bytes are no multiple of the %zu that one %s takes",
                          array_bytes(array), parameter->size, parameter->type_name);
    return true;
}

static bool read_struct(const binding *at, void *value)
{
    const gpurun_parameter *parameter = at->parameter;
    if (value_count_numbers(at->text))
        return fail_input("%s is a struct; give its fields in braces, as in {.size = 4}",
                          parameter->type_name);
    value_scope scope = trial_scope(at->owner, at->step, parameter->name);
    host_array array = {0};
    bool blank, done = value_array(&scope, at->text, 0, &array, &blank);
    if (done && (blank || array_bytes(&array) != parameter->size))
        done = fail_input("it gives %zu bytes, and %s has %zu", blank ? 0 : array_bytes(&array),
                          parameter->type_name, parameter->size);
    if (done)
        memcpy(value, array.data, parameter->size);
    array_free(&array);
    return done;
}

static bool bind_value(const binding *at)
{
    const gpurun_parameter *parameter = at->parameter;
    void *value = keep(parameter->size);
    *at->arg = (gpurun_arg){parameter->size, value};
    if (at->text[0] == '{')
        return evaluate(at, at->text, value);
    if (!parameter->type)
        return read_struct(at, value);
    return value_numbers(at->text, at->step->defines, parameter->type, parameter->width, value) ||
           failure_prefix("%s takes %s: ", parameter->type_name,
                          parameter->width > 1 ? "numbers" : "a number");
}

static bool bind_local(const binding *at)
{
    declaration parts = value_declaration(at->text);
    host_array room = {.type = parts.type};
    if (!parts.type || parts.fill)
        return fail_input("local memory takes a size and no contents, as in %s[256]",
                          gpurun_type_name(element_type(at->parameter)));
    if (!expression_shape(parts.shape, at->step->defines, &room.shape))
        return false;
    const gpurun_device *device = gpurun_context_about(at->owner->context)->device;
    if (!array_shape_count(&room.shape, room.type, &room.count) ||
        array_bytes(&room) > device->local_bytes)
        return fail_input("that is past the limit of %s for local memory, %" PRIu64 " bytes",
                          device->name, device->local_bytes);
    *at->arg = (gpurun_arg){array_bytes(&room), NULL};
    return (room.count > 0 || fail_input("local memory cannot be empty")) &&
           check_elements(at->parameter, &room);
}

// One element of the parameter's type.
static bool fill_from_braces(const binding *at, const char *text, host_array *array)
{
    gpurun_type type = element_type(at->parameter);
    array_shape shape = {1, {at->parameter->size / gpurun_type_size(type)}};
    return array_allocate(type, &shape, array) && evaluate(at, text, array->mapping);
}

static bool fill_buffer(const binding *at, const char *text, buffer *made)
{
    const gpurun_parameter *parameter = at->parameter;
    made->is_image = parameter->kind == GPURUN_PARAMETER_IMAGE;
    bool mixed = false;
    if (made->is_image &&
        !pixels_choose(at->step->plan->files, &text, &made->integer_pixels, &mixed))
        return false;
    if (text[0] == '{' && parameter->size)
        return fill_from_braces(at, text, &made->initial);
    const char *type = gpurun_type_name(element_type(parameter));
    if (value_is_number(text))
        return fail_input("it takes an array: a file, %s[COUNT] for the kernel to fill, or "
                          "%s[1]=%s for one element",
                          type, type, text);
    value_scope scope = trial_scope(at->owner, at->step, made->name);
    gpurun_type usual = made->is_image ? GPURUN_F32 : parameter->type;
    if (!value_array(&scope, text, usual, &made->initial, &made->poisoned))
        return false;
    gpurun_type held = made->initial.type;
    if (mixed && !gpurun_type_is_float(held) && gpurun_type_size(held) < 4)
        return fail_input("the source takes pixels both as floats and as integers; write "
                          "normalized:%s or integer:%s",
                          text, text);
    if (made->poisoned && parameter->read_only)
        return fail_input("the kernel only reads it, so it needs contents: a file, %s=random or "
                          "%s=0",
                          text, text);
    return true;
}

// An argument names one of the test's buffers, or describes one that goes by the parameter's name.
static bool find_buffer(const binding *at, buffer **found)
{
    trial *owner = at->owner;
    const char *name = at->text, *text = setting_value(owner->test->buffers, name);
    if ((*found = buffer_find(owner->buffers, name)))
        return true;
    if (!text) {
        name = at->parameter->name, text = at->text;
        if ((*found = buffer_find(owner->buffers, name)) && strcmp((*found)->text, text) == 0)
            return true;
        if (*found || setting_value(owner->test->buffers, name))
            return fail_input("the test has another buffer called %s; declare this one under "
                              "\"buffers\", with a name of its own",
                              name);
    }
    buffer **end = &owner->buffers;
    while (*end)
        end = &(*end)->next;
    *found = *end = keep(sizeof **end);
    (*found)->name = name;
    (*found)->text = text;
    return fill_buffer(at, text, *found);
}

static bool bind_buffer(const binding *at)
{
    const gpurun_parameter *parameter = at->parameter;
    const gpurun_device *device = gpurun_context_about(at->owner->context)->device;
    buffer *bound;
    if (!find_buffer(at, &bound))
        return false;
    if (bound->is_image != (parameter->kind == GPURUN_PARAMETER_IMAGE))
        return fail_input("%s cannot be both an image and a buffer", bound->name);
    if (parameter->kind == GPURUN_PARAMETER_CONSTANT &&
        array_bytes(&bound->initial) > device->constant_bytes)
        return fail_input("its %zu bytes are past the limit of %s for constant memory, %" PRIu64,
                          array_bytes(&bound->initial), device->name, device->constant_bytes);
    bound->writable = bound->writable || !parameter->read_only;
    *at->arg = (gpurun_arg)GPURUN_ARG(bound->memory);
    return check_elements(parameter, &bound->initial);
}

static bool bind_parameter(const binding *at, cl_sampler *sampler)
{
    switch (at->parameter->kind) {
    case GPURUN_PARAMETER_VALUE:
        return bind_value(at);
    case GPURUN_PARAMETER_LOCAL:
        return bind_local(at);
    case GPURUN_PARAMETER_SAMPLER:
        *at->arg = (gpurun_arg)GPURUN_ARG(*sampler);
        return sampler_create(at->owner->context, at->text, sampler);
    case GPURUN_PARAMETER_OTHER:
        return fail_input("run cannot give a kernel %s", at->parameter->type_name);
    default:
        if (at->parameter->kind == GPURUN_PARAMETER_IMAGE || strcmp(at->text, "null") != 0)
            return bind_buffer(at);
        *at->arg = (gpurun_arg){sizeof(cl_mem), keep(sizeof(cl_mem))};
        return true;
    }
}

// A parameter with no argument takes the test's buffer of the same name. Empty if there is none.
static const char *argument_for(const trial *owner, const launch *step, const char *name)
{
    const char *text = setting_value(step->plan->args, name);
    text = text ? text : setting_value(step->plan->shared_args, name);
    bool shared = setting_value(owner->test->buffers, name) || buffer_find(owner->buffers, name);
    return text ? text : shared ? name : "";
}

static bool has_parameter(const gpurun_signature *signature, const char *name)
{
    for (unsigned i = 0; i < signature->count; i++)
        if (strcmp(signature->parameters[i].name, name) == 0)
            return true;
    return false;
}

bool trial_check_shared_names(const trial *self)
{
    for (const setting *arg = self->test->args; arg; arg = arg->next) {
        const launch *step = self->launches;
        while (step && !has_parameter(&step->signature, arg->name))
            step = step->next;
        if (step)
            continue;
        failure_record(EXIT_BAD_INPUT, "none of the kernels has a parameter %s", arg->name);
        for (step = self->launches; step; step = step->next)
            fail_with_signature(&step->signature);
        return false;
    }
    return true;
}

static bool check_names(const trial *owner, const launch *step)
{
    const gpurun_signature *signature = &step->signature;
    for (const setting *arg = step->plan->args; arg; arg = arg->next)
        if (!has_parameter(signature, arg->name))
            return fail_input("the kernel has no parameter %s", arg->name);
    const char *missing = NULL;
    for (unsigned i = 0; i < signature->count; i++) {
        const char *name = signature->parameters[i].name;
        if (!argument_for(owner, step, name)[0])
            missing = keep_joined(missing, ", ", name);
    }
    return !missing || fail_input("an argument is missing for %s", missing);
}

bool launch_bind(trial *self, launch *step)
{
    const gpurun_signature *signature = &step->signature;
    gpurun_arg *args = keep(signature->count * sizeof *args);
    step->samplers = keep(signature->count * sizeof(cl_sampler));
    step->args.args = args;
    step->args.arg_count = signature->count;
    bool done = check_names(self, step);
    for (unsigned i = 0; done && i < signature->count; i++) {
        const gpurun_parameter *parameter = &signature->parameters[i];
        binding at = {self, step, parameter, argument_for(self, step, parameter->name), &args[i]};
        const char *declared = setting_value(self->test->buffers, at.text);
        done =
            bind_parameter(&at, &step->samplers[i]) ||
            failure_prefix("argument %s=%.80s: ", parameter->name, declared ? declared : at.text);
    }
    return done || fail_with_signature(signature);
}
