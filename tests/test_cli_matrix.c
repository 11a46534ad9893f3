// The matrix commands, and whether their checks catch kernels that are wrong.
#include "cli.h"

#include <stdlib.h>

// One chain of f32 multiply-adds for each element.
static const char plain_unit[] = "--path=portable --lanes=32 --tune=matmul.slices=1";

static double figure(const char *path)
{
    assert_non_null(cli_field(path));
    return strtod(cli_field(path), NULL);
}

TEST(multiplies_and_transposes_files)
{
    files_write_text("a.txt", "1 2 3\n4 5 6\n");
    cli(0, "gpurun transpose a.txt --type=f32 --output=b.npy");
    assert_result("name", "transpose/f32/2x3");
    assert_loads("b.npy", 0, "f32 [3 2] 1 4 2 5 3 6");
    cli(0, "gpurun matmul a.txt b.npy --type=f32 --output=c.npy --cpu");
    assert_result("name", "matmul/f32/2x2x3");
    assert_result("throughput.unit", "TFLOP/s");
    assert_loads("c.npy", 0, "f32 [2 2] 14 32 32 77");

    files_write_text("fine.txt", "1.0000000001 0\n0 1\n");
    cli(0, "gpurun matmul fine.txt fine.txt --precision=f32 --out-type=f32 --output=c.npy");
    assert_result("name", "matmul/f32/from-f64/to-f32/2x2x2");
    assert_non_null(cli_field("results.0.time_ms.convert"));
    assert_loads("c.npy", 0, "f32 [2 2] 1 0 0 1");
    cli(0, "gpurun matmul --size=3x0x2 && gpurun transpose --size=0x2");
}

TEST(quantizes_and_restores_files)
{
    files_write_text("a.txt", "896 -2 34\n0 0 0\n");
    cli(0, "gpurun quantize a.txt --type=f32 --output=codes.npy --scales-output=scales.npy");
    assert_loads("codes.npy", 0, "u8 [2 3] 126 184 88 0 0 0");
    cli(0, "gpurun dequantize codes.npy scales.npy --output=back.npy");
    assert_loads("back.npy", 0, "f32 [2 3] 896 -2 32 0 0 0");
    assert_cli_refuses(2, "have 1x1 scales, not 2x1",
                       "gpurun dequantize codes.npy scales.npy --block=128x128");
    cli(0, "gpurun dequantize --size=130x259 --cpu"); // random codes, so all 256
    assert_result("check.status", "passed");
}

TEST(refuses_what_is_no_product)
{
    files_write_text("a.txt", "1 2 3\n4 5 6\n");
    assert_cli_refuses(2, "not i64 and i64", "gpurun matmul a.txt a.txt");
    assert_cli_refuses(2, "A is 2x3 and B is 2x3", "gpurun matmul a.txt a.txt --type=f32");
    assert_cli_refuses(2, "takes 2 files", "gpurun matmul a.txt");
    assert_cli_refuses(2, "MxNxK", "gpurun matmul --size=4x4");
    assert_cli_refuses(2, "--precision takes", "gpurun matmul --precision=int8");
    assert_cli_refuses(2, "not u8", "gpurun matmul --size=4 --out-type=u8");
    assert_cli_refuses(2, "not i64", "gpurun quantize a.txt");
    assert_cli_refuses(2, "on the device at once", "gpurun matmul --size=400 --memory-limit=1M");
    files_write_text("flat.txt", "1\n2\n");
    assert_cli_refuses(2, "flat.txt has 1", "gpurun transpose flat.txt");
}

TEST(block_scales_beat_one_scale_on_outliers)
{
    cli(0, "gpurun matmul --size=40x24x259 --precision=fp8 --type=f32 --distribution=outliers");
    assert_non_null(cli_field("results.0.time_ms.quantize"));
    assert_true(figure("results.0.error.rms") < 0.05);
    assert_true(figure("results.0.error.rms_with_one_scale_per_tensor") > 0.1);
}

TEST(split_is_as_accurate_as_f32)
{
    const char *emulated = "--path=portable --lanes=64 --tune=matmul.emulate=1,matmul.tile=1";
    for (int wide = 0; wide < 2; wide++) {
        const char *job = wide ? "--size=24x24x512 --distribution=wide" : "--size=24x24x512";
        cli(0, "gpurun matmul %s --repeat=1 %s", job, plain_unit);
        double of_f32 = figure("results.0.error.rms");
        cli(0, "gpurun matmul %s --repeat=1 --precision=f32-split %s", job, emulated);
        assert_result("instructions", "mfma, emulated");
        assert_true(figure("results.0.error.rms") <= of_f32);
    }
}

// The known-answer test would catch the damage first, so these take the plain unit.
static void assert_caught(const char *options)
{
    const char *job = "matmul --size=40x40x8192 --repeat=1";
    cli(0, "gpurun %s %s %s", job, plain_unit, options);
    cli(1, "gpurun %s %s %s --kernel-dir=kernels", job, plain_unit, options);
    assert_contains(cli_field("results.0.check.detail"), "not within");
}

// One step of 16 is the least that any kernel could drop, and fp8 has the widest bound.
TEST(catches_a_dropped_tile_of_k)
{
    copy_kernels_and_edit("matrix/product.cl", "s/task->steps);/task->steps - 1);/");
    assert_caught("");
    assert_caught("--precision=fp8 --type=f32");
}

TEST(catches_tf32_passed_off_as_f32)
{
    copy_kernels_and_edit("matrix/pack.cl", "s/return TF32 ?/return 1 ?/");
    assert_caught("");
}

TEST(drops_a_unit_with_the_wrong_layout)
{
    copy_kernels_and_edit("arch/amd/matrix.cl", "s/2 \\* i + group/i + 8 * group/");
    cli(0, "gpurun matmul --size=40 --precision=f32-split --path=portable --lanes=32 "
           "--tune=matmul.emulate=2 --kernel-dir=kernels");
    assert_result("instructions", "fma");
    assert_result("check.status", "passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(multiplies_and_transposes_files),
        files_test(quantizes_and_restores_files),
        files_test(refuses_what_is_no_product),
        files_test(block_scales_beat_one_scale_on_outliers),
        files_test(split_is_as_accurate_as_f32),
        files_test(catches_a_dropped_tile_of_k),
        files_test(catches_tf32_passed_off_as_f32),
        files_test(drops_a_unit_with_the_wrong_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
