// Reading numbers as text, and the text form of an element.
#include "files.h"
#include "formats/element.h"
#include "formats/number.h"

#include <math.h>

static void reads(const char *text, gpurun_type type, const char *expected)
{
    files_write_text("a.csv", text);
    assert_loads("a.csv", type, expected);
}

static void refuses(const char *text, gpurun_type type, const char *cause)
{
    files_write_text("a.csv", text);
    assert_refused("a.csv", type, cause);
}

static void reads_a_table_however_it_was_saved(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "1.5,2\n-3,4",
        "\357\273\2771.5,2\r\n-3,4\r\n",
        "1.5,2\r-3,4\r",
        "  1.5   2\n -3\t4  \n",
        "1.5\t2\t\n-3\t4\t\n",
        "1.5,\t2\n-3, +4\n",
        "1,5;2\n-3;4\n",
        "1,5\t2\n-3\t4\n",
        "sep=;\na;b\n1.500;2;\n;;\n-3;4;\n",
        "\"1,5\",\"2\"\n\"-3\",\"4\"\n",
        "# made today\n\n15e-1,2. # first\n,\n\u22123,.4E1\n",
        "Results for 2024\n\nx1,\"Sensor 2, left\"\n1.5,2\n-3,4\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        reads(forms[i], 0, "f64 [2 2] 1.5 2 -3 4");
    reads("1,5E\u221230;2,5E\u22123\n", 0, "f64 [2] 1.5e-30 0.0025");
    files_write("a.txt", (uint16_t[]){0xfeff, '1', '\t', '2', '\r', '\n'}, 12);
    assert_loads("a.txt", 0, "i64 [2] 1 2");
}

static void infers_shape_and_type(void **state)
{
    (void)state;
    reads("", 0, "f64 [0]");
    reads("# nothing\n", GPURUN_U8, "u8 [0]");
    reads("7", 0, "i64 [1] 7");
    reads("1,2,3\n", 0, "i64 [3] 1 2 3");
    reads("value\n1\n2\n", 0, "i64 [2] 1 2");
    reads("1,2\n3,4", 0, "i64 [2 2] 1 2 3 4");
    reads("NaN -Inf +INFINITY -0", 0, "f64 [4] nan -inf inf -0.0");
    reads("-9223372036854775808 1", 0, "i64 [2] -9223372036854775808 1");
    reads("18446744073709551615 1", 0, "u64 [2] 18446744073709551615 1");
    reads("100000000000000000000 0.5", 0, "f64 [2] 1e+20 0.5");
    refuses("18446744073709551616", 0, "--type=f64");
    refuses("-1\n9223372036854775808", 0, "line 2: '9223372036854775808' does not fit i64");
}

static void checks_values_against_the_type(void **state)
{
    (void)state;
    reads("-128 127 1.0 1.200000000000000000e+01", GPURUN_I8, "i8 [4] -128 127 1 12");
    reads("0.1 65504", GPURUN_F16, "f16 [2] 0.1 65504");
    refuses("1\n128", GPURUN_I8, "line 2: '128' does not fit i8");
    refuses("-1", GPURUN_U32, "'-1' does not fit u32");
    refuses("1.5", GPURUN_I32, "'1.5' does not fit i32");
    refuses("1.0000000000000000000000001", GPURUN_I32, "does not fit i32");
    refuses("nan", GPURUN_I64, "'nan' does not fit i64");
    refuses("2", GPURUN_BOOL, "'2' does not fit bool");
    refuses("1e39", GPURUN_F32, "'1e39' does not fit f32");
}

static void never_drops_damaged_data(void **state)
{
    (void)state;
    refuses("1,2,x\n4,5,6\n", 0, "line 1: 'x' is not a number");
    refuses("a,b\nx,2\n", 0, "line 2: 'x' is not a number");
    refuses("12O\n5\n", 0, "line 1: '12O'");
    refuses("O.5\n5\n", 0, "line 1: 'O.5'");
    refuses("value\nNA\n5\n", 0, "line 2: 'NA'");
    refuses("value\nabout 4\n5\n", 0, "line 2: 'about 4'");
    refuses("1\n#N/A\n5\n", 0, "line 2: '#N/A'");
    refuses("1\r\n2\r\ntotal\r\n", 0, "line 3: 'total'");
    refuses("1,2,3\n\n4,5\n", 0, "line 3: '4,5' has 2 values, but line 1 has 3");
    refuses("1\t\t3\n4\t\t6\n", 0, "line 1: column 2 is empty");
    refuses("hello\n", 0, "no numbers");
}

static void does_not_guess_at_commas(void **state)
{
    (void)state;
    refuses("value\n1,5\n2,25\n", 0, "line 2: '1,5' may be one number or several");
    refuses("1,5\n2,05\n", 0, "--commas=decimals");
    refuses("1,234\n12,000\n", 0, "thousands");
    refuses("1\n2,5\n", 0, "--commas=decimals");
    refuses("\"1,234\",5\n", 0, "'1,234' may mark decimals or thousands");
    refuses("3;4.000\n", 0, "'4.000' may mark decimals or thousands");
    refuses("1.234;2,5\n", 0, "different decimal marks");
    refuses("1;2\n1.234,5;2\n", 0, "remove the thousands separators");
    refuses("1 234\t5\n", 0, "remove the thousands separators");
    refuses("1,5 2,5\n", 0, "separated by spaces");
    reads("sep=;\n1,5\n2,05\n", 0, "f64 [2] 1.5 2.05");
    reads("sep=,\n1,5\n2,05\n", 0, "i64 [2 2] 1 5 2 5");
}

static void takes_the_users_word_for_commas(void **state)
{
    (void)state;
    array_text_commas(COMMAS_DECIMALS);
    reads("1,5\n2,25\n3\n", 0, "f64 [3] 1.5 2.25 3");
    reads("1,5 2,5\n", 0, "f64 [2] 1.5 2.5");
    reads("\"1,234\"\t5\n", 0, "f64 [2] 1.234 5");
    reads("sep=,\n1,5\n", 0, "i64 [2] 1 5");
    refuses("3;4.000\n", 0, "'4.000' has a '.'");
    refuses("1,2,3\n", 0, "not a number");
    array_text_commas(COMMAS_COLUMNS);
    reads("value\n1,5\n2,05\n", 0, "i64 [2 2] 1 5 2 5");
    reads("1.5 2\n", 0, "f64 [2] 1.5 2");
    refuses("1,5;2\n", 0, "'1,5' has a ','");
    array_text_commas(COMMAS_UNSTATED);
}

static void assert_round_trip(gpurun_type type, uint64_t bits)
{
    if (isnan(element_load_float(type, &bits)))
        return;
    char text[ELEMENT_TEXT_SIZE];
    size_t length = element_format(type, &bits, text);
    number value;
    uint64_t back = 0;
    assert_true(number_parse((span){text, text + length}, &value));
    assert_true(number_store(&value, type, &back));
    assert_memory_equal(&back, &bits, gpurun_type_size(type));
}

static void floats_survive_as_text(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        assert_round_trip(GPURUN_F16, bits);
        assert_round_trip(GPURUN_BF16, bits);
        assert_round_trip(GPURUN_F32, random >> 32);
        assert_round_trip(GPURUN_F64, random);
    }
}

static void rounds_to_16_bits_once(void **state)
{
    (void)state;
    assert_int_equal(f16_from_double(1 + 0x1p-11), 0x3c00);
    assert_int_equal(f16_from_double(1 + 0x1p-11 + 0x1p-40), 0x3c01);
    assert_int_equal(f16_from_double(0x1p-25), 0);
    assert_int_equal(f16_from_double(-65520), 0xfc00);
    assert_int_equal(bf16_from_double(1 + 0x3p-8), 0x3f82);
    assert_true(isnan(bf16_to_float(bf16_from_double(NAN))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(reads_a_table_however_it_was_saved), files_test(infers_shape_and_type),
        files_test(checks_values_against_the_type),     files_test(never_drops_damaged_data),
        files_test(does_not_guess_at_commas),           files_test(takes_the_users_word_for_commas),
        cmocka_unit_test(floats_survive_as_text),       cmocka_unit_test(rounds_to_16_bits_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
