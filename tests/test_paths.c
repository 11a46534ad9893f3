// Choosing a path, and the known-answer test that guards it.
#include "cli.h"
#include "shapes.h"

#include "runtime/context.h"

#include <string.h>

static bool passes(const gpurun_context *context, const char *kernel_dir)
{
    bool passed;
    assert_ok(gpurun_target_verify(&context->device, &context->target, kernel_dir, &passed));
    return passed;
}

// Opening a context on a path runs its test, except for the portable path.
TEST(every_path_of_the_device_passes)
{
    for (const char *const *path = default_context()->info.device->paths; *path; path++) {
        gpurun_context *context = open_context(.path = *path, .schedule = GPURUN_SCHEDULE_GPU);
        assert_true(passes(context, NULL));
        gpurun_context_close(context);
    }
}

TEST(a_wrong_primitive_fails)
{
    gpurun_context *context = open_context(.path = "portable", .lanes = 32);
    copy_kernels_and_edit("arch/portable/lanes.cl", "s/ + source]/ + (source ^ 1)]/");
    assert_false(passes(context, "kernels"));
    assert_false(passes(context, "kernels")); // from the cached verdict
    assert_true(passes(context, NULL));
    gpurun_context_close(context);
}

TEST(ordered_atomics_are_dropped_if_their_test_fails)
{
    gpurun_context *sound = open_context(.lanes = 32);
    unsigned all = sound->target.capabilities;
    gpurun_context_close(sound);
    if (!(all & CAN_ORDER_ATOMICS))
        skip();

    // As if each pair of lanes took its turns the other way round.
    copy_kernels_and_edit("arch/verify.cl", "s/atomic_inc(&counters\\[choice])/(& ^ 1)/");
    gpurun_context *context = open_context(.lanes = 32, .kernel_dir = "kernels");
    assert_int_equal(context->target.capabilities, all & ~CAN_ORDER_ATOMICS);
    assert_null(strstr(gpurun_context_about(context)->capabilities, "order_atomics"));
    gpurun_context_close(context);
}

TEST(a_path_that_the_driver_cannot_compile_is_dropped)
{
    device_record device = default_context()->device;
    bool is_amd_gpu = !device.is_cpu && strcmp(device.about.vendor, "amd") == 0;
    const char *foreign = is_amd_gpu ? "sm_60" : "gcn"; // any inline assembly crashes rusticl
    device.about.paths[0] = foreign;
    device.about.paths[1] = "portable";
    device.about.paths[2] = NULL;

    kernel_target target;
    assert_ok(gpurun_target_choose(&device, &(gpurun_context_args){.lanes = 32}, &target));
    assert_string_equal(target.path, "portable");
    assert_int_equal(target.capabilities & ~(CAN_PROGRESS | CAN_ORDER_ATOMICS), 0);
    assert_fails(GPURUN_NO_DEVICE, "known-answer test",
                 gpurun_target_choose(&device, &(gpurun_context_args){.path = foreign}, &target));
}

TEST(the_portable_path_has_no_capabilities)
{
    gpurun_context *context = open_context(.path = "portable", .lanes = 4);
    assert_string_equal(gpurun_context_about(context)->capabilities, "");
    const char *source = "kernel void k(global int *out) {\n"
                         "    *out = GPURUN_CAN_PROGRESS + GPURUN_CAN_SUBGROUPS + GPURUN_CAN_PTX\n"
                         "        + GPURUN_CAN_AMDGCN + GPURUN_CPU_SCHEDULE + 10 * GPURUN_LANES;\n"
                         "}\n";
    assert_int_equal(answer_of(context, build_kernel(context, .source = source)), 40);
    gpurun_context_close(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_of_the_device_passes),
        files_test(a_wrong_primitive_fails),
        files_test(ordered_atomics_are_dropped_if_their_test_fails),
        cmocka_unit_test(a_path_that_the_driver_cannot_compile_is_dropped),
        cmocka_unit_test(the_portable_path_has_no_capabilities),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
