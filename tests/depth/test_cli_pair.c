// `gpurun depth` on a rectified pair.
#include "depth/scenes.h"
#include "shapes.h"
#include "workloads/input.h"

#include <math.h>

enum { WIDTH = 96, HEIGHT = 64, PIXELS = WIDTH * HEIGHT };

// The truth is scaled by 8, and wrong in the top half, which the mask leaves out.
static void save_pair(void)
{
    gpurun_camera cameras[] = {scene_pair_camera(0, WIDTH, HEIGHT),
                               scene_pair_camera(1, WIDTH, HEIGHT)};
    save_picture("l.npy", &cameras[0], 0);
    save_picture("r.npy", &cameras[1], 1);
    host_array truth, mask;
    array_shape shape = {2, {HEIGHT, WIDTH}};
    assert_true(array_allocate(GPURUN_U8, &shape, &truth));
    assert_true(array_allocate(GPURUN_U8, &shape, &mask));
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        double disparity = scene_disparity(cameras, scene_depth(cameras, x, y));
        ((uint8_t *)truth.mapping)[i] =
            x == 0 ? 0 : (uint8_t)(8 * disparity + (y < HEIGHT / 2) * 24);
        ((uint8_t *)mask.mapping)[i] = y < HEIGHT / 2 ? 128 : 255;
    }
    save_array("truth.npy", &truth);
    save_array("mask.npy", &mask);
}

TEST(measures_a_generated_pair)
{
    cli(0, "gpurun depth --size=160x120 --repeat=1 --seed=5");
    assert_result("name", "depth/pair/0..24/160x120");
    assert_result("check.status", "passed");
    assert_result("throughput.unit", "Mpixel/s");
    assert_true(result_number("accuracy.bad_percent") < 0.5);
    assert_true(result_number("accuracy.mean_error") < 0.15);
    assert_true(result_number("filled.percent") > 3 && result_number("filled.percent") < 15);
}

TEST(scores_files_against_the_truth)
{
    save_pair();
    const char *line = "gpurun depth l.npy r.npy --max-disparity=15 --truth=truth.npy";
    cli(0, "%s --truth-scale=8 --output=d.pfm --filled-output=filled.npy", line);
    assert_true(fabs(result_number("accuracy.bad_percent") - 50) < 4);
    assert_int_equal(result_number("accuracy.pixels"), PIXELS - HEIGHT);
    cli(0, "%s --truth-scale=8 --mask=mask.npy --no-check", line);
    assert_true(result_number("accuracy.bad_percent") < 4);
    assert_int_equal(result_number("accuracy.pixels"), (PIXELS - HEIGHT) / 2);
    cli(0, "%s --truth-scale=8 --threshold=5", line);
    assert_true(result_number("accuracy.bad_percent") < 1);
    assert_cli_refuses(2, "--truth-scale", "%s", line);

    files_write_text("calib.txt", "\xef\xbb\xbf"
                                  "cam0=[9 0 4; 0 9 3; 0 0 1]\r\n width= 96 \r\n\r\nNDISP=15\r\n");
    cli(0, "gpurun depth l.npy r.npy --calib=calib.txt --truth=d.pfm --threshold=1e-9");
    assert_result("accuracy.bad_percent", "0");
}

TEST(refuses_bad_input_by_name)
{
    save_pair();
    gpurun_camera other = scene_pair_camera(1, WIDTH, HEIGHT + 1);
    save_picture("tall.npy", &other, 0);
    files_write_text("notes.txt", "1 2\n3 4\n");
    files_write_text("calib.txt", "width=97\nndisp=9\n");
    files_write_text("empty.txt", "width=96\n");
    static const char *const cases[][2] = {
        {"l.npy tall.npy --max-disparity=9", "tall.npy is 96x65"},
        {"l.npy gone.png --max-disparity=9", "gone.png"},
        {"l.npy notes.txt --max-disparity=9", "notes.txt is not a PNG"},
        {"l.npy --max-disparity=9", "a left and a right"},
        {"l.npy r.npy", "--max-disparity"},
        {"l.npy r.npy --max-disparity=0", "must be above"},
        {"l.npy r.npy --calib=calib.txt", "calib.txt is for 97"},
        {"l.npy r.npy --calib=empty.txt", "empty.txt has no ndisp"},
        {"l.npy r.npy --calib=notes.txt", "notes.txt, line 1"},
        {"l.npy r.npy --max-disparity=9 --truth=tall.npy", "tall.npy is 96x65"},
        {"l.npy r.npy --max-disparity=9 --mask=mask.npy", "--truth"},
        {"l.npy r.npy --max-disparity=9 --output=a.ply", "a cloud"},
        {"l.npy r.npy --max-disparity=9 --output=l.npy", "replace the input"},
        {"l.npy r.npy --max-disparity=9 --view=1", "calibrated views"},
        {"--size=20000x2", "from 1 to 16384"},
        {"--cpu", "other commands"},
    };
    size_t files = files_count();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cli_refuses(2, cases[i][1], "gpurun depth %s", cases[i][0]);
    assert_int_equal(files_count(), files);
}

TEST(the_check_catches_a_wrong_cost)
{
    copy_kernels_and_edit("depth/cost.cl",
                          "s/p.x + dx + 0.5f + direction/p.x + dx + 0.8f + direction/");
    cli(1, "gpurun depth --size=64x48 --repeat=1 --kernel-dir=kernels --output=d.pfm");
    assert_contains(cli_stderr(), "sampled costs are wrong");
    assert_int_equal(files_count(), 1);
}

// At most 0.6 of what OpenCV's SGBM gets wrong.
TEST(beats_sgbm_on_middlebury_pairs)
{
    static const struct {
        const char *name;
        int disparities, scale;
        double sgbm;
    } pairs[] = {{"teddy", 60, 4, 10.67},
                 {"tsukuba", 16, 16, 3.70},
                 {"venus", 20, 8, 2.45},
                 {"cones", 60, 4, 4.82}};
    const char *folder = test_data("stereo");
    for (size_t i = 0; i < (tests_everything() ? COUNT_OF(pairs) : 1); i++) {
        cli(0,
            "cd '%s/%s' && gpurun depth imL.png imR.png --max-disparity=%d --truth=groundtruth.png "
            "--truth-scale=%d --mask=nonocc.png",
            folder, pairs[i].name, pairs[i].disparities, pairs[i].scale);
        assert_true(result_number("accuracy.bad_percent") < 0.6 * pairs[i].sgbm);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(measures_a_generated_pair),      files_test(scores_files_against_the_truth),
        files_test(refuses_bad_input_by_name),      files_test(the_check_catches_a_wrong_cost),
        files_test(beats_sgbm_on_middlebury_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
