#include "runtime/target.h"

#include "runtime/error.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

// In the order of their bits.
static const char *const capability_names[] = {
    "progress", "subgroups", "ptx", "amdgcn", "large_local", "order_atomics", "convert_fp8"};

typedef struct {
    const char *name;
    unsigned lanes_from; // the capability without which the path is of no use
    unsigned extras;     // each is used if the device has it
} path_info;

static const path_info paths[] = {
    {"portable", 0, 0},
    {"subgroups", CAN_SUBGROUPS, CAN_PROGRESS},
    {"sm_60", CAN_PTX, CAN_PROGRESS},
    {"sm_75", CAN_PTX, CAN_PROGRESS | CAN_LARGE_LOCAL | CAN_ORDER_ATOMICS},
    {"sm_80", CAN_PTX, CAN_PROGRESS | CAN_LARGE_LOCAL | CAN_ORDER_ATOMICS},
    {"sm_89", CAN_PTX, CAN_PROGRESS | CAN_LARGE_LOCAL | CAN_ORDER_ATOMICS | CAN_CONVERT_FP8},
    {"sm_90", CAN_PTX, CAN_PROGRESS | CAN_LARGE_LOCAL | CAN_ORDER_ATOMICS | CAN_CONVERT_FP8},
    {"gcn", CAN_AMDGCN, CAN_PROGRESS},
    {"rdna", CAN_AMDGCN, CAN_PROGRESS},
    {"cdna", CAN_AMDGCN, CAN_PROGRESS},
};

static const path_info *find_path(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (strcmp(paths[i].name, name) == 0)
            return &paths[i];
    return NULL;
}

static gpurun_status check_request(const device_record *device, const gpurun_context_args *args)
{
    if (args->path && !find_path(args->path)) {
        gpurun_set_error("there is no path \"%s\"; the paths are:", args->path);
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            gpurun_set_error("%s %s", gpurun_last_error(), paths[i].name);
        return GPURUN_INVALID;
    }
    if ((unsigned)args->schedule > GPURUN_SCHEDULE_CPU)
        return INVALID("%d is no schedule", args->schedule);
    if (args->lanes && (!is_power_of_two(args->lanes) || args->lanes > 64))
        return INVALID("the lane width must be a power of two up to 64, not %u", args->lanes);
    if (args->lanes > 1 && args->schedule == GPURUN_SCHEDULE_CPU)
        return INVALID("the CPU schedule has one lane, not %u", args->lanes);
    if (args->schedule == GPURUN_SCHEDULE_CPU && device->about.cuts_long_loops)
        return FAIL(GPURUN_NO_DEVICE, "%s cuts long loops short, so it cannot run the CPU schedule",
                    device->about.name);
    if (args->lanes > device->about.max_group_size)
        return FAIL(GPURUN_NO_DEVICE, "%u lanes do not fit the work-groups of %s, of %zu items",
                    args->lanes, device->about.name, device->about.max_group_size);
    return GPURUN_OK;
}

static bool wants_cpu_schedule(const device_record *device, const gpurun_context_args *args)
{
    if (args->schedule != GPURUN_SCHEDULE_AUTO)
        return args->schedule == GPURUN_SCHEDULE_CPU;
    bool asks_for_lanes = args->lanes > 1 || (args->path && find_path(args->path)->lanes_from);
    return device->is_cpu && !device->about.cuts_long_loops && !asks_for_lanes;
}

// Sets the lane widths for hardware that is `width` lanes wide. False if the path cannot do that.
static bool fit_lanes(const device_record *device, unsigned wanted, unsigned width,
                      kernel_target *target)
{
    if (target->capabilities & (CAN_PTX | CAN_AMDGCN)) { // these split a wide warp into narrow ones
        target->hardware_lanes = width;
        target->lanes = wanted ? wanted : width;
        return target->lanes <= width;
    }
    unsigned sizes = target->capabilities & CAN_SUBGROUPS ? device->subgroup_sizes : 127;
    sizes &= 2 * power_of_two_below(device->about.max_group_size) - 1;
    if (!wanted && sizes)
        wanted = sizes & width ? width : power_of_two_below(sizes);
    target->lanes = target->hardware_lanes = wanted;
    return sizes & wanted;
}

static gpurun_status try_lanes(const device_record *device, const gpurun_context_args *args,
                               kernel_target *target, bool *works)
{
    unsigned wanted = target->cpu_schedule ? 1 : args->lanes;
    // A CPU that runs the GPU schedule stands in for the commonest GPU.
    unsigned widths[] = {device->is_cpu ? 32 : device->about.lanes, device->other_lanes};
    *works = false;
    for (size_t i = 0; i < COUNT_OF(widths) && widths[i] && !*works; i++) {
        *works = fit_lanes(device, wanted, widths[i], target);
        if (*works && target->capabilities)
            TRY(gpurun_target_verify(device, target, args->kernel_dir, works));
    }
    return GPURUN_OK;
}

static gpurun_status adopt_if_verified(const device_record *device, const gpurun_context_args *args,
                                       capability extra, kernel_target *target)
{
    kernel_target richer = *target;
    richer.capabilities |= extra;
    if (extra == CAN_LARGE_LOCAL)
        richer.local_bytes = device->large_local_bytes;
    bool passed = false;
    TRY(gpurun_target_verify(device, &richer, args->kernel_dir, &passed));
    *target = passed ? richer : *target;
    return GPURUN_OK;
}

static gpurun_status add_extras(const device_record *device, const gpurun_context_args *args,
                                kernel_target *target)
{
    // Unless a path is forced, even portable kernels use all that the device has.
    unsigned extras = find_path(target->path)->extras;
    if (!args->path)
        extras |=
            CAN_PROGRESS | (device->is_cpu && device->groups_progress ? CAN_ORDER_ATOMICS : 0);
    if (extras & CAN_LARGE_LOCAL && device->large_local_bytes > target->local_bytes)
        TRY(adopt_if_verified(device, args, CAN_LARGE_LOCAL, target));
    if (extras & CAN_ORDER_ATOMICS && !target->cpu_schedule)
        TRY(adopt_if_verified(device, args, CAN_ORDER_ATOMICS, target));
    if (extras & CAN_CONVERT_FP8)
        TRY(adopt_if_verified(device, args, CAN_CONVERT_FP8, target));
    // On a GPU, reading another group's results takes the vendor's own fences.
    bool has_fences = device->is_cpu || target->capabilities & (CAN_PTX | CAN_AMDGCN);
    if (extras & CAN_PROGRESS && device->groups_progress && has_fences)
        target->capabilities |= CAN_PROGRESS;
    return GPURUN_OK;
}

static gpurun_status refuse_path(const gpurun_device *device, const gpurun_context_args *args)
{
    for (const char *const *path = device->paths; *path; path++)
        if (args->path && strcmp(*path, args->path) == 0)
            return FAIL(GPURUN_NO_DEVICE,
                        "on %s, path %s lacks this lane width or fails its known-answer test",
                        device->name, args->path);
    gpurun_set_error("%s lacks path %s; it has:", device->name, args->path);
    for (const char *const *path = device->paths; *path; path++)
        gpurun_set_error("%s %s", gpurun_last_error(), *path);
    return GPURUN_NO_DEVICE;
}

gpurun_status gpurun_target_choose(const device_record *device, const gpurun_context_args *args,
                                   kernel_target *target)
{
    TRY(check_request(device, args));
    for (const char *const *path = device->about.paths; *path; path++) {
        if (args->path && strcmp(*path, args->path) != 0)
            continue;
        *target = (kernel_target){
            .path = *path,
            .capabilities = find_path(*path)->lanes_from,
            .local_bytes = device->about.local_bytes,
            .is_cpu = device->is_cpu,
            .cpu_schedule = wants_cpu_schedule(device, args),
        };
        bool works = false;
        TRY(try_lanes(device, args, target, &works));
        if (works)
            return add_extras(device, args, target);
    }
    return refuse_path(&device->about, args);
}

void gpurun_target_write_defines(const kernel_target *target, FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(capability_names); i++) {
        fputs("#define GPURUN_CAN_", out);
        for (const char *letter = capability_names[i]; *letter; letter++)
            fputc(*letter >= 'a' ? *letter - 'a' + 'A' : *letter,
                  out); // toupper follows the locale
        fprintf(out, " %u\n", target->capabilities >> i & 1);
    }
    fprintf(out, "#define GPURUN_LANES %u\n", target->lanes);
    fprintf(out, "#define GPURUN_HARDWARE_LANES %u\n", target->hardware_lanes);
    fprintf(out, "#define GPURUN_LOCAL_BYTES %" PRIu64 "\n", target->local_bytes);
    fprintf(out, "#define GPURUN_IS_CPU %d\n", target->is_cpu);
    fprintf(out, "#define GPURUN_CPU_SCHEDULE %d\n", target->cpu_schedule);
}

void gpurun_target_name_capabilities(const kernel_target *target, char *names, size_t size)
{
    size_t used = 0;
    names[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(capability_names) && used < size; i++)
        if (target->capabilities >> i & 1)
            used +=
                snprintf(names + used, size - used, "%s%s", used ? " " : "", capability_names[i]);
}
