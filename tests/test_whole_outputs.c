// A full disk, a closed pipe or a signal leaves no part of a file, and harms no old one.
#include "cli.h"

#include "depth/cloud.h"
#include "depth/map_store.h"
#include "runtime/cache.h"
#include "runtime/context.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool drafts_have_names;

// Without /proc, drafts are made as on a file system that has no O_TMPFILE, such as NFS.
int access(const char *name, int type)
{
    bool hidden = drafts_have_names && strcmp(name, "/proc/self/fd") == 0;
    return hidden ? -1 : faccessat(AT_FDCWD, name, type, 0);
}

// Calls `meanwhile`, if any, when the file is written but not yet committed.
static bool save(const char *path, void (*meanwhile)(void))
{
    enum { SIDE = 64 };
    static const float values[SIDE * SIDE];
    static gpurun_point points[SIDE] = {{.views = 1}};
    cloud fused = {0};
    array_writer *writer = NULL;
    bool done = names_a_cloud(path) ? cloud_open(&fused, path) && cloud_add(&fused, points, SIDE)
                                    : array_writer_open(path, GPURUN_F32,
                                                        &(array_shape){2, {SIDE, SIDE}}, &writer) &&
                                          array_writer_append(writer, values, COUNT_OF(values));
    if (meanwhile)
        meanwhile();
    done = done && (writer ? array_writer_commit(writer) : cloud_commit(&fused));
    array_writer_close(writer);
    cloud_close(&fused);
    return done;
}

static const char *const formats[] = {"a.npy", "a.bin", "a.csv", "a.pfm", "a.ply", "a.png"};

TEST(a_full_disk_leaves_the_old_file_in_each_format)
{
    files_limit_size(64);
    for (size_t i = 0; i < 2 * COUNT_OF(formats); i++) {
        const char *path = formats[i / 2];
        drafts_have_names = i % 2;
        files_write_text(path, "old");
        assert_false(save(path, NULL));
        assert_bad_input("File too large");
        assert_file_holds(path, "old");
        assert_int_equal(files_count(), i / 2 + 1);
    }
}

static int ending;

static void *signal_this_thread(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    raise(ending);
    return unused;
}

// The signal goes to another thread, as it may when a driver has started some.
static void end_now(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, signal_this_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

// Returns the signal that ended the child, or 0.
static int in_child(void (*work)(const char *path), const char *path)
{
    pid_t child = fork();
    if (child == 0) {
        signal(ending, SIG_DFL); // a shell's background job ignores Ctrl-C
        output_files_guard();
        work(path);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void save_and_end(const char *path)
{
    save(path, end_now);
}

TEST(a_signal_leaves_the_old_file_in_each_format)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        files_write_text(formats[i], "old");
        for (size_t j = 0; j < COUNT_OF(signals); j++) {
            ending = signals[j];
            drafts_have_names = ending != SIGKILL;
            note_case("%s, signal %d", formats[i], ending);
            assert_int_equal(in_child(save_and_end, formats[i]), ending);
            assert_file_holds(formats[i], "old");
            assert_int_equal(files_count(), i + 1);
        }
    }
}

static bool ends_at_rename;

int rename(const char *old, const char *new)
{
    int result = renameat(AT_FDCWD, old, AT_FDCWD, new);
    if (ends_at_rename)
        end_now();
    return result;
}

// With a `blocker`, a folder takes that name before the commit.
static bool save_both(const char *blocker)
{
    array_writer *writers[2] = {0};
    bool done = true;
    for (int i = 0; done && i < 2; i++)
        done = array_writer_open(i ? "values.txt" : "keys.txt", GPURUN_I32, &(array_shape){0},
                                 &writers[i]) &&
               array_writer_append(writers[i], &i, 1);
    done = done && (!blocker || mkdir(blocker, 0700) == 0) && array_writers_commit(writers, 2);
    array_writer_close(writers[0]);
    array_writer_close(writers[1]);
    return done;
}

static void save_both_and_end(const char *blocker)
{
    ends_at_rename = true;
    save_both(blocker);
}

TEST(two_outputs_appear_together_or_not_at_all)
{
    drafts_have_names = false;
    assert_false(save_both("values.txt"));
    assert_bad_input("cannot write values.txt");
    assert_int_equal(rmdir("values.txt"), 0);
    assert_int_equal(files_count(), 0);

    files_write_text("keys.txt", "old");
    assert_false(save_both("values.txt"));
    assert_bad_input("cannot write values.txt");
    assert_file_holds("keys.txt", "old");
    assert_int_equal(rmdir("values.txt"), 0);

    ending = SIGINT;
    assert_int_equal(in_child(save_both_and_end, NULL), SIGINT);
    assert_file_holds("keys.txt", "0\n");
    assert_file_holds("values.txt", "1\n");
    assert_int_equal(files_count(), 2);
}

TEST(a_full_disk_leaves_a_folder_of_maps_as_it_was)
{
    dataset set = {0};
    map_store store;
    host_array map;
    assert_true(dataset_generate(&set, 2, 16, 16, 0) && map_store_open(&store, &set, ".", "pfm"));
    assert_true(map_allocate(set.cameras, &map));
    files_write_text("view0.depth.pfm", "old");
    files_limit_size(2000); // the depths fit, and the normals do not
    assert_false(map_store_put(&store, 0, 7, &map));
    assert_bad_input("view0.normals.pfm: File too large");
    assert_false(map_store_has(&store, 0, 7));
    assert_file_holds("view0.depth.pfm", "old");
    assert_int_equal(files_count(), 1);
    array_free(&map);
    map_store_close(&store);
    dataset_close(&set);
}

TEST(a_full_disk_leaves_the_tuning_file)
{
    gpurun_device device = {0};
    gpurun_context context = {.info = {.device = &device, .path = "", .tuning_file = "a.json"}};
    files_write_text("a.json", "old");
    files_limit_size(64);
    assert_fails(GPURUN_INVALID, "cannot write a.json", gpurun_tuning_store(&context, ""));
    assert_file_holds("a.json", "old");
    assert_int_equal(files_count(), 1);
}

TEST(a_full_disk_leaves_an_entry_of_the_cache)
{
    static const char large[256];
    char found[sizeof large];
    cache_key key = {.low = getpid()};
    gpurun_cache_store(key, "old", 4);
    files_limit_size(64);
    gpurun_cache_store(key, large, sizeof large);
    assert_int_equal(gpurun_cache_read(key, found, sizeof found), 4);
    assert_string_equal(found, "old");
}

#define REPORT "\"$GPURUN_TEST_SOURCE\"/docs/reports/pocl-probe.json"

TEST(a_full_disk_leaves_the_old_page_and_trace)
{
    files_write_text("old", "old");
    assert_cli_refuses(2, "old: File too large", "ulimit -f 2; gpurun report %s --output=old",
                       REPORT);
    // No file may grow at all, so the message needs a pipe.
    cli(0, "(ulimit -f 0; gpurun report %s --output=/dev/null --trace=old 2>&1) | cat", REPORT);
    assert_contains(cli_stdout(), "old: File too large");
    assert_cli_refuses(2, "added to", "gpurun report %s --output=/dev/stdout >>old", REPORT);
    assert_file_holds("old", "old");
    assert_int_equal(files_count(), 1);
}

TEST(sorting_in_place_survives_its_other_output)
{
    cli(0, "seq 40000 -1 1 >keys.txt && cp keys.txt values.txt && mkfifo pipe && echo old >trace");
    const char *sort = "gpurun sort keys.txt --values=values.txt --type=u32 --output=keys.txt "
                       "--trace=trace --values-output";
    assert_cli_refuses(2, "No space left", "%s=/dev/full", sort);
    // The pipe holds less than the result, so gpurun is still writing when its reader acts.
    cli(0, "%s=pipe & head -c1 pipe; ! wait $!", sort);
    cli(0, "%s=pipe & { head -c1; kill $!; ! wait $!; } <pipe", sort);
    cli(0, "%s=pipe & { head -c1; kill -KILL $!; ! wait $!; } <pipe", sort);
    cli(0, "cmp keys.txt values.txt");
    assert_file_holds("trace", "old\n");
    assert_int_equal(files_count(), 4);
}

TEST(run_saves_all_or_nothing_and_only_data)
{
    files_write_text("k.cl", "kernel void k(global int *a, global int *b) { a[0] += b[0] = 1; }");
    files_write_text("a.txt", "5\n");
    const char *run = "gpurun run k.cl --global=1 --arg=a=a.txt --arg=b='i32[2]' --save=a=a.txt";
    assert_cli_refuses(2, "No space left", "%s --save=b=/dev/full", run);
    assert_file_holds("a.txt", "5\n");
    // There is a warning, as b is partly poison. With stderr closed, it must not land in a file.
    cli(0, "%s --save=b=b.txt 2>&-", run);
    assert_file_holds("a.txt", "6\n");
    assert_cli_refuses(2, "cannot write the report", "%s --format=junit >/dev/full", run);
    assert_int_equal(files_count(), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(a_full_disk_leaves_the_old_file_in_each_format),
        files_test(a_signal_leaves_the_old_file_in_each_format),
        files_test(two_outputs_appear_together_or_not_at_all),
        files_test(a_full_disk_leaves_a_folder_of_maps_as_it_was),
        files_test(a_full_disk_leaves_the_tuning_file),
        files_test(a_full_disk_leaves_an_entry_of_the_cache),
        files_test(a_full_disk_leaves_the_old_page_and_trace),
        files_test(sorting_in_place_survives_its_other_output),
        files_test(run_saves_all_or_nothing_and_only_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
