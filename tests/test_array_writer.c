// Writing arrays, and output files that appear whole or not at all.
#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const int32_t values[] = {1, -2, 3, 4, 5, 6};
static const array_shape matrix = {2, {2, 3}}, pair = {1, {2}};

// Appends one element at a time, so that rows span several calls.
static bool save(const char *path, gpurun_type type, const array_shape *shape, const void *data,
                 size_t count)
{
    array_writer *writer;
    bool saved = array_writer_open(path, type, shape, &writer);
    for (size_t i = 0; saved && i < count; i++)
        saved = array_writer_append(writer, (const char *)data + i * gpurun_type_size(type), 1);
    saved = saved && array_writer_commit(writer);
    array_writer_close(writer);
    return saved;
}

static void writes_each_format(void **state)
{
    (void)state;
    static const char *const texts[][2] = {
        {"a.txt", "1 -2 3\n4 5 6\n"},
        {"a.CSV", "1,-2,3\n4,5,6\n"},
        {"a.tsv", "1\t-2\t3\n4\t5\t6\n"},
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_true(save(texts[i][0], GPURUN_I32, &matrix, values, 6));
        assert_file_holds(texts[i][0], texts[i][1]);
    }
    assert_true(save("a.bin", GPURUN_I32, &matrix, values, 6));
    assert_loads("a.bin", GPURUN_I32, "i32 [6] 1 -2 3 4 5 6");
    assert_true(save("a.npy", GPURUN_I32, &matrix, values, 6));
    assert_loads("a.npy", 0, "i32 [2 3] 1 -2 3 4 5 6");
    assert_true(save("a.npy", GPURUN_I32, &(array_shape){0}, values, 1));
    assert_loads("a.npy", 0, "i32 [] 1");
    assert_true(save("a.npy", GPURUN_U8, &(array_shape){2, {3, 0}}, values, 0));
    assert_loads("a.npy", 0, "u8 [3 0]");
    assert_false(save("a.gif", GPURUN_I32, &matrix, values, 6));
    assert_bad_input(".npy, .bin, .raw, .txt, .csv or .tsv");
}

static void widens_bf16_in_npy(void **state)
{
    (void)state;
    assert_true(save("a.npy", GPURUN_BF16, &pair, (uint16_t[]){0x3fc0, 0xc000}, 2));
    assert_loads("a.npy", 0, "f32 [2] 1.5 -2");
    assert_loads("a.npy", GPURUN_BF16, "bf16 [2] 1.5 -2");
}

static void a_failure_leaves_the_old_file(void **state)
{
    (void)state;
    files_write_text("a.npy", "old");
    assert_false(save("a.npy", GPURUN_I32, &matrix, values, 5));
    assert_bad_input("only 5 of its 6 elements");
    assert_false(save("a.npy", GPURUN_I32, &pair, values, 3));
    assert_bad_input("more than the 2 elements");
    assert_false(save("missing/a.npy", GPURUN_I32, &pair, values, 2));
    assert_bad_input("missing/a.npy: No such file");
    files_limit_size(100);
    assert_false(save("a.npy", GPURUN_I32, &pair, values, 2));
    assert_bad_input("cannot write a.npy: File too large");
    assert_file_holds("a.npy", "old");
    assert_int_equal(files_count(), 1);
}

static void keeps_links_and_permissions(void **state)
{
    (void)state;
    assert_int_equal(symlink("target.txt", "link.txt"), 0);
    assert_true(save("link.txt", GPURUN_I32, &matrix, values, 6));
    assert_int_equal(chmod("target.txt", 0640), 0);
    assert_true(save("link.txt", GPURUN_I32, &pair, values, 2));
    assert_file_holds("target.txt", "1\n-2\n");
    struct stat status;
    assert_int_equal(stat("target.txt", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
    assert_int_equal(files_count(), 2);
}

static void may_replace_its_input(void **state)
{
    (void)state;
    host_array input;
    assert_true(save("a.npy", GPURUN_I32, &matrix, values, 6));
    assert_true(array_load("a.npy", 0, &input));
    assert_true(save("a.npy", GPURUN_I32, &pair, (const int32_t *)input.data + 4, 2));
    assert_memory_equal(input.data, values, sizeof values);
    array_free(&input);
    assert_loads("a.npy", 0, "i32 [2] 5 6");
}

static void writes_into_a_fifo(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("a.txt", 0600), 0);
    int reader = open("a.txt", O_RDONLY | O_NONBLOCK);
    assert_true(save("a.txt", GPURUN_I32, &pair, values, 2));
    char text[16] = {0};
    assert_int_equal(read(reader, text, sizeof text - 1), 5);
    close(reader);
    assert_string_equal(text, "1\n-2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(writes_each_format),
        files_test(widens_bf16_in_npy),
        files_test(a_failure_leaves_the_old_file),
        files_test(keeps_links_and_permissions),
        files_test(may_replace_its_input),
        files_test(writes_into_a_fifo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
