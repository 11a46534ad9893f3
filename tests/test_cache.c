// The cache of compiled programs. Each test starts with an empty one, in its own folder.
#include "cli.h"
#include "shapes.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static const char source[] = "#include \"answer.h\"\n"
                             "kernel void k(global int *out) { *out = ANSWER; }\n";

static int enter_empty_cache(void **state)
{
    default_context(); // first, so that the driver's own cache stays where it is
    char folder[PATH_MAX];
    if (files_enter(state) || !getcwd(folder, sizeof folder))
        return -1;
    files_write_text("answer.h", "#define ANSWER 1\n");
    return setenv("XDG_CACHE_HOME", folder, 1);
}

#define cache_test(test) cmocka_unit_test_setup_teardown(test, enter_empty_cache, files_leave)
#define ANSWER(...)                                                                                \
    answer_of(default_context(), build_kernel(default_context(), .source = source, __VA_ARGS__))

static int answer(void)
{
    return ANSWER(.no_cache = false);
}

typedef struct {
    size_t count;
    char first[PATH_MAX];
    struct stat status; // of the first
} listing;

static listing entries(void)
{
    glob_t found;
    listing list = {0};
    if (glob("gpurun/programs/*", 0, NULL, &found) == 0) {
        list.count = found.gl_pathc;
        snprintf(list.first, sizeof list.first, "%s", found.gl_pathv[0]);
        assert_int_equal(stat(list.first, &list.status), 0);
    }
    globfree(&found);
    return list;
}

// A miss would rename a new file into the entry's place.
static void assert_hit(void)
{
    listing before = entries();
    assert_int_equal(before.count, 1);
    assert_int_equal(answer(), 1);
    assert_int_equal(entries().count, 1);
    assert_int_equal(entries().status.st_ino, before.status.st_ino);
}

TEST(stores_once_and_then_hits)
{
    assert_int_equal(ANSWER(.no_cache = true), 1);
    assert_int_equal(entries().count, 0);
    assert_int_equal(answer(), 1);
    assert_hit();
}

TEST(misses_when_a_header_or_an_option_changes)
{
    assert_int_equal(answer(), 1);
    files_write_text("answer.h", "#define ANSWER VALUE\n");
    assert_int_equal(ANSWER(.options = "-DVALUE=2"), 2);
    assert_int_equal(ANSWER(.options = "-DVALUE=3"), 3);
    assert_int_equal(entries().count, 3);
}

static void assert_repaired(void)
{
    ino_t damaged = entries().status.st_ino;
    assert_int_equal(answer(), 1);
    assert_int_not_equal(entries().status.st_ino, damaged);
    assert_hit();
}

TEST(replaces_cut_and_corrupt_entries)
{
    assert_int_equal(answer(), 1);
    listing list = entries();
    off_t lengths[] = {0, 5, list.status.st_size / 2};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        assert_int_equal(truncate(list.first, lengths[i]), 0);
        assert_repaired();
    }
    cli(0, "printf damage | dd of=%s bs=1 seek=100 conv=notrunc", list.first);
    assert_repaired();
}

TEST(never_runs_another_programs_entry)
{
    files_write_text("answer.h", "#define ANSWER 2\n");
    assert_int_equal(answer(), 2);
    assert_int_equal(rename(entries().first, "other"), 0);
    files_write_text("answer.h", "#define ANSWER 1\n");
    assert_int_equal(answer(), 1);
    assert_int_equal(rename("other", entries().first), 0);
    assert_repaired();
}

TEST(removes_entries_that_are_long_unused)
{
    files_write_text("gpurun/programs/old", "");
    files_write_text("gpurun/programs/recent", "");
    assert_int_equal(utime("gpurun/programs/old", &(struct utimbuf){1000, 1000}), 0);
    assert_int_equal(answer(), 1);
    assert_int_not_equal(access("gpurun/programs/old", F_OK), 0);
    assert_int_equal(access("gpurun/programs/recent", F_OK), 0);
}

TEST(is_shared_by_concurrent_processes)
{
    cli(0, "for i in 1 2 3; do gpurun add --size=100 > $i.json & jobs=\"$jobs $!\"; done;"
           "for job in $jobs; do wait $job || exit; done");
    listing before = entries();
    cli(0, "gpurun add --size=100");
    assert_result("check.status", "passed");
    assert_int_equal(entries().count, before.count);
    assert_int_equal(entries().status.st_ino, before.status.st_ino);
    cli(0, "! ls gpurun/programs | grep -F ."); // no temporary file is left
}

// Permissions do not stop root, so a file stands where a folder should be too.
TEST(is_not_needed)
{
    files_write_text("gpurun", "");
    assert_int_equal(answer(), 1);
    cli(0, "mkdir -p home tmp taken/.cache && chmod a-w home && touch taken/.cache/pocl");
    static const char *const homes[] = {"home", "answer.h/home", "taken"};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        cli(0, "unset XDG_CACHE_HOME; HOME=$PWD/%s TMPDIR=$PWD/tmp gpurun add --size=100",
            homes[i]);
        assert_result("check.status", "passed");
    }
    assert_int_equal(rmdir("tmp"), 0); // it is empty again
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cache_test(stores_once_and_then_hits),
        cache_test(misses_when_a_header_or_an_option_changes),
        cache_test(replaces_cut_and_corrupt_entries),
        cache_test(never_runs_another_programs_entry),
        cache_test(removes_entries_that_are_long_unused),
        cache_test(is_shared_by_concurrent_processes),
        cache_test(is_not_needed),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
