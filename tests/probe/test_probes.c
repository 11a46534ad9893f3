// Runs the probes. No figure is held to a value: only their form, and their checks, are.
#include "cli.h"
#include "shapes.h"

#include "probe/catalogue.h"
#include "report/report.h"

#include <string.h>

#define SMALL "--memory-limit=32M"

static const char *text_at(const cJSON *item, const char *path)
{
    const char *text = cJSON_GetStringValue(json_at(item, path));
    expect(text, "%s is no string", path);
    return text;
}

static void assert_curves_are_whole(const cJSON *item)
{
    bool categories = strcmp(text_at(item, "x.scale"), "category") == 0;
    const cJSON *series = json_at(item, "series")->child;
    assert_non_null(series);
    for (; series; series = series->next) {
        const cJSON *point = json_at(series, "points")->child;
        expect(point, "%s has no points", text_at(series, "name"));
        for (double before = 0; point; before = point->child->valuedouble, point = point->next) {
            assert_true(categories ? cJSON_IsString(point->child)
                                   : point->child->valuedouble > before);
            assert_true(cJSON_GetNumberValue(point->child->next) > 0);
        }
    }
}

// Returns how many probes the latest report has. Only those in `may_skip` may be skipped.
static int assert_all_measured(const char *may_skip)
{
    cJSON *report = cJSON_Parse(cli_stdout());
    int count = 0;
    for (const cJSON *item = json_at(report, "probes")->child; item; item = item->next, count++) {
        const char *name = text_at(item, "name"), *finding = text_at(item, "finding");
        note_case("%s: %s", name, finding);
        assert_true(finding[0] && !strchr(finding, '\n'));
        assert_false(strstr(finding, "nan") || strstr(finding, "inf"));
        if (strcmp(text_at(item, "status"), "measured") == 0) {
            assert_curves_are_whole(item);
        } else {
            char word[32];
            snprintf(word, sizeof word, " %s ", name);
            assert_contains(may_skip, word);
            assert_contains(finding, text_at(item, "reason"));
        }
    }
    cJSON_Delete(report);
    return count;
}

TEST(measures_every_probe_or_says_why_not)
{
    cli(0, "gpurun probe " SMALL);
    const char *excused = runs_long_loops() ? " matrix shuffle unit-latency "
                                            : " matrix shuffle unit-latency latency line-size ";
    assert_int_equal(assert_all_measured(excused), 20);
}

TEST(measures_with_the_gpu_schedule)
{
    cli(0, "gpurun probe %s --lanes=32 " SMALL,
        tests_everything() ? "" : "bandwidth coalescing banks shuffle");
    assert_all_measured(" matrix unit-latency ");
}

TEST(runs_the_named_probes_in_order_and_refuses_others)
{
    cli(0, "gpurun probe LAUNCH lanes");
    assert_field("probes.0.name", "launch");
    assert_field("probes.1.name", "lanes");
    assert_null(cli_field("probes.2"));
    assert_cli_refuses(2, "no probe \"lane\"; the probes are: bandwidth",
                       "gpurun probe launch lane");
}

TEST(ignores_kernel_files_in_the_working_directory)
{
    cli(0, "mkdir probe && echo nonsense > probe/commands.cl && gpurun probe launch");
}

TEST(says_why_a_probe_cannot_run)
{
    if (!runs_long_loops())
        skip();
    cli(0, "gpurun probe bandwidth unit-latency matrix shuffle transfers overlap latency "
           "--memory-limit=1M --path=portable --schedule=cpu");
    assert_contains(cli_field("probes.0.reason"), "32 MiB of device memory");
    assert_field("probes.0.series", "[]");
    assert_contains(cli_field("probes.2.reason"), "matrix cores");
    assert_contains(cli_field("probes.3.reason"), "one lane");
    for (char path[] = "probes.0.status"; path[7] < '7'; path[7]++)
        assert_field(path, "skipped");
}

TEST(gives_up_on_a_partner_that_never_answers)
{
    copy_kernels_and_edit("probe/synchronize.cl", "s/ || group == partner;/;/");
    cli(0, "gpurun probe unit-latency --kernel-dir=kernels");
    assert_field("probes.0.status", "skipped");
}

// Each kernel is made to leave out some of its work, as a compiler might.
TEST(catches_work_that_was_left_out)
{
    static const struct {
        const char *name, *file, *script;
    } damages[] = {
        {"bandwidth", "stream", "s/at < share;/at < share - 1;/"},
        {"coalescing", "stream", "s/round += 16/round += 32/"},
        {"line-size", "chase", "s/round = 0/round = 1/"},
        {"banks", "spaces", "s/round = 0/round = 1/"},
        {"lanes", "branches", "s/way = 0/way = 1/"},
        {"barrier", "synchronize", "s/\\[next\\]/[item]/"},
        {"atomics", "synchronize", "s/SPACING, one + round % 2/SPACING, one - 1/"},
        {"registers", "arithmetic", "s/round = 0/round = 1/"},
        {"launch", "commands", "s/++\\*count/*count = 1/"},
        {"transfers", "commands", "s/= ~words/= words/"},
        {"overlap", "commands", "/answers\\[0\\] = value/d"},
    };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        if (strcmp(damages[i].file, "chase") == 0 && !runs_long_loops())
            continue;
        note_case("%s", damages[i].name);
        char file[64];
        snprintf(file, sizeof file, "probe/%s.cl", damages[i].file);
        copy_kernels_and_edit(file, damages[i].script);
        cli(1, "gpurun probe %s --kernel-dir=kernels " SMALL, damages[i].name);
        assert_field("probes.0.status", "failed");
        assert_contains(cli_field("probes.0.reason"), ", not ");
        assert_contains(cli_stderr(), damages[i].name);
    }
}

TEST(keeps_the_other_probes_when_one_does_not_compile)
{
    copy_kernels_and_edit("probe/branches.cl", "5i nonsense here;");
    cli(1, "gpurun probe lanes launch --kernel-dir=kernels");
    assert_contains(cli_field("probes.0.reason"), "probe/branches.cl:5:");
    assert_field("probes.1.status", "measured");
}

TEST(runs_the_matrix_kernel_on_emulated_cores)
{
    cli(0, "gpurun probe matrix --path=portable --lanes=64 --tune=matmul.emulate=1");
    assert_field("probes.0.series.0.name", "mfma, emulated");
    assert_field("probes.0.series.0.points.1.0", "bf16");
    assert_null(cli_field("probes.0.series.0.points.2")); // AMD's have no tf32 or fp8 here
}

TEST(measures_a_roofline)
{
    gpurun_context *context = open_context(.memory_limit = 32 * MIB);
    const gpurun_device *device = gpurun_context_about(context)->device;
    roofline peaks;
    expect(roofline_measure(context, &peaks), "%s", failure_message());
    assert_true(peaks.bandwidth_gb_s > 0 && peaks.gflops[GPURUN_PRECISION_F32] > 0);
    assert_true(peaks.cache_bytes >= (double)device->cache_bytes);
    assert_int_equal(peaks.gflops[GPURUN_PRECISION_F64] > 0, device->fp64);
    assert_true(device->matrix_cores || peaks.gflops[GPURUN_PRECISION_BF16] == 0);
    gpurun_context_close(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(measures_every_probe_or_says_why_not),
        files_test(measures_with_the_gpu_schedule),
        files_test(runs_the_named_probes_in_order_and_refuses_others),
        files_test(ignores_kernel_files_in_the_working_directory),
        files_test(says_why_a_probe_cannot_run),
        files_test(gives_up_on_a_partner_that_never_answers),
        files_test(catches_work_that_was_left_out),
        files_test(keeps_the_other_probes_when_one_does_not_compile),
        cmocka_unit_test(runs_the_matrix_kernel_on_emulated_cores),
        cmocka_unit_test(measures_a_roofline),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
