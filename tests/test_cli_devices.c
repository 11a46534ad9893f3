// Finding devices from the command line: `devices`, the selectors, and `doctor`.
#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define POCL_ICD "/etc/OpenCL/vendors/pocl.icd"

// The commands see only the drivers in ./vendors. PoCL, once there, lists two devices. Some loaders
// need the slash at the end.
static int enter_without_drivers(void **state)
{
    return files_enter(state) || setenv("OCL_ICD_VENDORS", "./vendors/", 1) ||
           setenv("POCL_DEVICES", "pthread basic", 1) || unsetenv("OCL_ICD_FILENAMES") ||
           unsetenv("GPURUN_DEVICE") || mkdir("vendors", 0700);
}

#define drivers_test(test) cmocka_unit_test_setup_teardown(test, enter_without_drivers, files_leave)

static void register_pocl(void)
{
    if (access(POCL_ICD, R_OK) != 0)
        skip();
    cli(0, "cp " POCL_ICD " vendors");
}

TEST(describes_each_device)
{
    register_pocl();
    cli(0, "gpurun devices");
    assert_field("schema", "1");
    assert_field("devices.0.index", "0");
    assert_field("devices.1.index", "1");
    assert_null(cli_field("devices.2"));
    assert_field("devices.1.type", "cpu");
    assert_field("devices.1.platform", "Portable Computing Language");
    assert_field("devices.1.matrix_cores", "false");
    assert_field("devices.1.memory.shared_with_host", "true");
    assert_contains(cli_field("devices.1.paths"), "\"portable\"]");
    static const char *const figures[] = {
        "devices.0.compute_units",       "devices.0.lanes",
        "devices.0.memory.global_bytes", "devices.0.memory.local_bytes",
        "devices.0.limits.group_size",   "devices.0.limits.allocation_bytes"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_true(strtod(cli_field(figures[i]), NULL) > 0);
}

TEST(answers_from_the_second_device)
{
    register_pocl();
    sample data = sample_zeros(GPURUN_I64, 1000);
    for (size_t i = 0; i < data.count; i++)
        sample_set(data, i, i);
    save_sample("data.npy", data);
    sample_free(&data);

    cli(0, "gpurun devices --device=1");
    char *name = strdup(cli_field("devices.0.name"));
    cli(0, "gpurun reduce data.npy --device=1");
    assert_result("value", "499500");
    assert_result("check.status", "passed");
    assert_result("device.index", "1");
    assert_result("device.name", name);

    cli(0, "GPURUN_DEVICE=1 gpurun reduce data.npy");
    assert_result("device.index", "1");
    cli(0, "GPURUN_DEVICE=1 gpurun reduce data.npy --device all");
    assert_string_not_equal(cli_field("results.0.device.name"), name);
    assert_field("results.1.device.name", name);
    assert_result("value", "499500");
    assert_cli_refuses(2, "one device", "gpurun reduce data.npy --device=all --output=sum.npy");
    free(name);
}

TEST(selects_by_kind_or_name)
{
    register_pocl();
    static const char *const firsts[] = {"--device=cpu", "--device=PoCL", "--platform=portable",
                                         "--platform=pocl --device=0"};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        cli(0, "gpurun devices %s", firsts[i]);
        assert_field("devices.0.index", "0");
    }
    cli(0, "gpurun devices --device=1");
    cli(0, "gpurun devices --device='%.9s'", cli_field("devices.0.name"));
    assert_field("devices.0.index", "1");
    assert_null(cli_field("devices.1"));
}

TEST(never_changes_the_device_silently)
{
    register_pocl();
    // A vendor's name stands for its GPUs, even on a processor of that make.
    static const char *const misses[] = {"--device=2",     "--device=gpu",    "--device=amd",
                                         "--device=intel", "--device=abacus", "--platform=abacus"};
    for (size_t i = 0; i < COUNT_OF(misses); i++) {
        assert_cli_refuses(3, "no device matches", "gpurun reduce --size=1 %s", misses[i]);
        assert_contains(cli_stderr(), "\n  1: ");
    }
    assert_cli_refuses(3, "no device matches", "GPURUN_DEVICE=7 gpurun reduce --size=1");
    assert_cli_refuses(3, "different devices match", "gpurun reduce --size=1 --device=-");
    assert_contains(cli_stderr(), "\n  0: ");
    assert_cli_refuses(3, "lacks path sm_90", "gpurun reduce --size=1 --path=sm_90");
    assert_contains(cli_stderr(), "portable");
}

TEST(says_what_is_missing_without_a_driver)
{
    assert_cli_refuses(3, "gpurun doctor", "gpurun devices");
    assert_cli_refuses(3, "no OpenCL driver", "gpurun reduce --size=1");
    assert_cli_refuses(3, "no OpenCL driver (ICD) is registered in ./vendors", "gpurun doctor");
    assert_contains(cli_stderr(), "unset OCL_ICD_VENDORS");
}

TEST(doctor_finds_an_unregistered_driver)
{
    register_pocl();
    assert_cli_refuses(3, "libpocl.so.2 is installed, but not registered",
                       "rm vendors/pocl.icd && gpurun doctor");
    assert_contains(cli_stderr(), "echo libpocl.so.2 > " POCL_ICD);
}

TEST(doctor_names_a_broken_driver_and_tries_each_device)
{
    register_pocl();
    files_write_text("vendors/broken.icd", "libgpurun-test-absent.so\n");
    cli(0, "gpurun doctor");
    assert_contains(cli_field("findings.0.problem"), "broken.icd");
    assert_contains(cli_field("findings.0.fix"), "reinstall");
    assert_result("check.status", "passed");
    assert_field("results.1.check.status", "passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        drivers_test(describes_each_device),
        drivers_test(answers_from_the_second_device),
        drivers_test(selects_by_kind_or_name),
        drivers_test(never_changes_the_device_silently),
        drivers_test(says_what_is_missing_without_a_driver),
        drivers_test(doctor_finds_an_unregistered_driver),
        drivers_test(doctor_names_a_broken_driver_and_tries_each_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
