// `gpurun run` catches wrong kernels: poison, guard zones, expectations, time limits, the
// sanitizer.
#include "cli.h"
#include "shapes.h"

#include "run/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POCL_ICD "/etc/OpenCL/vendors/pocl.icd"
#define ON_POCL "env -u OCL_ICD_FILENAMES -u GPURUN_DEVICE OCL_ICD_VENDORS=./vendors/ "
#define TWO_DEVICES ON_POCL "POCL_DEVICES='pthread basic' "

// One kernel that goes wrong in the way that its arguments ask for.
#define SCALE "gpurun run scale.cl --global=1 --arg=x=1,2,3,4 "

static void write_scale(void)
{
    files_write_text("scale.cl",
                     "kernel void scale(global float *x, global float *y, long from, long to)\n"
                     "{ for (long i = from; i < to; i++) y[i] = x[i] *= 2; }\n");
}

static void require_pocl(void)
{
    if (access(POCL_ICD, R_OK) != 0)
        skip();
    cli(0, "mkdir vendors && cp " POCL_ICD " vendors");
}

TEST(a_kernel_that_writes_nothing_fails)
{
    write_scale();
    const char *idle = SCALE "--arg=y='f32[4]' --arg=from=0 --arg=to=0";
    assert_cli_refuses(1, "y still holds its poison", "%s --save=y=y.npy", idle);
    assert_int_not_equal(access("y.npy", F_OK), 0);
    assert_cli_refuses(1, "4 of them still hold the poison", "%s --expect=y=0 --atol=1e30", idle);
    assert_cli_refuses(1, "4 of them still hold the poison", "%s --expect=y=nan", idle);
    cli(0, "%s --expect=y=any", idle);

    assert_cli_refuses(1, "1 of 4 elements",
                       SCALE "--arg=y='f32[4]' --arg=from=0 --arg=to=3 --expect=y=2,4,6,8");
    assert_result("outputs.y.unwritten", "1");
    assert_result("outputs.y.worst.index", "3");
    cli(0, SCALE "--arg=y='f32[4]' --arg=from=0 --arg=to=3 --save=y=y.npy");
    assert_contains(cli_stderr(), "1 of 4 elements of y were never written");
}

// A CPU lends its memory for large results, but not for those that are saved or compared again.
TEST(judges_and_keeps_large_results)
{
    if (!runs_long_loops())
        skip();
    write_scale();
    const char *line = "gpurun run scale.cl --global=1 --arg=x='f32[1M]=3' --arg=y='f32[1M]' "
                       "--arg=from=0 --repeat=2";
    cli(0, "%s --arg=to=1M --expect=y=x --save=x=x.npy", line);
    cli(0, "%s --arg=to=1M --expect=y=x.npy --expect=x=6", line);
    assert_cli_refuses(1, "1 of them still hold", "%s --arg=to=1M-1 --expect=y=x.npy", line);
    assert_cli_refuses(1, "past the end of y", "%s --arg=to=1M+1", line);
    assert_cli_refuses(1, "1 of 1048576 elements of y differ", "%s --arg=to=1M-CUT --sweep=CUT=0,1",
                       line);
}

TEST(no_expected_integer_passes_as_poison)
{
    uint8_t wanted[256], poison[256];
    for (int i = 0; i < 256; i++)
        wanted[i] = i;
    host_array expected = {.type = GPURUN_U8, .count = 256, .data = wanted};
    host_array output = {.type = GPURUN_U8, .count = 256, .data = poison, .mapping = poison};
    for (int atol = 0; atol <= 3; atol += 3) {
        tolerance allowed = {.atol = atol};
        poison_array(&output, &expected, allowed);
        comparison found = compare_arrays(&output, &expected, &output, allowed);
        assert_int_equal(found.differing, 256);
        assert_int_equal(found.unwritten, 256);
    }
}

TEST(compares_large_integers_and_infinities_exactly)
{
    int64_t got[] = {INT64_MAX, -1}, wanted[] = {INT64_MAX - 1, -1};
    comparison found = compare_arrays(&(host_array){.type = GPURUN_I64, .count = 2, .data = got},
                                      &(host_array){.type = GPURUN_I64, .count = 2, .data = wanted},
                                      NULL, (tolerance){0});
    assert_int_equal(found.differing, 1);

    float floats[] = {NAN, INFINITY, 0.1F, -0.0F, 1, NAN};
    double doubles[] = {NAN, INFINITY, 0.1, 0, INFINITY, 1};
    found = compare_arrays(&(host_array){.type = GPURUN_F32, .count = 6, .data = floats},
                           &(host_array){.type = GPURUN_F64, .count = 6, .data = doubles}, NULL,
                           (tolerance){.rtol = 1e-20});
    assert_int_equal(found.differing, 2);
    assert_int_equal(found.worst, 4);
}

TEST(counts_differences_and_names_the_worst)
{
    write_scale();
    const char *line = SCALE "--arg=y='f32[2x2]' --arg=from=0 --arg=to=4 --expect=y=2,4.25,7,8";
    assert_cli_refuses(1, "2 of 4 elements of y differ", "%s", line);
    assert_contains(cli_stderr(), "y[1][0] = 6, not 7");
    assert_result("outputs.y.worst", "{\"index\":2,\"got\":6,\"expected\":7}");
    assert_result("outputs.y.max_abs_error", "1");
    cli(1, "%s --atol=0.25", line);
    assert_result("outputs.y.differing", "1");
    cli(1, "%s --rtol=0.14", line);
    cli(0, "%s --rtol=0.15", line);
}

TEST(guard_zones_catch_writes_past_either_end)
{
    write_scale();
    assert_cli_refuses(1, "scale wrote past the end of y, which has 4 elements: at index 4 to 5",
                       SCALE "--arg=y='f32[4]' --arg=from=0 --arg=to=6");
    assert_contains(cli_stderr(), "past the end of x");
    assert_cli_refuses(1, "before the start of y, which has 4 elements: at index -1",
                       SCALE "--arg=y='f32[4]' --arg=from=-1 --arg=to=4");
}

TEST(every_run_starts_from_the_same_input)
{
    // Run on its own output, it writes past the end. Only checked runs print.
    files_write_text("once.cl", "kernel void once(volatile global int *x) {\n"
                                "  printf(\"saw %d\\n\", x[0]);\n"
                                "  if (x[0]++ != 0) x[1] = 1; }\n");
    cli(0, "gpurun run once.cl --global=1 --arg=x=0, --expect=x=1 --repeat=5 --sweep=local=1,1");
    assert_string_equal(cli_stderr(), "saw 0\nsaw 0\n");
    assert_non_null(cli_field("results.1.time_ms.samples.4"));
    assert_null(cli_field("results.1.time_ms.samples.5"));
}

TEST(ends_a_kernel_that_hangs_or_crashes)
{
    require_pocl();
    files_write_text("stuck.cl", "kernel void stuck(volatile global int *x, long at)\n"
                                 "{ x[at] = 0; while (x[0] == 0) {} }\n");
    const char *line = ON_POCL "gpurun run stuck.cl --global=1 --arg=x=0,0";
    assert_cli_refuses(4, "timed out after 0.1 s", "%s --arg=at=0 --timeout=0.1", line);
    assert_contains(cli_stderr(), "kernel stuck");
    assert_cli_refuses(4, "crashed", "ulimit -c 0; %s --arg=at=1e15", line);
    assert_contains(cli_stderr(), "kernel stuck");
}

TEST(compares_devices_with_each_other)
{
    require_pocl();
    write_scale();
    cli(0, TWO_DEVICES SCALE "--arg=y='f32[4]' --arg=from=0 --arg=to=3 --device=all");
    assert_field("results.1.check.status", "passed");
    assert_contains(cli_field("results.1.outputs.y.compared_with"), "on device 0");

    // No two buffers have the same guard zones, so what lies past the end differs.
    files_write_text("stray.cl", "kernel void stray(global long *x) { x[0] = x[5]; }\n");
    assert_cli_refuses(1, "1 of 2 elements of x differ from run/stray/1 on device 0",
                       TWO_DEVICES "gpurun run stray.cl --global=1 --arg=x=0,0 --device=all");
}

TEST(the_sanitizer_gives_file_and_line)
{
    cli(0, "command -v oclgrind || true");
    if (!cli_stdout()[0])
        skip();
    files_write_text("race.h", "void race(local int *t) {\n  t[0] = get_local_id(0); }\n");
    files_write_text("faults.cl", "#include \"race.h\"\n"
                                  "kernel void faults(global int *out, int fault) {\n"
                                  "  local int t[4]; int i = get_global_id(0);\n"
                                  "  if (fault == 1) race(t);\n"
                                  "  if (fault == 2) out[i] = t[i];\n"
                                  "  if (fault == 3) out[i] += 1;\n"
                                  "  if (fault == 4) i = out[i + 4];\n"
                                  "  if (fault == 0) out[i] = i; }\n");
    const char *line = "gpurun run faults.cl --sanitize --global=4 --arg=out='i32[4]' --arg=fault=";
    cli(0, "%s0 --expect=out=0,1,2,3", line);
    assert_result("sanitizer", "[]");
    assert_cli_refuses(1, "race.h:2: Write-write data race", "%s1", line);
    assert_cli_refuses(1, "faults.cl:5: Uninitialized", "%s2", line);
    assert_cli_refuses(1, "faults.cl:6: Uninitialized", "%s3", line);
    assert_cli_refuses(1, "faults.cl:7: Invalid read", "%s4", line);
    assert_result("sanitizer.0.line", "7");
    assert_cli_refuses(1, "never written", "%s5", line);
    assert_cli_refuses(3, "needs the program oclgrind", "PATH=${GPURUN_TEST_CLI%%/*} %s0", line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(a_kernel_that_writes_nothing_fails),
        files_test(judges_and_keeps_large_results),
        files_test(no_expected_integer_passes_as_poison),
        files_test(compares_large_integers_and_infinities_exactly),
        files_test(counts_differences_and_names_the_worst),
        files_test(guard_zones_catch_writes_past_either_end),
        files_test(every_run_starts_from_the_same_input),
        files_test(ends_a_kernel_that_hangs_or_crashes),
        files_test(compares_devices_with_each_other),
        files_test(the_sanitizer_gives_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
