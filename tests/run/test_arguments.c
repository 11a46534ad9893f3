// `gpurun run`: every kind of argument reaches the kernel, and what does not fit is refused.
#include "cli.h"

#include "formats/element.h"
#include "run/expression.h"
#include "run/values.h"

#include <math.h>
#include <string.h>

#define ADD "gpurun run add.cl --global=4 --arg=a=1,2,3,4 --arg=sum='f32[4]' "

static void write_add(void)
{
    files_write_text("add.cl", "kernel void add(global const float *a, global const float *b,\n"
                               "                global float *sum)\n"
                               "{ int i = get_global_id(0); sum[i] = a[i] + b[i]; }\n");
}

static void save_counting(const char *path, gpurun_type type)
{
    sample array = sample_zeros(type, 4);
    for (size_t i = 0; i < array.count; i++)
        sample_set(array, i, (long double)i);
    save_sample(path, array);
    sample_free(&array);
}

TEST(random_floats_stay_below_their_bound)
{
    static const char *const texts[] = {"f16[64K]=random:4", "bf16[64K]=random:100",
                                        "f32[64K]=random:3"};
    static const double bounds[] = {4, 100, 3};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        host_array array;
        bool blank;
        assert_true(value_array(&(value_scope){0}, texts[i], 0, &array, &blank));
        double most = 0;
        for (size_t j = 0; j < array.count; j++)
            most = fmax(most, element_load_float(array.type, array_element(&array, j)));
        assert_true(most > 0.99 * bounds[i] && most < bounds[i]);
        array_free(&array);
    }
    keep_release();
}

TEST(reads_buffers_in_every_form)
{
    write_add();
    save_counting("b.npy", GPURUN_F32);
    save_counting("b.bin", GPURUN_F32);
    files_write_text("b.csv", "\xef\xbb\xbf"
                              "0;1\r\n2;3\r\n");
    files_write_text("numbers", "0 1 2 3\n");
    static const char *const forms[] = {"b.npy",
                                        "b.csv",
                                        "numbers",
                                        "0,1,2,3",
                                        "f32[4]=iota",
                                        "f32[]=b.bin",
                                        "f32[2x2]=b.bin",
                                        "f32[2,2]=0,1,2.0f,3",
                                        "-"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        cli(0, ADD "--arg='b=%s' --expect=sum=1,3,5,7 < b.csv", forms[i]);
        assert_result("check.status", "passed");
        assert_result("outputs.sum.first", "[1,3,5,7]");
    }
    cli(0, ADD "--arg=b='f32[4]=0.5' --save=sum=sum.npy");
    assert_result("check.status", "skipped");
    assert_loads("sum.npy", 0, "f32 [4] 1.5 2.5 3.5 4.5");

    cli(0,
        "for name in 1a 1b 2a; do " ADD "--arg=b='f32[4]=random' --seed=${name%%?} "
        "--save=sum=$name.npy; done; cmp 1a.npy 1b.npy && test -f 2a.npy && ! cmp 1a.npy 2a.npy");
    cli(0, ADD "--arg=b='f32[4]=random:10' --expect=sum=6,7,8,9 --atol=5");
}

TEST(refuses_what_does_not_fit_the_signature)
{
    write_add();
    save_counting("wide.npy", GPURUN_F64);
    save_counting("whole.npy", GPURUN_I32);
    save_counting("b.bin", GPURUN_F64);
    static const char *const cases[][2] = {
        {"", "missing for b"},
        {"--arg=c=1", "no parameter c"},
        {"--arg=b=wide.npy", "holds f64, and float needs f32"},
        {"--arg=b=whole.npy", "holds i32"},
        {"--arg=b=b.bin", "does not say its type"},
        {"--arg=b='f64[]=b.bin'", "holds f64"},
        {"--arg=b='f32[4]=b.bin'", "has 8 elements"},
        {"--arg=b=4", "takes an array"},
        {"--arg=b='f32[4]'", "only reads it"},
        {"--arg=b='float[4]'", "no known type"},
        {"--arg=b='f32[4]=1,2'", "not 2"},
        {"--arg=b='f32[N]=0'", "N is neither"},
        {"--arg=b='f32[1e15]=0'", "does not fit"},
        {"--arg=b=absent.npy", "absent.npy"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_cli_refuses(2, cases[i][1], ADD "%s", cases[i][0]);
        assert_contains(cli_stderr(), "kernel void add(global const float *a, global const float "
                                      "*b, global float *sum)");
    }
}

TEST(refuses_wrong_usage)
{
    write_add();
    static const char *const cases[][2] = {
        {"--arg=a=0,0", "a twice"},
        {"--arg=a", "NAME=VALUE"},
        {"--kernel=sub", "it has: add"},
        {"--global=0", "above zero"},
        {"--global=1,1,1,1", "one to three"},
        {"--local=3", "no multiple"},
        {"--local=1,2", "more than the range has"},
        {"--global=1M --local=1M", "past the limit"},
        {"--expect=total=1", "no buffer total"},
        {"--expect=sum=1,2", "has 2 elements"},
        {"--save=sum=absent/sum.npy", "absent/sum.npy"},
        {"--save=sum=x.npy --save=a=x.npy", "both be saved"},
        {"--rtol=-1", "negative"},
        {"--bytes=many", "many"},
        {"--sweep=local=1,,2", "empty value"},
        {"--sweep=local=1,2 --save=sum=x.npy", "one run"},
        {"absent.h", "absent.h"},
        {"-D", "-D needs a value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cli_refuses(2, cases[i][1], ADD "--arg=b=a %s", cases[i][0]);
    assert_cli_refuses(2, "needs a kernel file", "gpurun run");
    files_write_text("bad.cl", "\nkernel void bad(void) { oops; }\n");
    assert_cli_refuses(4, "bad.cl:2", "gpurun run bad.cl --global=1");
}

#define KINDS                                                                                      \
    "gpurun run kinds.cl --global=1 --arg=out='f32[7]' --arg=v=1,2,3 --arg=big=-9007199254740993 " \
    "--arg=spare=null --arg=q='{1, 2, {3, 4}}' "

TEST(binds_scalars_vectors_typedefs_and_structs)
{
    files_write_text(
        "kinds.cl",
        "typedef float real;\n"
        "typedef struct { char c; real scale; int2 shift; } settings;\n"
        "struct secret;\n"
        "kernel void kinds(global real *out, uchar small, long big, float3 v, settings p,\n"
        "                  constant settings *q, local real *tile, global struct secret *spare)\n"
        "{ tile[1] = small; out[0] = tile[1]; out[1] = big % 10; out[2] = v.z; out[3] = p.scale;\n"
        "  out[4] = p.shift.y; out[5] = q->shift.x; out[6] = spare == 0; }\n");
    const char *good =
        "--arg=small=0xff --arg=tile='f32[2]' --arg=p='{.scale = 0.5f, .shift = {7, 8}}'";
    for (int warm = 0; warm < 2; warm++) // some drivers forget the signature in a cached binary
        cli(0, KINDS "%s --expect=out=255,-3,3,0.5,8,3,1", good);
    cli(0, KINDS "--arg=small=1 --arg=tile='f32[2]' --arg=p='i32[4]=0,0,5,6' "
                 "--expect=out=1,-3,3,0,6,3,1");

    static const char *const cases[][4] = {
        {"256", "f32[2]", "u8[16]=0", "not a value of u8"},
        {"1.5", "f32[2]", "u8[16]=0", "not a value of u8"},
        {"1,2", "f32[2]", "u8[16]=0", "takes 1 number"},
        {"1", "f64[2]", "u8[16]=0", "real needs f32"},
        {"1", "64", "u8[16]=0", "local memory takes a size"},
        {"1", "f32[1G]", "u8[16]=0", "for local memory"},
        {"1", "f32[2]", "u8[12]=0", "settings has 16"},
        {"1", "f32[2]", "3", "fields in braces"},
        {"1", "f32[2]", "{.scael = 1}", "scael"},
        {"1", "f32[2]", "{1, 2, {3, 4}, 5}", "excess"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cli_refuses(2, cases[i][3], KINDS "--arg=small=%s --arg='tile=%s' --arg='p=%s'",
                           cases[i][0], cases[i][1], cases[i][2]);
}

TEST(launches_the_range_as_given_with_defines_and_includes)
{
    files_write_text("headers/scale.h", "#define SCALE (BASE * 10)\n");
    files_write_text("first.h", "#include \"scale.h\"\n#include \"lib/base.cl\"\n");
    files_write_text("range.cl",
                     "kernel __attribute__((reqd_work_group_size(2, 3, 1)))\n"
                     "void range(global uint *out) {\n"
                     "  if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;\n"
                     "  for (int d = 0; d < 3; d++)\n"
                     "    out[d] = get_global_size(d) * JOIN(SCA, LE) + get_local_size(d); }\n");
    const char *line = "gpurun run first.h range.cl -I headers -DBASE=1 --arg=out='u32[3]' "
                       "--global='4*BASE,6,5'";
    cli(0, "%s --local=2x3x1 --expect=out=42,63,51", line);
    assert_result("name", "run/range/4x6x5/local=2x3x1/BASE=1");
    assert_cli_refuses(2, "requires work-groups of 2x3x1", "%s --local=4,1,1", line);
}

TEST(passes_images_through_a_sampler)
{
    files_write_text(
        "shift.cl",
        "kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t edges) {\n"
        "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "  write_imagef(out, at, read_imagef(in, edges, at + (int2)(1, 0))); }\n");
    const char *line = "gpurun run shift.cl --arg=edges=nearest,clamp-to-edge";
    cli(0, "%s --global=3,2 --arg=in='f32[2x3]=iota' --arg=out='f32[2x3]' --expect=out=1,2,2,4,5,5",
        line);
    cli(0, "%s --global=2,1 --arg=in='u8[1x2x2]=iota' --arg=out='u8[1x2x2]' --expect=out=2,3,2,3",
        line);
    cli(0,
        "%s --global=2,1 --arg=in='u8[1x2x3]=0,0,0,255,0,51' --arg=out='u8[1x2x3]' "
        "--save=out=out.png",
        line);
    cli(0,
        "%s --global=2,1 --arg=in=out.png --arg=out='f32[1x2x3]' --expect=out=1,0,0.2,1,0,0.2 "
        "--atol=1e-6",
        line);
    assert_cli_refuses(2, "ROWS x COLUMNS", "%s --global=1 --arg=in=1,2 --arg=out='f32[1x1]'",
                       line);
    assert_cli_refuses(2, "cannot hold f64",
                       "%s --global=1 --arg=in='f64[1x1]=0' --arg=out='f32[1x1]'", line);

    cli(0, "sed 's/imagef/imageui/g' shift.cl > whole.cl && gpurun run whole.cl --global=2,1 "
           "--arg=edges=clamp --arg=in='u8[1x2]=7,9' --arg=out='u8[1x2]' --expect=out=9,0");
}

TEST(works_out_sizes)
{
    setting *defines = NULL;
    setting_put(&defines, "N", "1K");
    setting_put(&defines, "HALF", "(N / 2u)");
    setting_put(&defines, "SELF", "SELF + SELF");
    uint64_t value;
    assert_true(expression_value("(N + 99) / 100 * 100 - HALF % 5", defines, &value));
    assert_int_equal(value, 1098);
    static const char *const wrong[][2] = {
        {"1/0", "by zero"},     {"1-2", "below zero"},  {"4G*4G", "past 64 bits"},
        {"SELF", "to itself"},  {"(1", "parenthesis"},  {"2*", "missing"},
        {"1.5", "not part of"}, {"1 2", "not part of"},
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(expression_value(wrong[i][0], defines, &value));
        assert_bad_input(wrong[i][1]);
    }
    keep_release();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(reads_buffers_in_every_form),
        files_test(random_floats_stay_below_their_bound),
        files_test(refuses_what_does_not_fit_the_signature),
        files_test(refuses_wrong_usage),
        files_test(binds_scalars_vectors_typedefs_and_structs),
        files_test(launches_the_range_as_given_with_defines_and_includes),
        files_test(passes_images_through_a_sampler),
        files_test(works_out_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
