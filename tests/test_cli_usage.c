// The command line's contract: help, options, exit statuses and report formats.
#include "cli.h"
#include "shapes.h"

#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(helps_with_every_command)
{
    for (const command *const *each = commands; *each; each++) {
        char example[64];
        snprintf(example, sizeof example, "examples:\n  gpurun %s", (*each)->name);
        cli(0, "gpurun --help");
        assert_contains(cli_stdout(), (*each)->summary);
        cli(0, "gpurun %s --help", (*each)->name);
        assert_contains(cli_stdout(), example);
        assert_contains(cli_stdout(), "--trace=FILE");
        if ((*each)->workload)
            assert_contains(cli_stdout(), "--device=DEVICE");
        cli(0, "c=%s; gpurun $c -h > short && gpurun help $c | cmp - short", (*each)->name);
    }
    cli(0, "gpurun --version");
    assert_contains(cli_stdout(), gpurun_version());
}

TEST(refuses_wrong_usage)
{
    files_write_text("a.txt", "1 2 3\n");
    static const char *const cases[][2] = {
        {"", "usage:"},
        {"subtract", "no command \"subtract\""},
        {"reduce --frobnicate", "no option --frobnicate"},
        {"reduce -x", "no option -x"},
        {"reduce --op", "--op needs a value"},
        {"reduce --device=", "--device needs a value"},
        {"reduce --cpu=1", "takes no value"},
        {"reduce --size=1 --op=mean", "sum|min|max|argmin|argmax"},
        {"reduce --format=xml", "json|table|markdown|csv"},
        {"reduce --type=f128", "f128"},
        {"reduce --size=-1", "--size takes"},
        {"reduce --size=1.5", "--size takes"},
        {"reduce --size=3x", "--size takes"},
        {"reduce --size=1e30", "--size takes"},
        {"reduce --size=4Gx4Gx4G", "does not fit"},
        {"reduce --size=0 --op=max", "empty array has no max"},
        {"reduce --size=1 --repeat=0", "at least 1"},
        {"reduce --size=1 --lanes=12", "power of two"},
        {"reduce --size=1 --path=scenic", "no path"},
        {"reduce --size=1 --out-type=i32", "cannot be given as i32"},
        {"reduce --size=1 --kernel-dir=absent", "absent"},
        {"reduce --size=1 --tune=reduce.stpes=2", "reduce.stpes"},
        {"reduce absent.npy", "absent.npy"},
        {"reduce a.txt a.txt", "does not take"},
        {"reduce a.txt --size=3", "generated input"},
        {"add a.txt", "2 files"},
        {"add --size=1 --out-type=f64", "--out-type"},
        {"add --size=1 --output=absent/sum.npy", "absent/sum.npy"},
        {"devices > /dev/full", "cannot write the report"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cli_refuses(2, cases[i][1], "gpurun %s", cases[i][0]);
}

static double figure(const char *path)
{
    const char *text = cli_field(path);
    expect(text, "%s is missing", path);
    return strtod(text, NULL);
}

TEST(reports_json)
{
    cli(0, "gpurun reduce --size 1K --op=max --repeat=3 --cpu");
    assert_string_equal(cli_stderr(), "");
    assert_field("schema", "1");
    assert_field("version", gpurun_version());
    assert_field("command", "[\"reduce\",\"--size\",\"1K\",\"--op=max\",\"--repeat=3\",\"--cpu\"]");
    assert_result("name", "reduce/max/f32/1024");
    assert_result("algorithm", "reduce");
    assert_result("params.op", "max");
    assert_result("check", "{\"status\":\"passed\",\"method\":\"exact, against the CPU\"}");
    assert_result("throughput.unit", "GB/s");
    assert_non_null(cli_field("results.0.time_ms.samples.2"));
    assert_null(cli_field("results.0.time_ms.samples.3"));
    assert_non_null(cli_field("results.0.cpu.time_ms"));

    double median = figure("results.0.time_ms.median");
    assert_true(figure("results.0.time_ms.min") <= median);
    assert_float_equal(figure("results.0.throughput.value") * median * 1e6, 4096, 10);
}

TEST(reads_sizes_and_seeds)
{
    static const char *const sizes[][2] = {
        {"1e3", "[1000]"}, {"2K", "[2048]"}, {"3x5", "[3,5]"}, {"0x8", "[0,8]"}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        cli(0, "gpurun add --size=%s", sizes[i][0]);
        assert_result("output.shape", sizes[i][1]);
    }
    cli(0, "for name in 1a 1b 2a; do gpurun add --size=99 --seed=${name%%?} --output=$name.npy;"
           "done; cmp 1a.npy 1b.npy && test -f 2a.npy && ! cmp 1a.npy 2a.npy");
}

TEST(reports_tables)
{
    const char *line = "seq 1 100 | gpurun reduce - --format=";
    cli(0, "%scsv", line);
    assert_contains(cli_stdout(), "name,device,path,value,check,median_ms,throughput,unit\n"
                                  "reduce/sum/i64/100,");
    assert_contains(cli_stdout(), ",5050,passed,");
    cli(0, "%smarkdown", line);
    assert_contains(cli_stdout(), "| unit |\n| --- | --- |");
    assert_contains(cli_stdout(), "| 5050 | passed |");
    cli(0, "%stable", line);
    const char *table = cli_stdout(), *row = strchrnul(table, '\n') + 1;
    assert_contains(table, "check");
    assert_memory_equal(row + (strstr(table, "check") - table), "passed", 6);
}

TEST(keeps_json_valid_whatever_the_file_is_called)
{
    files_write_text("a \"b\"\xff.txt", "7\n");
    cli(0, "gpurun reduce a*.txt");
    assert_field("command.1", "a \"b\"?.txt");
}

TEST(reports_the_shape_that_ran)
{
    cli(0, "gpurun add --size=5 --lanes=8 --path=portable --no-check");
    assert_result("path", "portable");
    assert_result("schedule", "gpu");
    assert_result("lanes", "8");
    assert_result("check.status", "skipped");
    if (!runs_long_loops())
        skip();
    cli(0, "gpurun add --size=5 --schedule=cpu");
    assert_result("schedule", "cpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(helps_with_every_command),
        files_test(refuses_wrong_usage),
        files_test(reports_json),
        files_test(reads_sizes_and_seeds),
        files_test(reports_tables),
        files_test(keeps_json_valid_whatever_the_file_is_called),
        files_test(reports_the_shape_that_ran),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
