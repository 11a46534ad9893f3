// Input that lies about its size, nests without end, or could be read in two ways.
#include "cli.h"
#include "shapes.h"

#include "depth/dataset.h"
#include "raytrace/mesh.h"
#include "raytrace/ray_header.h"
#include "run/expression.h"
#include "runtime/source.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define BYTES(text) text, sizeof(text) - 1

static bool load_array(const char *path)
{
    host_array array;
    bool done = array_load(path, 0, &array);
    array_free(&array);
    return done;
}

static bool load_mesh(const char *path)
{
    host_array mesh = {0};
    bool done = mesh_load(path, &mesh);
    array_free(&mesh);
    return done;
}

static bool load_cameras(const char *path)
{
    dataset set = {0};
    bool done = dataset_open(&set, path, ".");
    dataset_close(&set);
    return done;
}

static bool load_job(const char *path)
{
    test_plan *tests;
    bool done = plan_from_job_file(path, &tests);
    keep_release();
    return done;
}

// A sanitizer has reserved terabytes by now, so under one the cap is on what comes beyond that.
static rlim_t memory_cap(void)
{
    char pages[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    expect(sizes && fgets(pages, sizeof pages, sizes), "cannot read the process's size");
    fclose(sizes);
    rlim_t used = strtoull(pages, NULL, 10) * getpagesize(), gib = 1 << 30;
    return used < gib ? gib : used + gib;
}

// COLMAP's little-endian fields.
#define LONG(byte) byte "\0\0\0\0\0\0\0"
#define INT(byte) byte "\0\0\0"
#define TRILLION "\0\0\0\0\0\1\0\0"
#define ZERO LONG("\0")
#define ONE "\0\0\0\0\0\0\xf0\x3f"
#define LENS INT("\1") INT("\0") LONG("\4") LONG("\4") ONE ONE ONE
#define IMAGE(id, name) INT(id) ONE ZERO ZERO ZERO ZERO ZERO ZERO INT("\1") name "\0"
#define POINT LONG("\1") ZERO ZERO ONE "rgb" ZERO

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " count "\nproperty list uint int vertex_indices\nend_header\n"
#define PNG_START "\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
// Progressive, so that libjpeg would hold all the coefficients.
#define JPEG(sides)                                                                                \
    "\xff\xd8\xff\xc2\0\x11\x08" sides "\3\1\x11\0\2\x11\0\3\x11\0\xff\xda\0\x08\1\1\0\0\0\0\0"

static const struct {
    bool (*load)(const char *path);
    const char *path, *cause, *bytes;
    size_t size;
} boasts[] = {
    {load_array, "a.npy", "cut short",
     BYTES("\x93NUMPY\1\0\x40\0{'descr':'>f8','fortran_order':True,'shape':(1000000,1000000)} \n")},
    {load_array, "a.npy", "ends inside", BYTES("\x93NUMPY\2\0\xff\xff\xff\xff{}")},
    {load_array, "a.pfm", "cut short", BYTES("PF\n1000000 1000000\n-1\nabcd")},
    {load_array, "a.png", "too short",
     BYTES(PNG_START "\0\x0f\x42\x40\0\x0f\x42\x40\x10\6\0\0\0\x0c\xfd\xe4\x3e\0\0\0\0IDAT")},
    {load_array, "a.jpg", "too short", BYTES(JPEG("\xff\0\xff\0"))},
    {load_array, "a.jpg", "too short", BYTES(JPEG("\x40\0\x40\0"))}, // within the limit on pixels
    {load_mesh, "a.ply", "cut short",
     BYTES("ply\nformat binary_big_endian 1.0\nelement vertex 1000000000000\n" XYZ FACES("1"))},
    {load_mesh, "a.ply", "cut short",
     BYTES("ply\nformat ascii 1.0\nelement vertex 1\n" XYZ FACES("1000000000000") "0 0 0\n")},
    {load_mesh, "a.ply", "cut short",
     BYTES("ply\nformat binary_big_endian 1.0\nelement vertex 0\n" XYZ FACES("1") "\xff\0\0\0")},
    {load_mesh, "a.ply", "no triangles", // records of no bytes, which no end of file would stop
     BYTES("ply\nformat ascii 1.0\nelement air 1e18\nelement vertex 0\n" XYZ FACES("0"))},
    {load_mesh, "a.stl", "count of triangles",
     BYTES(ZERO ZERO ZERO ZERO ZERO ZERO ZERO ZERO ZERO ZERO "\xff\xff\xff\xff")},
    {load_cameras, "a_par.txt", "announces", BYTES("1000000000000\n")},
    {load_cameras, "cameras.bin", "cut short", BYTES(TRILLION LENS)},
    {load_cameras, "images.bin", "cut short", BYTES(TRILLION IMAGE("\1", "a") ZERO)},
    {load_cameras, "images.bin", "cut short", BYTES(LONG("\1") IMAGE("\1", "a") TRILLION)},
    {load_cameras, "points3D.bin", "cut short", BYTES(TRILLION POINT ZERO)},
    {load_cameras, "points3D.bin", "cut short", BYTES(LONG("\1") POINT TRILLION)},
};

TEST(refuses_huge_claims_within_a_gibibyte)
{
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    files_limit_size(1 << 20); // and without a temporary copy
    for (size_t i = 0; i < COUNT_OF(boasts); i++) {
        note_case("%s, case %zu", boasts[i].path, i);
        files_write("cameras.bin", BYTES(LONG("\1") LENS));
        files_write("images.bin", BYTES(LONG("\2") IMAGE("\1", "a") ZERO IMAGE("\2", "b") ZERO));
        files_write(boasts[i].path, boasts[i].bytes, boasts[i].size);
        assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){memory_cap(), before.rlim_max}), 0);
        bool accepted = boasts[i].load(boasts[i].path);
        setrlimit(RLIMIT_AS, &before);
        expect(!accepted, "it was accepted");
        assert_contains(failure_message(), boasts[i].path);
        assert_bad_input(boasts[i].cause);
    }
}

// `open` so many times, then `middle`, then as many of `close`.
static const char *nested(int depth, char open, const char *middle, char close)
{
    char *text = keep_text("%*s%s%*s", depth, "", middle, depth, "");
    memset(text, open, depth);
    memset(text + depth + strlen(middle), close, depth);
    return text;
}

TEST(bounds_nesting_in_jobs_and_reports)
{
    uint64_t value;
    assert_true(expression_value(nested(32, '(', "1", ')'), NULL, &value));
    assert_false(expression_value(nested(33, '(', "1", ')'), NULL, &value));
    assert_bad_input("nests too deeply");
    for (int depth = 999; depth <= 1000; depth++) {
        files_write_text("a.json", keep_text("{\"file\": \"a.cl\", \"global\": %s}",
                                             nested(depth, '[', "1", ']')));
        assert_int_equal(load_job("a.json"), depth == 999);
    }
    assert_bad_input("line 1");
    assert_cli_refuses(2, "a.json", "gpurun compare a.json a.json");
}

static gpurun_status expand(const char *source, char **text)
{
    kernel_target target = {.path = "portable", .lanes = 1, .hardware_lanes = 1};
    return gpurun_source_expand(&(source_request){.target = &target, .user.source = source}, text);
}

TEST(bounds_includes)
{
    char *text;
    for (int i = 0; i < 64; i++) {
        files_write_text(keep_text("%d.h", i), keep_text("#include \"%d.h\"\n", i + 1));
        files_write_text(
            keep_text("twice%d.h", i),
            keep_text("#include <twice%d.h>\n#include \"twice%d.h\"\n//%9000s", i + 1, i + 1, ""));
    }
    keep_release();
    files_write_text("64.h", "deep");
    assert_ok(expand("#include \"1.h\"", &text));
    assert_contains(text, "deep");
    free(text);
    assert_fails(GPURUN_INVALID, "nest 64 deep", expand("#include \"0.h\"", &text));
    assert_fails(GPURUN_INVALID, "16 MiB", expand("#include \"twice9.h\"", &text));
}

// The tests from here to the next comment come from fuzzing. Some fail only under a sanitizer.
TEST(stops_at_an_include_that_ends_the_file)
{
    char *text;
    assert_ok(expand("#include ", &text));
    assert_contains(text, "needs a file name");
    free(text);
}

// Forms that people's files take.
TEST(warns_of_text_with_two_readings)
{
    files_write_text("a.csv", "1,5\n2,25\n");
    cli(0, "gpurun reduce a.csv");
    assert_result("value", "33");
    assert_contains(cli_stderr(), "such as '1,5', may be one number; give --commas=");
    cli(0, "gpurun reduce a.csv --commas=decimals %s", text_floats());
    assert_result("value", "3.75");
    assert_string_equal(cli_stderr(), "");
    cli(0, "gpurun reduce a.csv --commas=columns && (echo x,y; cat a.csv) | gpurun reduce - && "
           "echo 1,-5 | gpurun reduce -");
    assert_string_equal(cli_stderr(), "");
    cli(0, "printf 'about 1\\n2\\n' | gpurun reduce -");
    assert_contains(cli_stderr(), "line 1: 'about 1' is skipped as a heading");
}

static bool accepts_rays_under(const char *header)
{
    char text[256];
    snprintf(text, sizeof text, "%s\n0;0;0;0;0;1;0;9\n", header);
    files_write_text("rays.csv", text);
    host_array rays;
    assert_true(array_load("rays.csv", 0, &rays));
    bool accepted = ray_header_check("rays.csv", &rays);
    array_free(&rays);
    return accepted;
}

TEST(refuses_rays_whose_labels_are_out_of_order)
{
    assert_true(accepts_rays_under("ox;oy;oz;dx;dy;dz;tmin;tmax"));
    assert_true(accepts_rays_under("X;Y;Z;Dir X;Dir Y;Dir Z;near;far"));
    assert_true(accepts_rays_under("a;b;c;d;e;f;g;h"));
    assert_false(accepts_rays_under("dx;dy;dz;ox;oy;oz;near;far"));
    assert_bad_input("'dx' in column 1");
    assert_false(accepts_rays_under("x0;z0;y0;x1;z1;y1;near;far"));
    assert_bad_input("'z0' in column 2");
    assert_false(accepts_rays_under("Origin_X;Origin_Y;Origin_Z;Near;u;v;w;Far"));
    assert_bad_input("'Near' in column 4");
}

TEST(drops_no_field_or_vertex_in_silence)
{
    files_write_text("cameras.txt", "1 SIMPLE_PINHOLE 640 480 500 500 320 240\n");
    files_write_text("images.txt", "");
    assert_false(load_cameras("cameras.txt"));
    assert_bad_input("line 1: SIMPLE_PINHOLE has 3 parameters");
    files_write_text("a.obj", "v\u00a00 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    assert_false(load_mesh("a.obj"));
    assert_bad_input("line 1: a plain space");
}

TEST(reads_a_job_in_utf16)
{
    files_write("a.json", u"\ufeff{\"file\": \"a.cl\"}", 34);
    assert_true(load_job("a.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(refuses_huge_claims_within_a_gibibyte),
        files_test(bounds_nesting_in_jobs_and_reports),
        files_test(bounds_includes),
        files_test(stops_at_an_include_that_ends_the_file),
        files_test(warns_of_text_with_two_readings),
        files_test(refuses_rays_whose_labels_are_out_of_order),
        files_test(drops_no_field_or_vertex_in_silence),
        files_test(reads_a_job_in_utf16),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
