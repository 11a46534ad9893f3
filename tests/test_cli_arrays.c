// `gpurun add` and `gpurun reduce` on files, whole and streamed.
#include "cli.h"
#include "shapes.h"

#include <stdlib.h>

TEST(adds_files)
{
    files_write_text("a.csv", "1,2,3\n4,5,6\n");
    files_write_text("b.csv", "10,20,30\n40,50,-60\n");
    cli(0, "gpurun add a.csv b.csv --output=sum.npy");
    assert_result("check.status", "passed");
    assert_result("output.file", "sum.npy");
    assert_loads("sum.npy", 0, "i64 [2 3] 11 22 33 44 55 -54");

    cli(0, "gpurun add sum.npy - < a.csv");
    assert_result("output.first", "[12,24,36,48]");
    assert_result("output.last", "[60,-48]");
    cli(0, "gpurun add sum.npy sum.npy --output=sum.npy");
    assert_loads("sum.npy", 0, "i64 [2 3] 22 44 66 88 110 -108");

    files_write_text("tall.csv", "1,2\n3,4\n5,6\n");
    files_write_text("floats.csv", "1,2,3\n4,5,6.5\n");
    assert_cli_refuses(2, "a.csv is 2x3 and tall.csv is 3x2", "gpurun add a.csv tall.csv");
    assert_cli_refuses(2, "equal types", "gpurun add a.csv floats.csv");
}

TEST(writes_values_that_json_has_no_number_for)
{
    cli(0, "echo 9223372036854775806 1 | gpurun reduce -");
    assert_contains(cli_stdout(), "\t9223372036854775807,");
    static const char *const sums[][2] = {
        {"1.5 nan", "nan"}, {"1.5 inf", "inf"}, {"-inf 1.5", "-inf"}, {"inf -inf", "nan"}};
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        cli(0, "echo %s | gpurun reduce - %s", sums[i][0], text_floats());
        assert_result("value", sums[i][1]);
    }
}

TEST(reduces_raw_and_empty_input)
{
    files_write("a.bin", (float[]){0.5F, 2, -8}, 12);
    cli(0, "gpurun reduce a.bin --type=f32 --output=sum.npy");
    assert_result("value", "-5.5");
    assert_loads("sum.npy", 0, "f32 [] -5.5");
    assert_cli_refuses(2, "--type", "gpurun reduce a.bin");
    cli(0, "gpurun reduce --size=0");
    assert_result("value", "0");
}

static void assert_streamed(void)
{
    assert_result("check.status", "passed");
    assert_true(strtol(cli_field("results.0.chunks"), NULL, 10) > 4);
}

static void save_random(const char *path, gpurun_type type, value_kind kind, uint64_t seed)
{
    sample data = sample_random(type, 300007, kind, seed);
    save_sample(path, data);
    sample_free(&data);
}

TEST(streams_to_the_same_answers)
{
    save_random("a.npy", GPURUN_F32, VALUES_NAN, 1);
    save_random("b.npy", GPURUN_F32, VALUES_EXTREME, 2);
    save_random("c.npy", GPURUN_I64, VALUES_ORDINARY, 3);
    cli(0, "gpurun add a.npy b.npy --output=whole.npy");
    assert_result("chunks", "1");
    cli(0, "gpurun add a.npy b.npy --output=pieces.npy --memory-limit=200K");
    assert_streamed();
    cli(0, "cmp whole.npy pieces.npy");

    static const char *const jobs[] = {"c.npy", "c.npy --repeat=3", "a.npy --op=argmax",
                                       "b.npy --op=argmax"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        cli(0, "gpurun reduce %s --output=whole.npy", jobs[i]);
        cli(0, "gpurun reduce %s --output=pieces.npy --memory-limit=64K", jobs[i]);
        assert_streamed();
        cli(0, "cmp whole.npy pieces.npy");
    }
    cli(0, "gpurun reduce --size=1000003 --memory-limit=4K");
    assert_streamed();
}

// The file is sparse, and so takes no room.
TEST(counts_past_32_bits)
{
    cli(0, "printf '\\7' | dd of=long.bin bs=1 seek=4294967301");
    cli(0, "gpurun reduce long.bin --type=u8 --op=argmax --no-check");
    assert_result("name", "reduce/argmax/u8/4294967302");
    assert_result("value", "4294967301");
}

TEST(agrees_with_numpy_on_real_files)
{
    if (!getenv("GPURUN_TEST_DATA") || !can_compute(GPURUN_F64))
        skip();
    static const char *const cases[][3] = {
        {"example_f64_big_endian_standard", "sum", "276"},
        {"example_f64_little_endian_standard", "argmax", "23"},
        {"python3", "sum", "2"},
        {"data_float32_scalar_corder", "sum", "42"},
        {"data_float32_2x3_forder", "argmax", "5"},
        {"nans_inf", "sum", "nan"},
        {"nans_inf", "argmax", "0"},
        {"10-int64", "sum", "1152"},
        {"bool", "sum", "1"},
        {"65x65-float16", "sum", "534198"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cli(0, "gpurun reduce \"$GPURUN_TEST_DATA\"/npy/%s.npy --op=%s", cases[i][0], cases[i][1]);
        assert_result("value", cases[i][2]);
        assert_result("check.status", "passed");
    }
    assert_cli_refuses(2, "complex", "gpurun reduce \"$GPURUN_TEST_DATA\"/npy/10-complex64.npy");
    assert_cli_refuses(2, "record", "gpurun reduce \"$GPURUN_TEST_DATA\"/npy/structured.npy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(adds_files),
        files_test(writes_values_that_json_has_no_number_for),
        files_test(reduces_raw_and_empty_input),
        files_test(streams_to_the_same_answers),
        files_test(counts_past_32_bits),
        files_test(agrees_with_numpy_on_real_files),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
