#include "bench/reports.h"

#include <stdio.h>
#include <string.h>

static void assert_verdict(made_up base, made_up next, const char *options, const char *verdict)
{
    remove("base.json");
    remove("new.json");
    add_report("base.json", base);
    add_report("new.json", next);
    bool regressed = strstr("slower failed missing", verdict);
    cli(regressed, "gpurun compare base.json new.json %s # %s against %s", options,
        next.samples ? next.samples : "", base.samples ? base.samples : "");
    assert_field("comparisons.0.verdict", verdict);
}

TEST(weighs_the_change_against_threshold_and_spread)
{
    static const char *const cases[][4] = {
        {"10, 10, 10", "10.9, 10.9, 10.9", "", "same"},
        {"10, 10, 10", "11.5, 11.5, 11.5", "", "slower"},
        {"11.5, 11.5, 11.5", "10, 10, 10", "", "faster"},
        {"10, 12, 13", "11.5, 11.5, 11.5", "", "inconclusive"},
        {"10, 10, 10", "11.5, 14, 15", "", "inconclusive"},
        {"10, 10, 10", "90, 10, 90", "", "same"},
        {"10, 10, 10, 10, 10", "8, 12.5, 12.5, 12.5, 12.5", "", "same"},
        {"10, 50, 90", "20, 100, 180", "", "slower"},
        {"10, 10, 10", "11.5, 11.5, 11.5", "--threshold=20", "same"},
        {"10, 10, 10", "10.1, 10.1, 10.1", "--threshold=0.5%", "slower"},
        {"0, 0, 0", "0, 0, 0", "", "same"},
        {"0, 0, 0", "1, 1, 1", "", "inconclusive"},
        {"10, 10, 10", NULL, "", "failed"},
        {NULL, NULL, "", "failed"},
        {NULL, "10, 10, 10", "", "new"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_verdict((made_up){.samples = cases[i][0]}, (made_up){.samples = cases[i][1]},
                       cases[i][2], cases[i][3]);
}

TEST(does_not_pass_a_doubtful_slowdown_in_silence)
{
    made_up quick = {.samples = "10, 13, 13"}, slow = {.samples = "13, 13, 13"};
    assert_verdict(slow, quick, "--strict", "inconclusive");
    assert_field("summary.text", "No regression: 1 inconclusive");
    assert_verdict(quick, slow, "", "inconclusive");
    assert_field("summary.text", "Possible regression: 1 inconclusive");
    assert_contains(cli_stderr(), "warning: 1 may be slower (add/f32/1024 first)");
    assert_cli_refuses(1, "may be slower", "gpurun compare base.json new.json --strict --profile");
    assert_field("summary.suspect", "1");
}

TEST(does_not_take_one_process_for_many)
{
    made_up base = {.samples = "10, 10, 10, 10", .one_run = true, .device = "Chip"}, next = base;
    next.samples = "16, 16, 16, 16";
    assert_verdict(base, next, "", "inconclusive");
    for (int run = 1; run < 3; run++) {
        add_report("base.json", base);
        add_report("new.json", next);
    }
    cli(1, "gpurun compare base.json new.json");
    assert_field("comparisons.0.ratio", "1.6");
    next.samples = "20, 20, 20, 20";
    assert_verdict(base, next, "", "slower");
}

TEST(tells_a_busy_host_from_slower_code)
{
    made_up base = {.samples = "10, 10, 10", .busy_cores = "2, 2, 2", .device = "Chip"};
    made_up halved = {.samples = "20, 20, 20", .busy_cores = "1, 1, 1", .device = "Chip"};
    assert_verdict(base, halved, "", "slower");
    halved.load = 0.5;
    assert_verdict(base, halved, "", "inconclusive");
    made_up doubled = {.samples = "20, 20, 20", .busy_cores = "2, 2, 2", .device = "Chip"};
    assert_verdict(halved, doubled, "", "slower");
    assert_contains(cli_field("comparisons.0.detail"), "processor time");

    base.samples = "0.1, 0.1, 0.1";
    halved.samples = doubled.samples = "0.2, 0.2, 0.2";
    doubled.load = 0.5;
    assert_verdict(base, halved, "", "inconclusive");
    assert_verdict(base, doubled, "", "slower");
}

// On a CPU, the first of a dozen cases and the others take these times, in place of 10.
static void compare_suites(int status, double load, const char *first, const char *others)
{
    remove("base.json");
    remove("new.json");
    for (char name[] = "a"; name[0] < 'a' + 12; name[0]++) {
        made_up result = {name, "10, 10, 10", .device = "Chip", .load = load};
        add_report("base.json", result);
        result.samples = name[0] == 'a' ? first : others;
        add_report("new.json", result);
    }
    cli(status, "gpurun compare base.json new.json # %s beside %s", first, others);
}

TEST(allows_a_host_to_drift_but_not_to_double)
{
    compare_suites(1, 0.5, "17, 17, 17", "10, 10, 10");
    compare_suites(0, 0.5, "17, 17, 17", "12, 12, 12");
    assert_field("comparisons.0.drift", "1.2");
    assert_field("summary.suspect", "1");
    compare_suites(1, 0.5, "15, 15, 15", "9, 9, 9");
    compare_suites(1, 0.5, "20, 20, 20", "20, 20, 20");
    assert_field("summary.slower", "12");
    assert_field("comparisons.0.drift", "1.25");
    compare_suites(1, 0, "14, 14, 14", "10, 10, 10");
    compare_suites(0, 0, "14, 14, 14", "12, 12, 12");
}

TEST(fails_for_what_is_missing_but_not_for_what_is_new)
{
    for (int i = 0; i < 2; i++) {
        add_report("two.json", (made_up){.samples = "1", .index = i});
        add_report("more.json", (made_up){.samples = "1", .name = i ? "scan/9" : NULL});
    }
    add_report("one.json", (made_up){.samples = "1", .index = 3, .host = "another"});
    assert_cli_refuses(1, "1 missing", "gpurun compare more.json one.json");
    assert_field("comparisons.0.name", "scan/9");
    assert_cli_refuses(1, "1 missing", "gpurun compare two.json one.json");
    assert_field("comparisons.0.device_index", "1");
    cli(0, "gpurun compare one.json - < more.json");
    assert_field("summary.text", "No regression: 1 same, 1 new");
}

TEST(puts_different_devices_side_by_side)
{
    add_report("gpu.json", (made_up){.samples = "1"});
    add_report("gpu.json", (made_up){.samples = "1", .name = "only/here"});
    add_report("cpu.json", (made_up){.samples = "50", .device = "Chip"});
    cli(0, "gpurun compare gpu.json cpu.json");
    assert_field("summary.gate", "false");
    assert_field("comparisons.1.ratio", "50");
    assert_field("comparisons.1.new_device", "Chip");
    assert_contains(cli_stderr(), "share no device");
}

TEST(writes_markdown_for_a_pull_request)
{
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "new.json" : "base.json";
        add_report(path, (made_up){.samples = "1"});
        add_report(path, (made_up){.samples = i ? "3" : "1", .name = "a|<b>"});
    }
    cli(1, "gpurun compare base.json new.json --format=markdown");
    assert_contains(cli_stdout(), "**Regression: 1 slower, 1 same**\n\n| name |");
    assert_contains(cli_stdout(), "| a\\|\\<b\\> | slower | 3 |");
    assert_contains(strstr(cli_stdout(), "<details>"), "| add/f32/1024 | same |");
}

TEST(compares_real_runs)
{
    cli(0, "gpurun add --size=1000 > a.json; gpurun bench add/f32/4096 --no-roofline > b.json");
    cli(0, "gpurun compare a.json a.json && gpurun compare b.json b.json");
    cli(0, "gpurun add --size=4096 | gpurun compare b.json - --threshold=100000");
    assert_field("summary.same", "1");
    cli(1, "gpurun bench add/f32/1024 add/f32/4096 --no-roofline --repeat=1 --memory-limit=32K | "
           "gpurun compare b.json -");
    assert_contains(cli_field("comparisons.0.detail"), "does not fit");
    cli(0, "(printf '\\357\\273\\277'; sed 's/$/\\r/' a.json) | gpurun compare a.json -");
    assert_field("comparisons.0.ratio", "1");
}

TEST(names_what_is_wrong_with_a_report)
{
    static const char *const edits[][2] = {
        {"s/\"schema\": 1/\"schema\": 2/", "has schema 2"},
        {"s/\"schema\": 1/\"schema\": \"1\"/", "is not a gpurun report"},
        {"3d", "broken or cut short at line"},
        {"d", "is empty"},
        {"$a garbage", "broken or cut short at line 4"},
        {"s/\"median\": 1/\"median\": -1/", "results[0].time_ms.median is not a time"},
        {"s/\"median\": 1/\"median\": 1e999/", "results[0].time_ms.median is not a time"},
        {"s/time_ms/times/", "results[0].time_ms.median is missing"},
        {"s/\\[1\\]/[\"1\"]/", "results[0].time_ms.samples is not a list"},
        {"s/passed/fine/", "results[0].check.status is not"},
        {"s/\"device\"/\"gadget\"/", "results[0].device.name is missing"},
        {"s/\"host\"/\"probes\"/", "probes is not a list"},
        {"s/results/others/", "has no results"},
    };
    add_report("good.json", (made_up){.samples = "1"});
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        cli(0, "sed '%s' good.json > bad.json", edits[i][0]);
        assert_cli_refuses(2, edits[i][1], "gpurun compare good.json bad.json");
        assert_contains(cli_stderr(), "bad.json");
        assert_cli_refuses(2, edits[i][1], "gpurun report good.json bad.json --output=page.html");
    }
    assert_cli_refuses(2, "UTF-16", "iconv -t UTF-16 good.json | gpurun compare good.json -");
    assert_cli_refuses(2, "64 MiB", "truncate -s 1G big.json; gpurun compare big.json good.json");
    assert_cli_refuses(2, "No such file", "gpurun compare good.json absent.json");
    assert_cli_refuses(2, "Is a directory", "gpurun compare . good.json");
    assert_cli_refuses(2, "two reports", "gpurun compare good.json");
    assert_cli_refuses(2, "10% or 0.1%", "gpurun compare good.json good.json --threshold=0.1");
    assert_cli_refuses(2, "percentage", "gpurun compare good.json good.json --threshold=-5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(weighs_the_change_against_threshold_and_spread),
        files_test(does_not_pass_a_doubtful_slowdown_in_silence),
        files_test(does_not_take_one_process_for_many),
        files_test(tells_a_busy_host_from_slower_code),
        files_test(allows_a_host_to_drift_but_not_to_double),
        files_test(fails_for_what_is_missing_but_not_for_what_is_new),
        files_test(puts_different_devices_side_by_side),
        files_test(writes_markdown_for_a_pull_request),
        files_test(compares_real_runs),
        files_test(names_what_is_wrong_with_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
