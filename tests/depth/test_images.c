// PNG, JPEG and PFM as arrays.
#include "files.h"
#include "formats/colour_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"

// Whole files, in hexadecimal.
static const char grey_1_bit[] =
    "89504e470d0a1a0a0000000d4948445200000003000000010100000000339b29190000000a49444154789c635800"
    "0000a200a1dc8db1cc0000000049454e44ae426082";
static const char grey_16_bits_with_gamma[] =
    "89504e470d0a1a0a0000000d494844520000000200000001100000000081d9fc150000000467414d41000186a031"
    "e8965f0000000d49444154789c636064facf0000020d0103a4b6d6ac0000000049454e44ae426082";
static const char grey_palette[] =
    "89504e470d0a1a0a0000000d4948445200000003000000010203000000668efc2700000009504c54450000008080"
    "80ffffffc1d2dda30000000a49444154789c63980000009200911222fb7b0000000049454e44ae426082";
static const char colour_palette[] =
    "89504e470d0a1a0a0000000d4948445200000002000000010403000000060c62b900000006504c54450102030405"
    "0695536f480000000a49444154789c6310000000120011a556c74e0000000049454e44ae426082";
static const char interlaced[] =
    "89504e470d0a1a0a0000000d494844520000000200000002080000000120da626e0000000f49444154789c636064"
    "606260660100001f000b9362c4540000000049454e44ae426082";
static const char huge[] =
    "89504e470d0a1a0a0000000d494844520000ea600000ea600800000000a5b92a9e0000000a49444154789c636000"
    "000002000148afa4710000000049454e44ae426082";
static const char jpeg[] =
    "ffd8ffe000104a46494600010100000100010000ffdb004300010101010101010101010101010101010101010101"
    "01010101010101010101010101010101010101010101010101010101010101010101010101010101010101ffc000"
    "0b080001000201011100ffc40014000100000000000000000000000000000009ffc4001410010000000000000000"
    "0000000000000000ffda0008010100003f0019dfffd9";

static void write_hex(const char *path, const char *hex, size_t left_off)
{
    uint8_t bytes[256];
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    files_write(path, bytes, size - left_off);
}

static void skip_unless_readable(const char *hex)
{
    host_array array;
    write_hex("probe", hex, 0);
    bool missing = !array_load("probe", 0, &array) && strstr(failure_message(), "built without");
    array_free(&array);
    failure_clear();
    if (missing)
        skip();
}

static bool save(const char *path, gpurun_type type, array_shape shape, const void *data,
                 size_t count)
{
    array_writer *writer;
    bool saved =
        array_writer_open(path, type, &shape, &writer) && array_writer_append(writer, data, 1) &&
        array_writer_append(writer, (const char *)data + gpurun_type_size(type), count - 1) &&
        array_writer_commit(writer);
    array_writer_close(writer);
    return saved;
}

TEST(reads_stored_values_from_png)
{
    skip_unless_readable(interlaced);
    static const char *const cases[][2] = {
        {grey_1_bit, "u8 [1 3] 255 0 255"},   {grey_16_bits_with_gamma, "u16 [1 2] 258 65280"},
        {grey_palette, "u8 [1 3] 255 128 0"}, {colour_palette, "u8 [1 2 3] 4 5 6 1 2 3"},
        {interlaced, "u8 [2 2] 1 2 3 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_hex("a.PNG", cases[i][0], 0);
        assert_loads("a.PNG", 0, cases[i][1]);
    }
    write_hex("misnamed.jpg", interlaced, 0);
    assert_loads("misnamed.jpg", 0, "u8 [2 2] 1 2 3 4");
    assert_refused("a.PNG", GPURUN_F32, "not converted");
    write_hex("short.png", interlaced, 24);
    assert_refused("short.png", 0, "cut short");
    write_hex("huge.png", huge, 0);
    assert_refused("huge.png", 0, "too short for the size");
    files_write_text("text.png", "1 2 3 4 5 6\n");
    assert_refused("text.png", 0, "not a valid PNG");
}

TEST(reads_jpeg)
{
    skip_unless_readable(jpeg);
    write_hex("a.jpeg", jpeg, 0);
    assert_loads("a.jpeg", 0, "u8 [1 2] 77 77");
    write_hex("short.jpg", jpeg, 4);
    assert_refused("short.jpg", 0, "as JPEG");
}

TEST(writes_png)
{
    skip_unless_readable(interlaced);
    static const uint8_t bytes[] = {0, 1, 2, 3, 128, 255, 6, 7};
    assert_true(save("a.png", GPURUN_U8, (array_shape){2, {2, 3}}, bytes, 6));
    assert_loads("a.png", 0, "u8 [2 3] 0 1 2 3 128 255");
    assert_true(save("a.png", GPURUN_U8, (array_shape){3, {2, 1, 3}}, bytes, 6));
    assert_loads("a.png", 0, "u8 [2 1 3] 0 1 2 3 128 255");
    assert_true(save("a.png", GPURUN_U8, (array_shape){3, {1, 2, 4}}, bytes, 8));
    assert_loads("a.png", 0, "u8 [1 2 4] 0 1 2 3 128 255 6 7");
    assert_false(save("b.png", GPURUN_I16, (array_shape){2, {2, 2}}, bytes, 4));
    assert_bad_input("a PNG holds");

    assert_true(save("a.png", GPURUN_F32, (array_shape){2, {1, 4}}, (float[]){7, NAN, 3, 4}, 4));
    uint8_t expected[12] = {0};
    colour_map(1, expected), colour_map(0, expected + 6), colour_map(0.25, expected + 9);
    host_array picture;
    assert_true(array_load("a.png", GPURUN_U8, &picture));
    assert_int_equal(picture.count, sizeof expected);
    assert_memory_equal(picture.data, expected, sizeof expected);
    array_free(&picture);
}

TEST(the_heat_map_gets_lighter)
{
    int previous = -1;
    for (int i = 0; i <= 50; i++) {
        uint8_t rgb[3];
        colour_map(i / 50.0, rgb);
        int luma = 299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2];
        assert_true(luma > previous);
        previous = luma;
    }
}

TEST(pfm_rows_run_upwards)
{
    static const char big_endian[] = "Pf\r\n1 2\r\n0.5\r\n\x3f\x80\0\0\x40\0\0\0";
    files_write("a.pfm", big_endian, sizeof big_endian - 1);
    assert_loads("a.pfm", 0, "f32 [2 1] 2 1");
    files_write("a.pfm", big_endian, sizeof big_endian - 3);
    assert_refused("a.pfm", 0, "cut short");
    files_write_text("a.pfm", "Pf\n4000000000 4000000000\n-1\nabcd");
    assert_refused("a.pfm", 0, "cut short");
    files_write_text("a.pfm", "P5\n1 1\n255\na");
    assert_refused("a.pfm", 0, "not a PFM");

    static const float values[] = {1, 2, 3, 4, INFINITY, 6};
    assert_true(save("a.pfm", GPURUN_F32, (array_shape){2, {3, 2}}, values, 6));
    assert_loads("a.pfm", 0, "f32 [3 2] 1 2 3 4 inf 6");
    assert_true(save("a.pfm", GPURUN_F32, (array_shape){3, {2, 1, 3}}, values, 6));
    assert_loads("a.pfm", 0, "f32 [2 1 3] 1 2 3 4 inf 6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(reads_stored_values_from_png),
        files_test(reads_jpeg),
        files_test(writes_png),
        cmocka_unit_test(the_heat_map_gets_lighter),
        files_test(pfm_rows_run_upwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
