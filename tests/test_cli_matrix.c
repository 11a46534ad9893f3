// The matrix commands, and whether their checks catch kernels that are wrong.
#include "cli.h"
#include "shapes.h"
#include "workloads/input.h"

#include <stdlib.h>
#include <string.h>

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
    save_sample("flat.npy", (sample){GPURUN_I32, 2, (int32_t[]){1, 2}});
    assert_cli_refuses(2, "flat.npy has 1", "gpurun transpose flat.npy");
}

TEST(gives_only_hints_that_apply)
{
    files_write_text("a.txt", "1 2\n3 4\n");
    cli(0, "gpurun transpose a.txt --type=i32 --output=i.npy");
    cli(0, "gpurun transpose a.txt --type=f32 --output=f.npy");
    assert_cli_refuses(2, "--type sets the type of text", "gpurun matmul a.txt f.npy");
    assert_cli_refuses(2, "--type sets the type of text", "gpurun add f.npy a.txt");
    static const char *const names[] = {"matmul", "add", "dequantize"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_cli_refuses(2, "f32", "gpurun %s f.npy i.npy", names[i]);
        assert_null(strstr(cli_stderr(), "--type"));
    }
}

TEST(loses_neither_codes_nor_scales)
{
    const char *quantize = "gpurun quantize a.txt --type=f32";
    files_write_text("a.txt", "1 2\n3 4\n");
    cli(0, "ln -s z.npy link.npy");
    assert_cli_refuses(2, "same file", "%s --output=z.npy --scales-output=./z.npy", quantize);
    assert_cli_refuses(2, "same file", "%s --output=z.npy --scales-output=link.npy", quantize);
    assert_cli_refuses(2, "needs --scales-output", "%s --output=a.txt", quantize);
    assert_cli_refuses(2, "give --output too", "%s --scales-output=a.txt", quantize);
    assert_file_holds("a.txt", "1 2\n3 4\n");
}

TEST(reads_one_row_or_column_of_text_as_a_matrix)
{
    files_write_text("a.csv", "896,-2,32\n448,0,1\n");
    cli(0, "gpurun quantize a.csv --type=f32 --output=q.csv --scales-output=s.csv");
    cli(0, "gpurun dequantize q.csv s.csv --output=back.npy");
    assert_loads("back.npy", 0, "f32 [2 3] 896 -2 32 448 0 1");
    files_write_text("row.csv", "1,2,3\n");
    cli(0, "gpurun transpose row.csv --type=f32 --output=column.csv");
    cli(0, "gpurun matmul a.csv column.csv --type=f32 --output=c.npy");
    assert_loads("c.npy", 0, "f32 [2 1] 988 451");
}

TEST(refuses_values_that_the_precision_cannot_hold)
{
    files_write_text("a.txt", "inf 65519\n-1e5 3.402e38\n");
    files_write_text("huge.txt", "1e60\n");
    assert_cli_refuses(
        2,
        "a.txt holds -100000 at row 1, column 0, but --precision=f16 takes magnitudes up to 65504",
        "gpurun matmul a.txt a.txt --type=f32 --precision=f16");
    assert_cli_refuses(2, "row 1, column 1",
                       "gpurun matmul a.txt a.txt --type=f32 --precision=tf32");
    assert_cli_refuses(2, "1e+60", "gpurun matmul huge.txt huge.txt --precision=fp8");
}

TEST(admits_overflow_only_where_a_sum_can_overflow)
{
    static const char *const operands[][2] = {
        {"3e38 3e38 -3e38\n", "1\n1\n1\n"},
        {"1e30 inf\n", "-1e30\n1\n"},
        {"1e38 1e38 -1e38\n", "1\n1\n1\n"},
    };
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        files_write_text("a.txt", operands[i][0]);
        files_write_text("b.txt", operands[i][1]);
        cli(0, "gpurun matmul a.txt b.txt --type=f32 %s", plain_unit);
    }
    // The last pair's magnitudes add up to less than f32's largest.
    copy_kernels_and_edit("matrix/multiply_fma.cl", "s/+= a \\* b\\[j\\]/+= a * b[j] * 2/");
    cli(1, "gpurun matmul a.txt b.txt --type=f32 %s --kernel-dir=kernels", plain_unit);
    assert_contains(cli_field("results.0.check.detail"), "is inf");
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
    if (!runs_long_loops()) // as the emulation does
        skip();
    const char *emulated = "--path=portable --lanes=64 --tune=matmul.emulate=1,matmul.tile=1";
    for (int wide = 0; wide < 2; wide++) {
        const char *options = wide ? "--size=24x24x512 --distribution=wide" : "--size=24x24x512";
        cli(0, "gpurun matmul %s --repeat=1 %s", options, plain_unit);
        double of_f32 = figure("results.0.error.rms");
        cli(0, "gpurun matmul %s --repeat=1 --precision=f32-split %s", options, emulated);
        assert_result("instructions", "mfma, emulated");
        assert_true(figure("results.0.error.rms") <= of_f32);
    }
}

// a.npy, 16xK, and b.npy, Kx16, of f32: all `value`, or uniform in [0, 1) if that is 0.
static void save_positive_operands(size_t k, float value)
{
    for (unsigned i = 0; i < 2; i++) {
        array_shape shape = {2, {i ? k : 16, i ? 16 : k}};
        host_array matrix;
        assert_true(array_allocate(GPURUN_F32, &shape, &matrix));
        fill_uniform(&matrix, input_seed(0, i));
        for (size_t at = 0; value > 0 && at < matrix.count; at++)
            ((float *)matrix.mapping)[at] = value;
        array_writer *writer;
        assert_true(array_writer_open(i ? "b.npy" : "a.npy", GPURUN_F32, &shape, &writer) &&
                    array_writer_append(writer, matrix.data, matrix.count) &&
                    array_writer_commit(writer));
        array_writer_close(writer);
        array_free(&matrix);
    }
}

// The known-answer test would catch the damage first, so these take the plain unit.
static void assert_caught(const char *options)
{
    cli(0, "gpurun matmul %s %s", options, plain_unit);
    cli(1, "gpurun matmul %s %s --kernel-dir=kernels", options, plain_unit);
    assert_contains(cli_field("results.0.check.detail"), "not within");
}

// One step of 16 is the least that any kernel could drop.
TEST(catches_a_dropped_tile_of_k)
{
    copy_kernels_and_edit("matrix/product.cl", "s/task->steps);/task->steps - 1);/");
    assert_caught("--size=40x40x8192 --repeat=1");
    assert_caught("--size=40x40x8192 --repeat=1 --precision=fp8 --type=f32");
    save_positive_operands(65536, 0);
    assert_caught("a.npy b.npy");
    assert_caught("a.npy b.npy --precision=fp8");
}

TEST(catches_tf32_passed_off_as_f32)
{
    copy_kernels_and_edit("matrix/pack.cl", "s/return TF32 ?/return 1 ?/");
    assert_caught("--size=40x40x8192 --repeat=1");
    save_positive_operands(8192, 0);
    assert_caught("a.npy b.npy");
}

// Equal terms round alike, so their error grows as K and not as its root.
TEST(admits_the_drift_of_constant_matrices)
{
    save_positive_operands(65536, 0.1F);
    cli(0, "gpurun matmul a.npy b.npy %s", plain_unit);
    cli(0, "gpurun matmul a.npy b.npy --path=portable --lanes=32 --tune=matmul.slices=5");
}

TEST(drops_a_unit_with_the_wrong_layout)
{
    copy_kernels_and_edit("arch/amd/matrix.cl", "s/2 \\* i + group/i + 8 * group/");
    cli(0, "gpurun matmul --size=40 --precision=f32-split --path=portable --lanes=32 "
           "--tune=matmul.emulate=2,matmul.tile=1 --kernel-dir=kernels");
    assert_result("instructions", "fma");
    assert_result("check.status", "passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(multiplies_and_transposes_files),
        files_test(quantizes_and_restores_files),
        files_test(refuses_what_is_no_product),
        files_test(gives_only_hints_that_apply),
        files_test(loses_neither_codes_nor_scales),
        files_test(reads_one_row_or_column_of_text_as_a_matrix),
        files_test(refuses_values_that_the_precision_cannot_hold),
        files_test(admits_overflow_only_where_a_sum_can_overflow),
        files_test(block_scales_beat_one_scale_on_outliers),
        files_test(split_is_as_accurate_as_f32),
        files_test(catches_a_dropped_tile_of_k),
        files_test(catches_tf32_passed_off_as_f32),
        files_test(admits_the_drift_of_constant_matrices),
        files_test(drops_a_unit_with_the_wrong_layout),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
