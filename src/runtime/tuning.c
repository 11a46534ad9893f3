#include "runtime/tuning.h"

#include "runtime/context.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>

gpurun_status gpurun_tuning_parse(const char *text, tuning_overrides *overrides)
{
    *overrides = (tuning_overrides){0};
    while (text && *text && strcmp(text, "defaults") != 0) {
        if (overrides->count == COUNT_OF(overrides->entries))
            return INVALID("at most %u tuning parameters can be set", overrides->count);
        size_t length = strcspn(text, "=,");
        char *end = NULL;
        unsigned long value = text[length] == '=' ? strtoul(text + length + 1, &end, 10) : 0;
        if (value == 0 || value > UINT32_MAX || (*end && *end != ',') ||
            length >= sizeof overrides->entries->name)
            return INVALID("tuning takes NAME=VALUE with a positive number, not \"%s\"", text);
        memcpy(overrides->entries[overrides->count].name, text, length);
        overrides->entries[overrides->count++].value = value;
        text = *end ? end + 1 : end;
    }
    return GPURUN_OK;
}

gpurun_status gpurun_tuning_choose(gpurun_context *context, const char *given)
{
    gpurun_tuning_load(context);
    context->info.tuning = "";
    if (given && *given) {
        context->info.tuning = context->given_tuning = strdup(given);
        return context->given_tuning ? gpurun_tuning_parse(given, &context->tuning)
                                     : NO_HOST_MEMORY();
    }
    // Stored values were checked with the library's own kernels, and not with edited ones.
    if (!context->kernel_dir &&
        gpurun_tuning_parse(context->stored_tuning, &context->tuning) == GPURUN_OK)
        context->info.tuning = context->stored_tuning;
    else
        context->tuning.count = 0;
    context->tuning.stored = true;
    return GPURUN_OK;
}

static gpurun_status check_name(const char *name)
{
    char family[512] = "";
    size_t prefix = strcspn(name, ".") + 1;
    for (const char *const *known = gpurun_tunable_names; *known; known++) {
        if (strcmp(*known, name) == 0)
            return GPURUN_OK;
        if (strncmp(*known, name, prefix) == 0)
            snprintf(family + strlen(family), sizeof family - strlen(family), "%s%s",
                     family[0] ? ", " : "; there are ", *known);
    }
    return INVALID("there is no tuning parameter \"%s\"%s", name, family);
}

gpurun_status gpurun_tuning_check(const char *tuning)
{
    tuning_overrides overrides;
    TRY(gpurun_tuning_parse(tuning, &overrides));
    for (unsigned i = 0; i < overrides.count; i++)
        TRY(check_name(overrides.entries[i].name));
    return GPURUN_OK;
}

gpurun_status gpurun_tuned(gpurun_context *context, const tunable *parameter, unsigned *value)
{
    *value = context->target.cpu_schedule ? parameter->cpu : parameter->gpu;
    tuning_overrides *overrides = &context->tuning;
    for (unsigned i = 0; i < overrides->count; i++) {
        if (strcmp(overrides->entries[i].name, parameter->name) != 0 ||
            (overrides->stored && overrides->entries[i].value > parameter->most))
            continue;
        overrides->entries[i].used = true;
        *value = overrides->entries[i].value;
        if (*value > parameter->most)
            return INVALID("%s is at most %u, not %u", parameter->name, parameter->most, *value);
    }
    return GPURUN_OK;
}

gpurun_status gpurun_tuned_group(gpurun_context *context, const tunable *parameter, unsigned *size)
{
    *size = 1;
    if (context->target.cpu_schedule)
        return GPURUN_OK;
    TRY(gpurun_tuned(context, parameter, size));
    const gpurun_device *device = context->info.device;
    size_t most = smaller(device->max_group_size, device->max_group_extent[0]);
    *size = larger(power_of_two_below(smaller(*size, most)), context->target.lanes);
    return GPURUN_OK;
}

gpurun_status gpurun_context_check_tuning(const gpurun_context *context)
{
    for (unsigned i = 0; context && i < context->tuning.count; i++)
        if (!context->tuning.entries[i].used && !context->tuning.stored)
            return INVALID("this work has no tuning parameter \"%s\"",
                           context->tuning.entries[i].name);
    return GPURUN_OK;
}
