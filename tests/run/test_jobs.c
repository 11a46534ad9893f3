// `gpurun run` at length: sweeps, job files and JUnit reports.
#include "cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// With ITEMS=3 it does not build, and with ITEMS=4 it is wrong.
static void write_squares(void)
{
    files_write_text("squares.cl", "#if ITEMS == 3\n#error \"no threes\"\n#endif\n"
                                   "kernel void squares(global int *out) {\n"
                                   "  for (int k = 0; k < ITEMS; k++) {\n"
                                   "    int i = get_global_id(0) * ITEMS + k;\n"
                                   "    out[i] = i * i + (k == 3); } }\n");
}

#define SQUARES "gpurun run squares.cl --arg=out='i32[4]' --global=4/ITEMS "

TEST(sweeps_explain_illegal_points_and_name_the_best)
{
    write_squares();
    cli(0,
        SQUARES "--sweep=ITEMS=1,2,3 --sweep=local=1,4 --expect=out=0,1,4,9 --bytes=16 --flops=4");
    assert_field("results.1.name", "run/squares/4/local=4/ITEMS=1");
    assert_field("results.2.params", "{\"ITEMS\":\"2\",\"local\":\"1\"}");
    assert_null(cli_field("results.3"));
    assert_field("skipped.0.point", "ITEMS=2 local=4");
    assert_contains(cli_field("skipped.0.reason"), "no multiple");
    assert_contains(cli_field("skipped.2.reason"), "no threes");

    double best = strtod(cli_field("best.0.median_ms"), NULL), least = 1e30;
    for (char path[] = "results.0.time_ms.median"; path[8] < '3'; path[8]++)
        least = fmin(least, strtod(cli_field(path), NULL));
    assert_true(best == least);
    double ms = strtod(cli_field("results.0.time_ms.median"), NULL);
    assert_float_equal(strtod(cli_field("results.0.gb_per_s"), NULL) * ms * 1e6, 16, 0.1);
    assert_float_equal(strtod(cli_field("results.0.throughput.value"), NULL) * ms * 1e6, 4, 0.1);
    assert_result("throughput.unit", "GFLOP/s");

    assert_cli_refuses(4, "no threes", SQUARES "--sweep=ITEMS=3");
}

TEST(a_wrong_point_fails_and_is_never_the_best)
{
    write_squares();
    assert_cli_refuses(1, "out[3] = 10, not 9", SQUARES "--sweep=ITEMS=4,1 --expect=out=0,1,4,9");
    assert_field("best.0.point", "ITEMS=1");
    assert_cli_refuses(1, "differ from run/squares/4/ITEMS=1", SQUARES "--sweep=ITEMS=1,4");
    assert_field("best.0.point", "ITEMS=1");
}

static void write_job(void)
{
    files_write_text("project/sum.cl",
                     "kernel void twice(global const int *in, global int *out, int n)\n"
                     "{ int i = get_global_id(0); if (i < n) out[i] = FACTOR * in[i]; }\n"
                     "kernel void total(global const int *in, global int *sum)\n"
                     "{ atomic_add(sum, in[get_global_id(0)]); }\n");
    files_write_text("project/x.txt", "1 2 3 4\n");
    files_write_text(
        "project/tests.JSON",
        "\xef\xbb\xbf{\"schema\": 1, \"file\": \"sum.cl\", \"defines\": {\"FACTOR\": 2},\r\n"
        " \"global\": [4], \"args\": {\"n\": 4}, \"tests\": [\r\n"
        "  {\"name\": \"chain\", \"buffers\": {\"x\": \"x.txt\", \"y\": \"i32[4]\", \"sum\": "
        "[0]},\n"
        "   \"steps\": [{\"kernel\": \"twice\", \"args\": {\"in\": \"x\", \"out\": \"y\"}},\n"
        "             {\"kernel\": \"total\", \"args\": {\"in\": \"y\"}}],\n"
        "   \"expect\": {\"sum\": 20}, \"save\": {\"y\": \"y.txt\"}},\n"
        "  {\"name\": \"<wrong> & \\\"\\u0001\", \"kernel\": \"twice\",\n"
        "   \"args\": {\"in\": [1, 2, 3, 4], \"out\": \"i32[4]\"},\n"
        "   \"expect\": {\"out\": [[2, 4], [6, 9]]}}]}\n");
}

TEST(a_job_shares_buffers_between_kernels)
{
    write_job();
    assert_cli_refuses(1, "out[3] = 8, not 9", "gpurun run project/tests.JSON");
    assert_result("name", "run/chain");
    assert_result("check.status", "passed");
    assert_result("steps.1.kernel", "total");
    assert_field("results.1.check.status", "failed");
    assert_file_holds("project/y.txt", "2\n4\n6\n8\n");

    cli(0, "gpurun run project/tests.JSON --test='ch*'");
    assert_null(cli_field("results.1"));
    cli(0, "gpurun run project/tests.JSON --atol=1");
    assert_cli_refuses(2, "no test whose name fits", "gpurun run project/tests.JSON --test=none");
    assert_cli_refuses(2, "belongs in the file", "gpurun run project/tests.JSON --global=2");
}

TEST(a_misspelt_argument_never_falls_back_on_an_inherited_one)
{
    write_job();
    cli(0, "sed -i 's/\"name\": \"chain\",/& \"args\": {\"N\": 2},/' project/tests.JSON");
    assert_cli_refuses(2, "none of the kernels has a parameter N", "gpurun run project/tests.JSON");
    assert_contains(cli_stderr(), "kernel void twice(");
    assert_contains(cli_stderr(), "kernel void total(");
}

TEST(a_buffer_may_be_expected_to_equal_another)
{
    write_job();
    files_write_text("project/twins.json",
                     "{\"file\": \"sum.cl\", \"kernel\": \"twice\", \"global\": 4,"
                     " \"defines\": {\"FACTOR\": 2, \"A\": 4, \"B\": 4},"
                     " \"buffers\": {\"in\": [1, 2, 3, 4], \"a\": \"i32[4]\", \"b\": \"i32[4]\"},"
                     " \"steps\": [{\"args\": {\"out\": \"a\", \"n\": \"A\"}},"
                     "             {\"args\": {\"out\": \"b\", \"n\": \"B\"}}],"
                     " \"expect\": {\"a\": \"b\"}}");
    cli(0, "gpurun run project/twins.json");
    assert_result("outputs.a.compared_with", "b");
    assert_cli_refuses(1, "a[3] = 8, not", "gpurun run project/twins.json -DB=3");
    assert_cli_refuses(1, "still hold the poison", "gpurun run project/twins.json -DA=3 -DB=3");

    const char *line = "gpurun run project/sum.cl --kernel=twice -DFACTOR=2 --global=4 --arg=n=4 "
                       "--arg=in=0,0,0,5 --arg=out='i32[4]'";
    assert_cli_refuses(1, "out[3] = 10, not 5", "%s --expect=out=in", line);
    assert_cli_refuses(2, "equals itself", "%s --expect=out=out", line);
    assert_cli_refuses(2, "n is a parameter", "%s --sweep=n=1,2", line);
}

TEST(a_test_chooses_its_lanes)
{
    files_write_text("lanes.cl", "kernel void lanes(global int *out) { *out = GPURUN_LANES; }\n");
    files_write_text("job.json",
                     "{\"file\": \"lanes.cl\", \"global\": 1, \"args\": {\"out\": \"i32[1]\"},"
                     "\"tests\": [{\"lanes\": 4, \"expect\": {\"out\": 4}}, {\"lanes\": 8, "
                     "\"expect\": {\"out\": 8}}]}");
    cli(0, "gpurun run job.json");
    assert_cli_refuses(1, "8, not 4", "gpurun run job.json --lanes=8");
}

TEST(writes_junit)
{
    write_job();
    cli(1, "gpurun run project/tests.JSON --format=junit");
    assert_contains(cli_stdout(), "tests=\"2\" failures=\"1\" errors=\"0\" skipped=\"0\"");
    assert_contains(cli_stdout(), "name=\"run/&#60;wrong&#62; &#38; &#34;?\"");
    assert_contains(cli_stdout(), "<failure message=\"1 of 4 elements of out differ");
    write_squares();
    cli(0, SQUARES "--sweep=ITEMS=1,3 --expect=out=0,1,4,9 --format=junit");
    assert_contains(cli_stdout(), "tests=\"2\" failures=\"0\" errors=\"0\" skipped=\"1\"");
    assert_cli_refuses(2, "checked results", "gpurun devices --format=junit");
}

TEST(refuses_a_wrong_job_file)
{
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"{\n\"file\": \"a.cl\",\n}", "line 3 is not valid JSON"},
        {"[]", "must be an object"},
        {"{}", "\"file\" is missing"},
        {"{\"schema\": 2}", "this release reads"},
        {"{\"file\": \"a.cl\", \"expects\": {}}", "no key \"expects\""},
        {"{\"file\": \"a.cl\", \"file\": \"b.cl\"}", "twice"},
        {"{\"file\": 3}", "takes a path"},
        {"{\"file\": \"a.cl\", \"tests\": []}", "must be a list"},
        {"{\"file\": \"a.cl\", \"tests\": [{}, {\"steps\": [{\"rtol\": 1}]}]}", "test 2: step 1: "},
        {"{\"file\": \"a.cl\", \"rtol\": \"small\"}", "takes a number"},
        {"{\"file\": \"a.cl\", \"args\": {\"n\": null}}", "takes text"},
        {"{\"file\": \"a.cl\", \"args\": {\"n\": 9007199254740993}}", "put it in quotes"},
        {"{\"file\": \"absent.cl\"}", "absent.cl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        files_write_text("job.json", cases[i][0]);
        assert_cli_refuses(2, cases[i][1], "gpurun run job.json");
        assert_contains(cli_stderr(), "job.json");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(sweeps_explain_illegal_points_and_name_the_best),
        files_test(a_wrong_point_fails_and_is_never_the_best),
        files_test(a_job_shares_buffers_between_kernels),
        files_test(a_misspelt_argument_never_falls_back_on_an_inherited_one),
        files_test(a_buffer_may_be_expected_to_equal_another),
        files_test(a_test_chooses_its_lanes),
        files_test(writes_junit),
        files_test(refuses_a_wrong_job_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
