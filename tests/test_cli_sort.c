// `gpurun scan` and `gpurun sort`, as a user runs them. Few types, as each costs a compilation.
#include "cli.h"
#include "shapes.h"
#include "sorting.h"

#include <stdlib.h>
#include <string.h>

static void assert_passed(void)
{
    assert_result("check.status", "passed");
}

TEST(scans_a_file)
{
    files_write_text("in.txt", "3 -1\n4 1\n");
    cli(0, "gpurun scan in.txt --output=out.txt --cpu");
    assert_passed();
    assert_result("name", "scan/sum/i64/4");
    assert_file_holds("out.txt", "3\n2\n6\n7\n");

    files_write_text("in.txt", "3 1 4 nan 5\n");
    cli(0, "gpurun scan in.txt %s --op=max --exclusive --output=out.npy", text_floats());
    assert_passed();
    assert_loads("out.npy", 0,
                 can_compute(GPURUN_F64) ? "f64 [5] -inf 3 3 4 nan" : "f32 [5] -inf 3 3 4 nan");

    cli(0, "gpurun scan --type=i64 --size=0 --output=out.npy");
    assert_result("output.shape", "[0]");
    assert_cli_refuses(2, "sum|min|max", "gpurun scan in.txt --op=argmax");
    assert_cli_refuses(2, "cannot be given as i32", "gpurun scan in.txt --out-type=i32");
}

TEST(streams_a_scan_that_does_not_fit)
{
    sample input = sample_random(GPURUN_I64, 100003, VALUES_ORDINARY, 1);
    save_sample("in.npy", input);
    for (size_t i = 1; i < input.count; i++)
        sample_set_bits(input, i, sample_get_bits(input, i - 1) + sample_get_bits(input, i));
    for (int repeat = 1; repeat <= 2; repeat++) { // a repeat must not add the carry again
        cli(0, "gpurun scan in.npy --output=out.npy --memory-limit=300K --repeat=%d", repeat);
        assert_string_not_equal(cli_field("results.0.chunks"), "1");
        sample got = load_sample("out.npy");
        assert_samples_equal(got, input);
        sample_free(&got);
    }
    sample_free(&input);
    cli(0, "gpurun scan --size=1000003 --memory-limit=64K --repeat=1");
    assert_passed();
}

TEST(catches_a_scan_that_is_slightly_off)
{
    copy_kernels_and_edit("array/operation.cl", "s/return s.high;/return s.high * 1.000003f;/");
    cli(1, "gpurun scan --size=100003 --kernel-dir=kernels --repeat=1");
    assert_contains(cli_field("results.0.check.detail"), "element ");
}

static void write_keys_and_values(void)
{
    files_write_text("keys.txt", "30 10\n20 10\n");
    files_write_text("values.txt", "0.5 1.5 2.5 3.5\n");
}

#define SORT "gpurun sort keys.txt --type=u32 "
#define SORT_PAIRS SORT "--values=values.txt "

TEST(sorts_a_file)
{
    write_keys_and_values();
    cli(0, SORT "--output=out.npy --cpu");
    assert_passed();
    assert_result("name", "sort/radix/u32/4");
    assert_loads("out.npy", 0, "u32 [4] 10 10 20 30");
    cli(0, SORT);
    assert_result("output.first", "[10,10,20,30]");

    files_write_text("floats.txt", "0 nan -0.0 2.5 -inf 2.5\n");
    cli(0, "gpurun sort floats.txt --descending --indices --output=out.npy --cpu");
    assert_passed();
    assert_loads("out.npy", 0, "i64 [6] 3 5 0 2 4 1");
}

TEST(moves_values_with_their_keys)
{
    write_keys_and_values();
    cli(0, SORT_PAIRS "--output=keys.txt --values-output=values.txt --cpu");
    assert_passed();
    assert_string_equal(cli_stderr(), "");
    assert_file_holds("keys.txt", "10\n10\n20\n30\n");
    assert_file_holds("values.txt", "1.5\n3.5\n2.5\n0.5\n");
}

TEST(sorts_nothing)
{
    cli(0, "gpurun sort --size=0 --values-type=f32 --output=a.npy --values-output=b.npy --cpu");
    assert_loads("b.npy", 0, "f32 [0]");
    cli(0, "gpurun sort --size=0 --indices --method=merge --output=a.npy");
    assert_loads("a.npy", 0, "i64 [0]");
}

TEST(sorts_by_the_users_comparison)
{
    files_write_text("keys.txt", "13 21 3 40 11\n");
    cli(0, SORT "--less='a %% 10 < b %% 10' --descending --output=out.txt");
    assert_passed();
    assert_result("params.method", "merge");
    assert_file_holds("out.txt", "13\n3\n21\n11\n40\n");

    files_write_text("floats.txt", "3 nan -1 2\n");
    cli(0, "gpurun sort floats.txt %s --less='fabs(a) < fabs(b)' --output=out.txt", text_floats());
    assert_passed();
    assert_file_holds("out.txt", "-1\n2\n3\nnan\n");

    assert_cli_refuses(4, "less:1:", SORT "--less='a < typo'");
    assert_contains(cli_stderr(), "typo");
}

TEST(fails_the_check_if_the_comparison_is_no_order)
{
    write_keys_and_values();
    cli(1, SORT "--less='a <= b' --indices --output=out.txt");
    assert_int_equal(files_count(), 2);
}

TEST(generates_keys_and_values)
{
    cli(0, "gpurun sort --size=1100003 --distribution=zipf --values-type=f64 --repeat=2");
    assert_passed();
    assert_result("name", "sort/radix/u32/values-f64/zipf/1100003");
    assert_result("throughput.unit", "Gkeys/s");
}

TEST(loses_neither_output)
{
    write_keys_and_values();
    cli(0, SORT_PAIRS "--output=out.txt");
    assert_contains(cli_stderr(), "--values-output");
    assert_result("values.first", "[1.5,3.5,2.5,0.5]");

    cli(0, "ln -s out.txt link.txt");
    assert_cli_refuses(2, "same file", SORT_PAIRS "--output=new.txt --values-output=./new.txt");
    assert_cli_refuses(2, "same file", SORT_PAIRS "--output=out.txt --values-output=link.txt");
    assert_cli_refuses(2, "absent/v", SORT_PAIRS "--output=new.txt --values-output=absent/v.txt");
    assert_int_equal(files_count(), 4);
    cli(0, SORT_PAIRS "--output=/dev/null --values-output=/dev/null");

    assert_cli_refuses(2, "give --values-output too", SORT_PAIRS "--output=./keys.txt");
    assert_cli_refuses(2, "give --values-output too", SORT_PAIRS "--output=values.txt");
    assert_cli_refuses(2, "give --output too", SORT_PAIRS "--values-output=values.txt");
}

TEST(names_the_size_that_fits)
{
    // The check of the second sorts again, with indices, which takes more memory than the job.
    static const char *const jobs[] = {"--values-type=f64",
                                       "--less='a % 10 < b % 10' --descending"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const char *sort = "gpurun sort --memory-limit=1M --repeat=1";
        assert_cli_refuses(2, "at most ", "%s %s --size=1M", sort, jobs[i]);
        size_t most = strtoul(strstr(cli_stderr(), "at most ") + strlen("at most "), NULL, 10);
        assert_cli_refuses(2, "does not fit", "%s %s --size=%zu", sort, jobs[i], most + 1);
        cli(0, "%s %s --size=%zu", sort, jobs[i], most);
        assert_result("chunks", "1");
    }
}

TEST(refuses_options_that_conflict)
{
    static const char *const cases[][2] = {
        {"--less='a < b' --method=radix", "needs --method=merge"},
        {"--less='a < b' --cpu", "--cpu cannot"},
        {"--method=quick", "radix|merge"},
        {"--values=values.txt --indices", "not both"},
        {"--values=values.txt --values-type=f16", "4 or 8 bytes"},
        {"--values=short.txt", "4 keys, but short.txt holds 3"},
        {"--values=absent.txt", "absent.txt"},
        {"--values-type=u32", "needs --values"},
        {"--values-output=out.txt", "needs --values"},
        {"--indices --values-output=out.txt", "needs --values"},
        {"--indices --out-type=i32", "cannot be i32"},
        {"--distribution=zipf", "generated keys"},
    };
    write_keys_and_values();
    files_write_text("short.txt", "1 2 3\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cli_refuses(2, cases[i][1], SORT "%s", cases[i][0]);
    assert_int_equal(files_count(), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(scans_a_file),
        files_test(streams_a_scan_that_does_not_fit),
        files_test(catches_a_scan_that_is_slightly_off),
        files_test(sorts_a_file),
        files_test(moves_values_with_their_keys),
        files_test(sorts_nothing),
        files_test(sorts_by_the_users_comparison),
        files_test(fails_the_check_if_the_comparison_is_no_order),
        files_test(generates_keys_and_values),
        files_test(loses_neither_output),
        files_test(names_the_size_that_fits),
        files_test(refuses_options_that_conflict),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
