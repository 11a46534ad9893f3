// gpurun bvh and gpurun raytrace, as a user runs them.
#include "cli.h"
#include "shapes.h"

#include <stdlib.h>

#define SMALL "--size=3000 --resolution=96x54 --repeat=1"

static void write_square(void)
{
    files_write_text("square.obj",
                     "v 0 0 2\nv 4 0 2\nv 4 4 2\nv 0 4 2\nf 1 1 2\nf 1 2 3\nf 1 3 4\n");
}

static double number_at(const char *path)
{
    expect(cli_field(path), "the report has no %s", path);
    return strtod(cli_field(path), NULL);
}

TEST(reports_on_a_tree)
{
    write_square();
    cli(0, "gpurun bvh square.obj --output=order.npy --cpu");
    assert_result("name", "bvh/best/square.obj/3");
    assert_result("check.status", "passed");
    assert_result("bvh.never_hit", "1");
    assert_result("bvh.depth", "1");
    assert_float_equal(number_at("results.0.bvh.sah_cost"), 2, 0.1);
    assert_true(number_at("results.0.bvh.stages_ms.hierarchy") > 0);
    sample order = load_sample("order.npy");
    assert_true(sample_get(order, 0) * sample_get(order, 1) == 2 && sample_get(order, 2) == 0);
    sample_free(&order);
}

TEST(turns_rays_into_hits)
{
    write_square();
    files_write_text("rays.csv", "x,y,z,dx,dy,dz\n3,1,0,0,0,4\n5,1,0,0,0,1\n");
    cli(0, "gpurun raytrace square.obj --rays=rays.csv --output=hits.npy");
    assert_result("hits", "1");
    assert_loads("hits.npy", 0, "f64 [2 4] 0.5 1 0.5 0.25 inf -1 0 0");
    files_write_text("ranged.txt", "1 3 5 0 0 -1 0 9\n1 3 5 0 0 -1 0 2.5\n");
    cli(0, "gpurun raytrace square.obj --rays=ranged.txt --any-hit --output=hits.npy");
    assert_loads("hits.npy", 0, "f64 [2 4] 3 2 0.25 0.5 inf -1 0 0");
    cli(0, "gpurun raytrace " SMALL " --ray-set=occlusion --cpu");
    assert_result("rays", "41472"); // the floor fills the picture
}

// The sum of a pixel's channels.
static int brightness(sample picture, size_t x, size_t y)
{
    const unsigned char *pixel = sample_at(picture, 3 * (64 * y + x));
    return pixel[0] + pixel[1] + pixel[2];
}

TEST(frames_a_mesh_the_right_way_up)
{
    files_write_text("corner.obj", "v 5 5 0\nv 9 5 0\nv 5 9 0\nf 1 2 3\n");
    cli(0, "gpurun raytrace corner.obj --mode=normals --resolution=64x64 --output=a.png");
    sample picture = load_sample("a.png");
    assert_int_equal(brightness(picture, 20, 44), 127 + 127 + 255);
    assert_int_equal(brightness(picture, 46, 18), 0);
    for (size_t i = 0; i < 64; i++)
        assert_int_equal(brightness(picture, i, 0) + brightness(picture, i, 63) +
                             brightness(picture, 0, i) + brightness(picture, 63, i),
                         0);
    sample_free(&picture);

    cli(0, "gpurun raytrace corner.obj --mode=depth --resolution=64x64 --eye=7,7,3 --target=7,7,0 "
           "--fov=80 --output=a.png");
    picture = load_sample("a.png");
    assert_true(brightness(picture, 30, 34) > 700 && brightness(picture, 10, 54) < 400);
    sample_free(&picture);
}

TEST(renders_occlusion_cost_and_frames)
{
    cli(0, "gpurun raytrace " SMALL " --samples=4 --cpu");
    assert_result("rays", "25920");
    cli(0, "gpurun raytrace " SMALL " --mode=cost");
    bool has_warps = gpurun_context_about(default_context())->device->lanes > 1;
    assert_in_range(100 * number_at("results.0.cost.divergence"), has_warps, has_warps ? 80 : 0);
    assert_in_range(number_at("results.0.cost.mean_visits"), 3, 30);
    for (int refit = 0; refit < 2; refit++) {
        cli(0, "gpurun raytrace " SMALL " --mode=depth --frames=3 %s", refit ? "--refit" : "");
        assert_result("rays", "15552");
        assert_true(number_at("results.0.frames_per_second") > 0);
    }
}

TEST(catches_broken_kernels)
{
    static const char *const faults[][4] = {
        {"raytrace/trace.cl", "s/if (b.y != missed)/if (0)/", "--mode=depth", "the CPU finds"},
        {"raytrace/picture.cl", "s/free +=/free += i % 2 ||/", "--radius=99", "occlusion rays"},
        {"raytrace/fit.cl", "s/ + 0x1.04p-8f . fabs(centre)//", "--mode=depth", "the check failed"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        copy_kernels_and_edit(faults[i][0], faults[i][1]);
        assert_cli_refuses(1, faults[i][3],
                           "gpurun raytrace " SMALL
                           " --eye=0,0.5,0 --target=0,0,1 %s --kernel-dir=kernels --output=a.png",
                           faults[i][2]);
        cli(0, "test ! -e a.png && rm -r kernels");
    }
}

TEST(refuses_wrong_usage)
{
    write_square();
    files_write_text("five.txt", "1 2 3 4 5\n");
    files_write_text("behind.txt", "0 0 0 0 0 1 -1 9\n");
    assert_cli_refuses(2, "(N, 6)", "gpurun raytrace square.obj --rays=five.txt");
    assert_cli_refuses(2, "negative near", "gpurun raytrace square.obj --rays=behind.txt");
    assert_cli_refuses(2, "--mode is for pictures",
                       "gpurun raytrace square.obj --rays=five.txt --mode=ao");
    assert_cli_refuses(2, "--any-hit needs --rays", "gpurun raytrace square.obj --any-hit");
    assert_cli_refuses(2, "same point", "gpurun raytrace square.obj --eye=1,1,1 --target=1,1,1");
    assert_cli_refuses(2, "--eye takes X,Y,Z", "gpurun raytrace square.obj --eye=1,1");
    assert_cli_refuses(2, "--resolution", "gpurun raytrace square.obj --resolution=0x9");
    assert_cli_refuses(2, "--fov", "gpurun raytrace square.obj --fov=180");
    assert_cli_refuses(2, "missing.obj", "gpurun bvh missing.obj");
    assert_cli_refuses(2, "at most 134217728", "gpurun bvh --size=1G");
    assert_cli_refuses(2, "the tree of 65536", "gpurun bvh --size=64K --memory-limit=1M");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(reports_on_a_tree),
        files_test(turns_rays_into_hits),
        files_test(frames_a_mesh_the_right_way_up),
        files_test(renders_occlusion_cost_and_frames),
        files_test(catches_broken_kernels),
        files_test(refuses_wrong_usage),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
