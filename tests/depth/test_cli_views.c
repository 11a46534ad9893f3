// `gpurun depth` on calibrated views.
#include "depth/scenes.h"
#include "shapes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 96, HEIGHT = 72, VIEWS = 4, POINTS = 12 };

static gpurun_camera camera_of(int view)
{
    return scene_view_camera(view, VIEWS, WIDTH, HEIGHT);
}

static void save_images(const char *folder)
{
    mkdir(folder, 0777);
    for (int i = 0; i < VIEWS; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/shot%02d.npy", folder, 7 + i);
        gpurun_camera camera = camera_of(i);
        save_picture(path, &camera, i);
    }
}

static void save_par(void)
{
    save_images("par");
    FILE *file = fopen("par/a_par.txt", "w");
    fprintf(file, "%d\r\n", VIEWS);
    for (int i = 0; i < VIEWS; i++) {
        gpurun_camera camera = camera_of(i);
        fprintf(file, "\r\nshot%02d.npy", 7 + i);
        for (int j = 0; j < 21; j++)
            fprintf(file, " %.9f",
                    j < 9    ? camera.intrinsics[j]
                    : j < 18 ? camera.rotation[j - 9]
                             : camera.translation[j - 18]);
    }
    fclose(file);
}

// One file of a COLMAP model, in either form.
typedef struct {
    FILE *file;
    bool binary;
} list;

static void put_whole(list to, uint64_t value, size_t bytes)
{
    for (size_t i = 0; to.binary && i < bytes; i++)
        fputc((int)(value >> 8 * i & 255), to.file);
    if (!to.binary)
        fprintf(to.file, "%d ", (int)value);
}

static void put_reals(list to, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to.binary ? fwrite(values + i, sizeof *values, 1, to.file)
                  : (size_t)fprintf(to.file, "%.17g ", values[i]);
}

// What only one of the forms has.
static void put_either(list to, const char *text, uint64_t value, size_t bytes)
{
    to.binary ? put_whole(to, value, bytes) : (void)fputs(text, to.file);
}

static list open_list(const char *name, bool binary, int count)
{
    char path[64];
    snprintf(path, sizeof path, "dense/sparse/%s.%s", name, binary ? "bin" : "txt");
    list made = {fopen(path, "wb"), binary};
    put_either(made, "# A comment\n", count, 8);
    return made;
}

static void put_image(list to, int view)
{
    gpurun_camera camera = camera_of(view);
    const double *r = camera.rotation;
    double w = sqrt(1 + r[0] + r[4] + r[8]) / 2;
    put_whole(to, 50 - view, 4);
    put_reals(
        to,
        (double[]){w, (r[7] - r[5]) / (4 * w), (r[2] - r[6]) / (4 * w), (r[3] - r[1]) / (4 * w)},
        4);
    put_reals(to, camera.translation, 3);
    put_whole(to, 3, 4);
    fprintf(to.file, "shot%02d.npy", 7 + view);
    put_either(to, "\n", 0, 1);
    put_either(to, "", view % 2, 8); // keypoints
    if (view % 2) {
        put_reals(to, (double[]){1.5, 2.5}, 2);
        put_whole(to, UINT64_MAX, 8);
    }
    put_either(to, "\n", 0, 0);
}

// The last view sees none of them.
static void put_point(list to, int index)
{
    gpurun_camera camera = camera_of(1);
    double x = 20 + 5 * index, y = 14 + 4.5 * index;
    point3 point =
        point_along(camera_centre(&camera), camera_ray(&camera, x, y), scene_depth(&camera, x, y));
    put_whole(to, 100 + index, 8);
    put_reals(to, (double[]){point.x, point.y, point.z}, 3);
    put_either(to, "9 9 9 ", 0x090909, 3);
    put_reals(to, (double[]){0.5}, 1);
    put_either(to, "", VIEWS - 1, 8);
    for (int view = 0; view < VIEWS - 1; view++)
        put_whole(to, 50 - view, 4), put_whole(to, 0, 4);
    put_either(to, "\n", 0, 0);
}

static void save_colmap(bool binary, double distortion)
{
    mkdir("dense", 0777);
    mkdir("dense/sparse", 0777);
    save_images("dense/images");
    list to = open_list("cameras", binary, 1);
    put_whole(to, 3, 4);
    put_either(to, "SIMPLE_RADIAL ", 2, 4);
    put_whole(to, WIDTH, 8), put_whole(to, HEIGHT, 8);
    put_reals(to, (double[]){WIDTH, WIDTH / 2.0, HEIGHT / 2.0, distortion}, 4);
    fclose(to.file);
    to = open_list("images", binary, VIEWS);
    for (int view = VIEWS; view-- > 0;)
        put_image(to, view);
    fclose(to.file);
    to = open_list("points3D", binary, POINTS);
    for (int i = 0; i < POINTS; i++)
        put_point(to, i);
    fclose(to.file);
}

static void assert_depths_of_view_1(const char *path)
{
    host_array map;
    assert_true(array_load(path, GPURUN_F32, &map));
    assert_int_equal(map.count, WIDTH * HEIGHT);
    gpurun_camera camera = camera_of(1);
    size_t right = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        right += fabs(((const float *)map.data)[i] / scene_depth(&camera, x, y) - 1) < 0.02;
    }
    expect(right > map.count * 3 / 4, "only %zu depths are right", right);
    array_free(&map);
}

// The share of a cloud's points that `is_right` accepts.
static double read_cloud(const char *path, bool (*is_right)(const gpurun_point *point))
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char line[64];
    double declared = -1, count = 0, right = 0;
    while (fgets(line, sizeof line, file) && strcmp(line, "end_header\n") != 0)
        if (strncmp(line, "element vertex ", 15) == 0)
            declared = strtod(line + 15, NULL);
    for (gpurun_point point; fread(&point, 27, 1, file); count++)
        right += is_right(&point);
    fclose(file);
    assert_true(count > 0 && count == declared && count == result_number("points"));
    return right / count;
}

static bool is_on_the_scene(const gpurun_point *point)
{
    gpurun_camera camera = camera_of(1);
    point3 seen = camera_project(
        &camera, (point3){point->position[0], point->position[1], point->position[2]});
    point3 normal = {point->normal[0], point->normal[1], point->normal[2]};
    return fabs(seen.z / scene_depth(&camera, seen.x, seen.y) - 1) < 0.02 &&
           point_dot(normal, camera_ray(&camera, seen.x, seen.y)) < 0 && point->colour[1] > 10;
}

TEST(the_generated_scene_comes_out_right)
{
    cli(0, "gpurun depth --views=5 --repeat=1");
    assert_result("check.status", "passed");
    assert_true(result_number("accuracy.pixels_right_percent") >= 90);
    assert_true(result_number("accuracy.points_right_percent") >= 99);
    assert_true(result_number("points") > 30000);
}

TEST(reads_a_middlebury_file)
{
    save_par();
    cli(0, "gpurun depth --cameras=par --view=8 --output=d.pfm --normals-output=n.npy");
    assert_result("name", "depth/view/shot08.npy/4-images/9-sources/96x72");
    assert_depths_of_view_1("d.pfm");
    sample normals = load_sample("n.npy");
    assert_int_equal(normals.count, 3 * WIDTH * HEIGHT);
    sample_free(&normals);
    cli(0, "gpurun depth --cameras=par/a_par.txt --sources=2 --depth-range=2,9 --output=c.ply");
    assert_true(read_cloud("c.ply", is_on_the_scene) > 0.9);
    assert_depths_of_view_1("c-maps/shot08.npy.depth.pfm");
}

TEST(reads_both_forms_of_a_colmap_model)
{
    for (int binary = 0; binary < 2; binary++) {
        save_colmap(binary, 0);
        cli(0, "gpurun depth --cameras=dense --view=shot08.npy --output=%d.npy", binary);
        assert_non_null(cli_field("results.0.sources.1"));
        assert_null(cli_field("results.0.sources.2"));
        assert_true(result_number("depth_range.0") > 1.5 && result_number("depth_range.1") < 15);
        save_colmap(binary, 0.02);
        assert_cli_refuses(2, "image_undistorter", "gpurun depth --cameras=dense/sparse");
    }
    assert_depths_of_view_1("0.npy");
    sample from_binary = load_sample("1.npy"), from_text = load_sample("0.npy");
    assert_samples_equal(from_binary, from_text);
    sample_free(&from_binary);
    sample_free(&from_text);
    save_colmap(true, 0);
    assert_int_equal(truncate("dense/sparse/images.bin", 200), 0);
    assert_cli_refuses(2, "images.bin, byte", "gpurun depth --cameras=dense");
}

TEST(keeps_and_reuses_finished_views)
{
    save_colmap(false, 0);
    files_write_text("dense/images/shot10.npy", "damaged");
    const char *job = "gpurun depth --cameras=dense --output=c.ply --maps-format=npy";
    assert_cli_refuses(2, "shot10.npy", "%s", job);
    assert_int_not_equal(access("c.ply", F_OK), 0);
    assert_depths_of_view_1("c-maps/shot08.npy.depth.npy");

    gpurun_camera last = camera_of(3);
    save_picture("dense/images/shot10.npy", &last, 3);
    cli(0, "%s", job);
    assert_result("maps.reused", "3");
    double points = result_number("points");
    cli(0, "gpurun depth --cameras=dense"); // with the maps in temporary space
    assert_true(result_number("points") == points);
    cli(0, "%s --seed=1", job);
    assert_result("maps.reused", "0");
}

static void dim_images(int divisor)
{
    for (int i = 0; i < VIEWS; i++) {
        char path[64];
        snprintf(path, sizeof path, "par/shot%02d.npy", 7 + i);
        gpurun_camera camera = camera_of(i);
        host_array picture;
        assert_true(scene_render(&camera, 0, i, &picture));
        for (size_t j = 0; j < picture.count; j++)
            ((uint8_t *)picture.mapping)[j] /= divisor;
        save_array(path, &picture);
    }
}

static bool is_dark(const gpurun_point *point)
{
    return (point->colour[0] | point->colour[1] | point->colour[2]) < 32;
}

TEST(matches_dark_images_and_keeps_their_colours)
{
    save_par();
    dim_images(8);
    cli(0, "gpurun depth --cameras=par --sources=2 --output=c.ply");
    assert_depths_of_view_1("c-maps/shot08.npy.depth.pfm");
    assert_true(read_cloud("c.ply", is_dark) == 1);
    assert_string_equal(cli_stderr(), "");
    dim_images(256);
    cli(0, "gpurun depth --cameras=par --sources=2");
    assert_contains(cli_stderr(), "no pixel matched");
}

TEST(refuses_bad_input_by_name)
{
    save_par();
    static const char *const edits[][2] = {
        {"s/shot09/gone/", "gone.npy"},
        {"s/shot09.npy 96/shot09.npy 0/", "line 5: shot09.npy: the camera is singular"},
        {"s/shot09/shot08/", "lists shot08.npy twice"},
        {"s/shot09.npy 96/shot09.npy x/", "line 5"},
        {"s/shot09/small/", "small.npy is 48x72"},
        {"1s/4/5/", "announces 5"},
        {"1d", "not a Middlebury"},
    };
    gpurun_camera small = scene_view_camera(0, 1, 48, HEIGHT);
    save_picture("par/small.npy", &small, 0);
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_cli_refuses(2, edits[i][1],
                           "sed '%s' par/a_par.txt > par/b.txt && gpurun depth --cameras=par/b.txt",
                           edits[i][0]);
    static const char *const cases[][2] = {
        {"--view=3", "fits 0 images"},
        {"--output=d.pfm", "give --view"},
        {"--view=8 --output=par/shot07.npy", "is an input"},
        {"--view=8 --output=d.gif", "must end in"},
        {"--depth-range=3,2", "NEAR < FAR"},
        {"--min-views=5", "only 4 images"},
        {"--maps-output=par/a_par.txt", "cannot keep the maps in par/a_par.txt"},
        {"--max-disparity=9", "for a pair"},
        {"--images=elsewhere", "elsewhere/shot07.npy"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cli_refuses(2, cases[i][1], "gpurun depth --cameras=par %s", cases[i][0]);
    assert_cli_refuses(2, "neither a COLMAP model", "gpurun depth --cameras=.");
}

TEST(the_check_catches_wrong_depths_and_points)
{
    const char *job =
        "gpurun depth --views=3 --size=96x72 --repeat=1 --kernel-dir=kernels --output=c.ply";
    copy_kernels_and_edit("depth/patchmatch.cl", "s|frame.sc / plane.z|1.04f * &|");
    assert_cli_refuses(1, "sampled costs are wrong", "%s", job);
    copy_kernels_and_edit("depth/fuse.cl", "s|all.sum.w / all.views|1.05f * &|");
    assert_cli_refuses(1, "do not agree with the maps", "%s", job);
    assert_int_not_equal(access("c.ply", F_OK), 0);
}

static bool is_near_the_temple(const gpurun_point *point)
{
    static const double box[3][2] = {
        {-0.023121, 0.078626}, {-0.038009, 0.121636}, {-0.091940, -0.017395}};
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares +=
            pow(fmax(0, fmax(box[i][0] - point->position[i], point->position[i] - box[i][1])), 2);
    return squares <= 0.002 * 0.002;
}

TEST(the_temple_lies_in_its_box)
{
    if (!tests_everything())
        skip();
    cli(0, "gpurun depth --cameras='%s' --output=c.ply",
        test_data("mvs/templeRing/templeR_13-31_par.txt"));
    assert_true(result_number("points") >= 200000);
    assert_true(read_cloud("c.ply", is_near_the_temple) >= 0.99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(the_generated_scene_comes_out_right),
        files_test(reads_a_middlebury_file),
        files_test(reads_both_forms_of_a_colmap_model),
        files_test(keeps_and_reuses_finished_views),
        files_test(matches_dark_images_and_keeps_their_colours),
        files_test(refuses_bad_input_by_name),
        files_test(the_check_catches_wrong_depths_and_points),
        files_test(the_temple_lies_in_its_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
