// Reading .npy and raw files, and telling the formats apart.
#include "files.h"
#include "formats/element.h"
#include "formats/spool.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER(descr, order, shape)                                                                \
    "{'descr': '" descr "', 'fortran_order': " order ", 'shape': " shape ", }"

static const char one_to_six[] = "\1\0\2\0\3\0\4\0\5\0\6\0"; // as <i2

// Writes a.npy, with its data `offset` bytes into the file.
static void write_npy(int version, const char *header, int offset, const void *data, size_t size)
{
    FILE *file = fopen("a.npy", "wb");
    int length = offset - (version == 1 ? 10 : 12);
    fprintf(file, "\x93NUMPY%c%c%c%c", version, 0, length & 0xff, length >> 8);
    if (version != 1)
        fwrite("\0", 1, 2, file);
    fprintf(file, "%-*s\n", length - 1, header);
    fwrite(data, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

static void reads_every_layout(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEADER("<i2", "False", "(2, 3)"), "i16 [2 3] 1 2 3 4 5 6"},
        {HEADER("<i2", "False", "(2L, 3L)"), "i16 [2 3] 1 2 3 4 5 6"},
        {HEADER("<i2", "True", "(2, 3)"), "i16 [2 3] 1 3 5 2 4 6"},
        {HEADER(">u2", "True", "(2, 1, 2)"), "u16 [2 1 2] 256 768 512 1024"},
        {HEADER(">i4", "False", "(1,)"), "i32 [1] 16777728"},
        {HEADER("|b1", "False", "(2,)"), "bool [2] 1 0"},
        {HEADER("<i2", "False", "()"), "i16 [] 1"},
        {HEADER(">f8", "True", "(3, 0, 2)"), "f64 [3 0 2]"},
        {"{\"shape\":(2,),\"fortran_order\":False,u'descr':u'<u2'}", "u16 [2] 1 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (int version = 1; version <= 3; version++) {
            for (int offset = 128; offset <= 129; offset++) {
                write_npy(version, cases[i][0], offset, one_to_six, 12);
                assert_loads("a.npy", 0, cases[i][1]);
            }
        }
    }
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEADER("<c8", "False", "(1,)"), "complex"},
        {HEADER("|O", "False", "(1,)"), "Python objects"},
        {HEADER("<f16", "False", "(1,)"), "'<f16'"},
        {"{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (1,)}", "record"},
        {HEADER("<i2", "False", "(7,)"), "needs 14 bytes of data, and it has 12"},
        {HEADER("<f8", "True", "(1000000, 1000000)"), "cut short"},
        {HEADER("<i2", "False", "(-1,)"), "negative"},
        {HEADER("<i2", "False", "(4294967296, 4294967296)"), "impossible shape"},
        {HEADER("<i2", "False", "(18446744073709551617,)"), "impossible shape"},
        {HEADER("<i2", "False", "(1.5,)"), "damaged"},
        {"{'descr': '<i2', 'shape': (1,)}", "damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_npy(1, cases[i][0], 128, one_to_six, 12);
        assert_refused("a.npy", 0, cases[i][1]);
    }
    write_npy(4, HEADER("<i2", "False", "()"), 128, one_to_six, 2);
    assert_refused("a.npy", 0, "version 4.0");
    write_npy(1, HEADER("|b1", "False", "(3,)"), 128, one_to_six, 3);
    assert_refused("a.npy", 0, "other than 0 and 1");
    write_npy(1, HEADER("<i2", "False", "()"), 128, "\1\0\x93NUMPY", 8);
    assert_refused("a.npy", 0, "more than one array");
    for (off_t size = 129; size >= 0; size--) {
        assert_int_equal(truncate("a.npy", size), 0);
        assert_refused("a.npy", 0, size >= 6 ? "cut short" : "not a .npy file");
    }
}

static void never_converts_the_type(void **state)
{
    (void)state;
    write_npy(1, HEADER("<f4", "False", "(2,)"), 128, (float[]){1.5F, 0.1F}, 8);
    assert_loads("a.npy", GPURUN_F32, "f32 [2] 1.5 0.1");
    assert_refused("a.npy", GPURUN_I32, "holds f32, not i32");
    assert_refused("a.npy", GPURUN_BF16, "element 1");
}

// The array is too large to stay in memory, and its extents are odd.
static void transposes_through_a_temporary_file(void **state)
{
    (void)state;
    enum { X = 301, Y = 7, Z = 4099, COUNT = X * Y * Z };
    assert_true(COUNT * sizeof(uint32_t) > SPOOL_MEMORY_LIMIT);
    uint32_t *values = malloc(COUNT * sizeof *values);
    for (uint32_t i = 0; i < COUNT; i++)
        values[i] = (i % X * Y + i / X % Y) * Z + i / (X * Y);
    write_npy(1, HEADER("<u4", "True", "(301, 7, 4099)"), 128, values, COUNT * sizeof *values);
    free(values);

    host_array array;
    assert_true(array_load("a.npy", 0, &array));
    uint32_t right = 0;
    while (right < COUNT && ((const uint32_t *)array.data)[right] == right)
        right++;
    array_free(&array);
    assert_int_equal(right, COUNT);

    files_limit_size(1 << 20);
    assert_refused("a.npy", 0, "set TMPDIR");
}

static void chooses_the_format(void **state)
{
    (void)state;
    write_npy(1, HEADER("<i2", "False", "(1,)"), 128, one_to_six, 2);
    assert_int_equal(rename("a.npy", "npy.bin"), 0);
    assert_loads("npy.bin", 0, "i16 [1] 1");

    files_write("a.RAW", one_to_six, 6);
    assert_loads("a.RAW", GPURUN_U16, "u16 [3] 1 2 3");
    assert_refused("a.RAW", 0, "--type");
    assert_refused("a.RAW", GPURUN_F32, "6 bytes");
    files_write("empty.bin", "", 0);
    assert_loads("empty.bin", GPURUN_F32, "f32 [0]");
    files_write("a.txt", one_to_six, 6);
    assert_refused("a.txt", GPURUN_U16, "not UTF-8 text");

    files_write_text("a.npz", "PK\3\4");
    assert_refused("a.npz", 0, "zip");
    files_write_text("a.csv.gz", "\x1f\x8b\x08");
    assert_refused("a.csv.gz", GPURUN_U8, "gzip");
    assert_refused("missing.npy", 0, "No such file");
    assert_refused(".", 0, "directory");
}

static void pipe_to_stdin(const char *bytes, size_t size)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], bytes, size), size);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
}

static void reads_stdin(void **state)
{
    (void)state;
    pipe_to_stdin("1 2\n", 4);
    assert_loads("-", GPURUN_U16, "u16 [2] 1 2");
    pipe_to_stdin(one_to_six, 4);
    assert_loads("-", GPURUN_U16, "u16 [2] 1 2");
    pipe_to_stdin(one_to_six, 4);
    assert_refused("-", 0, "--type");
}

static const char *real_file(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/npy/%s.npy", getenv("GPURUN_TEST_DATA"), name);
    return path;
}

static void agrees_with_numpy_on_real_files(void **state)
{
    (void)state;
    if (!getenv("GPURUN_TEST_DATA"))
        skip();
    const char *counting =
        "f64 [2 3 4] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23";
    assert_loads(real_file("example_f64_little_endian_standard"), 0, counting);
    assert_loads(real_file("example_f64_big_endian_standard"), 0, counting);
    assert_loads(real_file("python3"), 0, "f64 [2] 1 1");
    assert_loads(real_file("data_float32_scalar_corder"), 0, "f32 [] 42");
    assert_loads(real_file("data_float32_2x3_forder"), 0, "f32 [2 3] 0 2 4 1 3 5");
    assert_loads(real_file("nans_inf"), 0, "f64 [4] nan -inf 0 inf");
    assert_loads(real_file("10-int64"), 0, "i64 [10] 178 229 62 38 126 231 43 30 103 112");
    assert_loads(real_file("bool"), 0, "bool [2] 1 0");
    assert_refused(real_file("10-complex64"), 0, "complex");
    assert_refused(real_file("structured"), 0, "record");

    host_array array;
    assert_true(array_load(real_file("65x65-float16"), GPURUN_F16, &array));
    double sum = 0;
    for (size_t i = 0; i < array.count; i++)
        sum += f16_to_float(((const uint16_t *)array.data)[i]);
    array_free(&array);
    assert_true(sum == 534198.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(reads_every_layout),
        files_test(names_what_is_wrong),
        files_test(never_converts_the_type),
        files_test(transposes_through_a_temporary_file),
        files_test(chooses_the_format),
        files_test(reads_stdin),
        cmocka_unit_test(agrees_with_numpy_on_real_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
