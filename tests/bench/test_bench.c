#include "bench/conclusions.h"
#include "cli.h"
#include "report/report.h"
#include "shapes.h"
#include "workloads/driver.h"
#include "workloads/workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double number_at(const char *path)
{
    const char *text = cli_field(path);
    expect(text, "%s is missing", path);
    return strtod(text, NULL);
}

TEST(chooses_cases_by_pattern)
{
    const char *list = "gpurun bench --list --format=csv";
    cli(0, "%s --quick quantize 'mat*/F32/127*' | cut -d, -f1", list);
    assert_string_equal(cli_stdout(), "name\nmatmul/f32/127x129x125\nquantize/1x128/f32/64x64\n"
                                      "quantize/1x128/f32/127x129\nquantize/1x128/f32/2048x2048\n");
    cli(0, "%s merge/u32/1024", list);
    assert_contains(cli_stdout(), "sort/merge/u32/1024,full,sort --method=merge --size=1K\n");
    assert_cli_refuses(2, "no case matches \"red\"", "gpurun bench add red");
    assert_cli_refuses(2, "--repeat is at least 1", "gpurun bench --repeat=0");
    assert_cli_refuses(2, "cannot", "gpurun bench --output=absent/report.json");
    assert_cli_refuses(3, "no-such-card", "gpurun bench --device=no-such-card");
}

// A case that fails is named by the table, and one that runs by its workload.
static void assert_planned_name(const bench_case *which, gpurun_context *context)
{
    note_case("%s", which->line);
    bench_case copy = *which;
    char *words[CASE_WORDS];
    arguments given;
    host_array inputs[JOB_ARRAYS] = {0};
    job work = {0};
    selection device = {{gpurun_context_about(context)->device}, 1};
    expect(case_parse(copy.line, words, &given) && workload_load(&given, &device, inputs) &&
               job_open(&work, &given, inputs, context),
           "%s", failure_message());
    assert_string_equal(work.name, which->name);
    job_close(&work);
    for (int i = 0; i < JOB_ARRAYS; i++)
        array_free(&inputs[i]);
}

TEST(has_every_workload_under_its_own_name)
{
    static case_list cases;
    gpurun_context *context;
    assert_ok(gpurun_context_open(NULL, &context));
    assert_true(cases_choose(&(arguments){0}, &cases));
    assert_true(cases.count < MAX_CASES);
    for (int i = 0; i < cases.count; i++)
        if ((i == 0 || cases.at[i].series != cases.at[i - 1].series) &&
            (can_compute(GPURUN_F64) || !strstr(cases.at[i].name, "f64")))
            assert_planned_name(&cases.at[i], context);
    gpurun_context_close(context);
    for (const command *const *each = commands; *each; each++)
        if ((*each)->workload)
            cli(0, "gpurun bench --list --quick %s", (*each)->name);
}

TEST(measures_in_rounds_against_the_roofline)
{
    cli(0, "gpurun bench 'add/*/1024' 'add/*/20011' --repeat=3 --cpu --output=saved.json > out.json"
           " && cmp saved.json out.json && cat out.json");
    assert_result("check.status", "passed");
    assert_result("rounds", "3");
    assert_true(cli_field("results.0.time_ms.samples.2") &&
                !cli_field("results.0.time_ms.samples.3"));
    if (gpurun_context_about(default_context())->device->cache_bytes) // rusticl knows of none
        assert_result("roofline.in_cache", "true");
    assert_result("roofline.bound", "memory");
    double rate = 12 * 20011 / number_at("results.1.time_ms.median") / 1e6;
    assert_true(fabs(number_at("results.1.throughput.value") / rate - 1) < 0.01);
    double share = rate / number_at("devices.0.roofline.bandwidth_gb_s");
    assert_true(fabs(number_at("results.1.roofline.share") / share - 1) < 0.01);
    assert_field("crossovers.0.largest", "20011");
}

TEST(keeps_the_other_cases_when_one_fails)
{
    static const char *const faults[][2] = {
        {"s/output\\[at\\] = ADD(, a\\[at\\], b\\[at\\])/output[at] = 0/", "element 200"},
        {"s/output\\[at\\] = ADD/((global volatile ELEMENT *)8)[at] = ADD/", ""},
    };
    const char *line = "gpurun bench add/f32/20011 add/f32/65536 reduce/sum/f32/1024 --repeat=2 "
                       "--no-roofline --kernel-dir=kernels";
    for (size_t i = 0; i < COUNT_OF(faults); i++) { // only the odd size reaches them
        copy_kernels_and_edit("array/add.cl", faults[i][0]);
        assert_cli_refuses(1, "add/f32/20011", "ulimit -c 0; %s", line);
        assert_result("check.status", "failed");
        assert_contains(cli_field("results.0.check.detail"), faults[i][1]);
        assert_field("results.1.rounds", "2");
    }
    copy_kernels_and_edit("array/add.cl", "s/^SIZED_KERNEL/mistake &/");
    cli(1, "%s", line);
    assert_contains(cli_field("results.1.check.detail"), "mistake");
    assert_field("results.2.check.status", "passed");
}

TEST(ends_a_case_that_hangs)
{
    if (!runs_long_loops())
        skip();
    copy_kernels_and_edit("array/add.cl", "s/output\\[at\\] = ADD/for (;;) "
                                          "((global volatile ELEMENT *)output)[at] = ADD/");
    assert_cli_refuses(1, "--timeout",
                       "gpurun bench add/f32/20011 reduce/sum/f32/1024 --repeat=1 --no-roofline "
                       "--kernel-dir=kernels --timeout=2");
    assert_result("check.status", "failed");
    assert_field("results.1.name", "reduce/sum/f32/1024");
}

TEST(profiles_and_traces_the_cases_of_all_rounds)
{
    cli(0, "gpurun bench add/f32/1024 --repeat=2 --profile --trace=trace.json --output=saved.json "
           "> out.json && cmp saved.json out.json && cat out.json");
    assert_field("profile.0.kernel", "add");
    assert_null(cli_field("profile.1")); // the roofline's kernels are left out
    double launches = number_at("profile.0.launches");
    cli(0, "grep -c '\"cat\":\"kernel\"' trace.json");
    assert_true(launches > 0 && strtod(cli_stdout(), NULL) == launches);
    cli(0, "grep '\"cat\":\"build\"' trace.json | cut -d'\"' -f8");
    assert_string_equal(cli_stdout(), "array/add.cl\narray/add.cl\n");
    cli(0, "cat trace.json");
    assert_field("traceEvents.0.name", "process_name");
}

TEST(skips_what_the_device_cannot_take)
{
    const char *line = "gpurun bench --no-roofline --repeat=1 --memory-limit=256K";
    cli(0, "%s add/f32/1024 add/f32/65536 transpose/f32/512x512", line);
    assert_result("name", "add/f32/1024");
    assert_contains(cli_field("skipped.0.reason"), "does not fit");
    assert_field("skipped.1.name", "transpose/f32/512x512");
    cli(0, "%s add/f32/1024 add/f32/65536 --format=csv | wc -l", line);
    assert_string_equal(cli_stdout(), "2\n");
    assert_cli_refuses(2, "no case can run", "%s add/f32/65536", line);
}

TEST(runs_on_all_devices)
{
    cli(0, "POCL_DEVICES='pthread pthread' gpurun bench add/f32/1024 --device=all --no-roofline "
           "--repeat=1 --format=csv --output=all.json > all.csv && cat all.json");
    if (!cli_field("devices.1"))
        skip();
    assert_field("results.1.device.index", "1");
    assert_field("results.1.check.status", "passed");
    char expected[256] = "index\n", field[32] = "devices.0";
    for (int i = 0; cli_field(field); snprintf(field, sizeof field, "devices.%d", ++i))
        snprintf(expected + strlen(expected), sizeof expected - strlen(expected), "%d\n", i);
    cli(0, "cut -d, -f3 all.csv"); // their names are the same
    assert_string_equal(cli_stdout(), expected);
}

TEST(finds_the_size_from_which_the_device_stays_ahead)
{
    static case_list cases;
    assert_true(cases_choose(&(arguments){0}, &cases));
    static const double speedups[] = {2, 0.9, 3, NAN, 4}; // at 1K, 4K, 16K, 20011 and 64K
    bench_run run = {.cases = &cases};
    for (size_t i = 0; i < COUNT_OF(speedups); i++) {
        run.outcomes[i] = cJSON_CreateObject();
        cJSON *cpu = cJSON_AddObjectToObject(run.outcomes[i], "cpu");
        cJSON_AddNumberToObject(cpu, "speedup", speedups[i]);
        cJSON_AddNumberToObject(cpu, "speedup_with_transfers", speedups[i] / 8);
    }
    cJSON *found = cJSON_CreateArray();
    conclude_crossovers(&run, found);
    assert_string_equal(json_string_at(found->child, "from"), "16384");
    assert_true(cJSON_IsNull(json_at(found->child, "from_with_transfers")));
    cJSON_Delete(found);
    for (size_t i = 0; i < COUNT_OF(speedups); i++)
        cJSON_Delete(run.outcomes[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(chooses_cases_by_pattern),
        files_test(has_every_workload_under_its_own_name),
        files_test(measures_in_rounds_against_the_roofline),
        files_test(keeps_the_other_cases_when_one_fails),
        files_test(ends_a_case_that_hangs),
        files_test(profiles_and_traces_the_cases_of_all_rounds),
        files_test(skips_what_the_device_cannot_take),
        files_test(runs_on_all_devices),
        cmocka_unit_test(finds_the_size_from_which_the_device_stays_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
