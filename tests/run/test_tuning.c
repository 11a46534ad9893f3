// `gpurun tune`: its judgement, on invented times, and the tuning files that the library reads.
#include "cli.h"
#include "shapes.h"

#include "report/report.h"
#include "run/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The user's own files are neither read nor written.
static int enter_with_own_files(void **state)
{
    return files_enter(state) || setenv("GPURUN_TUNING", "tuning", 1);
}

#define tuning_test(test) cmocka_unit_test_setup_teardown(test, enter_with_own_files, files_leave)

// A device on which a=2 and b=8 each take off a share of the time, and a=4 is fastest but wrong.
typedef struct {
    double gain, noise;
    const char *elsewhere; // what a=2 is in the other case: "wrong", "slow" or "fine"
    uint64_t seed;
} invention;

static bool measure(void *user, const char *line, const char *tuning, double *ms)
{
    invention *device = user;
    bool other = strcmp(line, "other") == 0, has_a = strstr(tuning, "a=2");
    *ms = 1 + device->noise * (double)(random_next(&device->seed) % 1000) / 1000;
    *ms *= (has_a ? 1 - device->gain : 1) * (strstr(tuning, "b=8") ? 1 - device->gain : 1);
    if (other && has_a && strcmp(device->elsewhere, "slow") == 0)
        *ms *= 3;
    bool wrong = strstr(tuning, "a=4") || (other && has_a && !strcmp(device->elsewhere, "wrong"));
    if (wrong)
        failure_record(EXIT_CHECK_FAILED, "a wrong result");
    *ms *= wrong ? 0.1 : 1;
    return !wrong;
}

// The winner, or else the outcome and its reason.
static const char *tune_on(invention device, double finish_by_ms)
{
    const tunable_algorithm algorithm = {"name", "timed", "a=1,2,4 b=8,16", "", "other\n"};
    tuner search = {measure, &device, INFINITY, finish_by_ms};
    cJSON *entry = cJSON_CreateObject();
    tuner_verdict verdict;
    assert_true(tuner_run(&search, &algorithm, false, entry, &verdict));
    const char *text = verdict.winner ? tuning_text(verdict.winner)
                                      : keep_text("%s: %s", json_string_at(entry, "outcome"),
                                                  json_string_at(entry, "reason"));
    cJSON_Delete(entry);
    return text;
}

TEST(takes_a_winner_only_if_it_is_right_everywhere)
{
    assert_string_equal(tune_on((invention){0.2, 0.05, "fine", 1}, INFINITY), "b=8,a=2");
    assert_contains(tune_on((invention){0.2, 0.05, "wrong", 1}, INFINITY), "fails in `other`");
    assert_contains(tune_on((invention){0.2, 0.05, "slow", 1}, INFINITY), "slows `other`");
    assert_string_equal(tune_on((invention){0.01, 0, "fine", 1}, INFINITY), "defaults: ");
    assert_string_equal(tune_on((invention){0.2, 0, "fine", 1}, 0), "out of time: ");
    keep_release();
}

// The defaults work once, and a=2 always does, at half their time.
static bool measure_until_defaults_break(void *user, const char *line, const char *tuning,
                                         double *ms)
{
    (void)line;
    int *default_runs = user;
    bool is_default = strcmp(tuning, "defaults") == 0;
    *ms = is_default ? 2 : 1;
    return !is_default || ++*default_runs == 1 || fail(EXIT_CHECK_FAILED, "a wrong result");
}

TEST(a_failed_run_of_the_defaults_is_no_won_heat)
{
    const tunable_algorithm algorithm = {"name", "timed", "a=2", "", ""};
    tuner search = {measure_until_defaults_break, &(int){0}, INFINITY, INFINITY};
    cJSON *entry = cJSON_CreateObject();
    tuner_verdict verdict;
    assert_true(tuner_run(&search, &algorithm, false, entry, &verdict));
    assert_null(verdict.winner);
    assert_contains(json_string_at(entry, "reason"), "the defaults failed: a wrong result");
    cJSON_Delete(entry);
    keep_release();
}

TEST(seldom_takes_noise_for_a_win)
{
    int fooled = 0;
    for (uint64_t seed = 0; seed < 1000; seed++)
        fooled += !strstr(tune_on((invention){0, 0.5, "fine", seed}, INFINITY), "defaults: ");
    assert_in_range(fooled, 0, 10);
    keep_release();
}

static void store(const char *tuning)
{
    gpurun_context *context = open_context(0);
    assert_ok(gpurun_tuning_store(context, tuning));
    gpurun_context_close(context);
}

// The tuning shows in the groups that a kernel is launched with.
static long launched_items(const char *options)
{
    cli(0,
        "gpurun reduce --size=4M --repeat=1 --trace=trace.json %s > report.json && "
        "grep -m1 '\"cat\":\"kernel\"' trace.json | sed 's/,$//'",
        options);
    return strtol(cli_field("args.global.0"), NULL, 10);
}

TEST(the_library_uses_what_is_stored)
{
    long usual = launched_items(""), tuned = launched_items("--tune=reduce.groups=1");
    assert_int_not_equal(usual, tuned);
    store("reduce.groups=1,scan.steps=8");
    assert_int_equal(launched_items(""), tuned);
    assert_int_equal(launched_items("--tune=defaults"), usual);
    assert_int_equal(launched_items("--tune=reduce.steps=8"), usual);
    cli(0, "gpurun tune --show");
    assert_field("files.0.parameters", "reduce.groups=1,scan.steps=8");
    cli(0, "gpurun tune --show --lanes=4");
    assert_field("files.0.state", "absent");
    cli(0, "GPURUN_TUNING=off gpurun tune --show");
    assert_field("files.0.parameters", "");

    cli(0, "gpurun tune reduce --reset");
    assert_field("files.0.parameters", "scan.steps=8");
    cli(0, "gpurun tune --reset");
    assert_field("files.0.state", "absent");
    store("reduce.groups=100000"); // as if a later release had lowered the limit
    assert_int_equal(launched_items(""), usual);
}

TEST(a_stale_or_broken_file_is_ignored)
{
    long usual = launched_items("");
    static const char *const cases[][2] = {
        {"sed -i 's/\"driver\":\\t\"/&old /'", "stale"},
        {"sed -i '/schema/s/1/2/'", "stale"},
        {"sed -i '/reduce.groups/s/1/2/'", "broken"},
        {"sed -i '/reduce.groups/s/1/\"many\"/'", "broken"},
        {"truncate -s 90", "broken"},
        {"truncate -s 0", "broken"},
        {"truncate -s 1G", "broken"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        store("reduce.groups=1");
        cli(0, "%s tuning/*.json && gpurun tune --show", cases[i][0]);
        assert_field("files.0.state", cases[i][1]);
        assert_int_equal(launched_items(""), usual);
    }
}

TEST(tunes_from_the_command_line)
{
    store("scan.steps=8");
    cli(0, "gpurun tune add --size=64K");
    assert_field("tuning.0.name", "add");
    assert_field("tuning.0.points.0.parameters", "defaults");
    assert_non_null(cli_field("tuning.0.points.2.median_ms"));
    assert_null(cli_field("tuning.1"));
    assert_contains(cli_field("files.0.parameters"), "scan.steps=8");

    if (runs_long_loops()) {
        cli(0, "gpurun tune raytrace --schedule=cpu");
        assert_field("tuning.0.points", "[]");
        assert_field("tuning.0.outcome", "defaults");
    }

    assert_cli_refuses(2, "sort/radix", "gpurun tune subtract");
    assert_cli_refuses(2, "name those to tune", "gpurun tune --size=1M");
    assert_cli_refuses(2, "above zero", "gpurun tune --budget=0");
    assert_cli_refuses(2, "no place", "GPURUN_TUNING=off gpurun tune add");
    assert_cli_refuses(2, "cannot write", "GPURUN_TUNING=/dev/null/x gpurun tune add");
}

TEST(a_misspelt_parameter_is_refused_before_any_work)
{
    assert_cli_refuses(2, "there are reduce.group, ",
                       "gpurun reduce absent.npy --tune=reduce.stpes=2");
}

// Each candidate alone. In every case of its algorithm, that takes long, so only if asked.
static void check_candidates(const tunable_algorithm *algorithm, const char *axes, bool runs)
{
    for (const setting *axis = tuning_settings(axes, " "); axis; axis = axis->next) {
        for (const setting *value = setting_split(axis->value); value; value = value->next) {
            const char *tuning = keep_text("%s=%s", axis->name, value->name);
            assert_ok(gpurun_tuning_check(tuning));
            for (char *rest = keep_text("%s", algorithm->others); runs && rest && *rest;)
                cli(0, "gpurun %s --repeat=1 --tune=%s", strsep(&rest, "\n"), tuning);
        }
    }
}

TEST(every_candidate_is_legal)
{
    bool on_cpu = gpurun_context_about(default_context())->schedule == GPURUN_SCHEDULE_CPU;
    for (const tunable_algorithm *each = tunable_algorithms; each->name; each++) {
        check_candidates(each, each->gpu_axes, tests_everything() && !on_cpu);
        check_candidates(each, each->cpu_axes, tests_everything() && on_cpu);
    }
    keep_release();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tuning_test(takes_a_winner_only_if_it_is_right_everywhere),
        tuning_test(seldom_takes_noise_for_a_win),
        tuning_test(a_failed_run_of_the_defaults_is_no_won_heat),
        tuning_test(the_library_uses_what_is_stored),
        tuning_test(a_stale_or_broken_file_is_ignored),
        tuning_test(tunes_from_the_command_line),
        tuning_test(a_misspelt_parameter_is_refused_before_any_work),
        tuning_test(every_candidate_is_legal),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
