// Programs from files and strings: includes, defines and compile errors.
#include "files.h"
#include "shapes.h"

#include "runtime/source.h"

#include <stdlib.h>

#define KERNEL(answer) "kernel void k(global int *out) { *out = " answer "; }\n"
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#define ANSWER(...) answer_of(default_context(), build_kernel(default_context(), __VA_ARGS__))
#define BUILD(...)                                                                                 \
    gpurun_program_build(default_context(), &(gpurun_program_args){__VA_ARGS__},                   \
                         &(cl_program){NULL})

TEST(applies_defines_and_options)
{
    const char *const *defines =
        LIST("FLAG", "SUM=(2 + 3)", "TEXT=\"a 'b' \\\"c\"", "TWICE(x)=2*x");
    assert_int_equal(ANSWER(.source = KERNEL("FLAG + 10 * SUM + 100 * sizeof TEXT + TWICE(BIG)"),
                            .defines = defines, .options = "-DBIG=1000"),
                     2951);
    assert_fails(GPURUN_INVALID, "NAME=VALUE", BUILD(.source = "", .defines = LIST("=1")));
    assert_fails(GPURUN_INVALID, "one line", BUILD(.source = "", .defines = LIST("A=1\n2")));
}

TEST(looks_beside_the_file_then_in_the_directories_then_in_the_library)
{
    files_write_text("my kernels/main.cl", "#include \"sub dir/a.h\"\n"
                                           "  #  include <c.h> // a comment\n"
                                           "#include \"lib/types.cl\"\n"
                                           "#define D sizeof(STORED(f16))\n" //
                     KERNEL("A + B + C + D"));
    files_write_text("my kernels/sub dir/a.h", "#include \"b.h\"\r\n#define A 1000");
    files_write_text("my kernels/sub dir/b.h", "\xef\xbb\xbf#define B 200\n");
    files_write_text("first dir/b.h", "#error not beside the including file\n");
    files_write_text("first dir/c.h", "#define C 30\n");
    files_write_text("second/c.h", "#error a later directory\n");
    files_write_text("second/lib/base.cl", "#error the library must include its own file\n");
    assert_int_equal(
        ANSWER(.path = "my kernels/main.cl", .include_dirs = LIST("first dir", "second")), 1232);
}

TEST(honours_guards_and_survives_cycles)
{
    files_write_text("guarded.h", "#ifndef GUARDED\n#define GUARDED\n#include \"once.h\"\n"
                                  "int guarded(void) { return 1; }\n#endif\n");
    files_write_text("once.h", "#pragma once\n#include \"guarded.h\"\n"
                               "int once(void) { return 20; }\n");
    files_write_text("term.h", "+ 100\n");
    const char *source = "#if 0\n#include \"once.h\"\n#endif\n" // which must not count as the once
                         "#include \"once.h\"\n#include \"./once.h\"\n#include \"guarded.h\"\n" //
        KERNEL("guarded() + once()\n#include \"term.h\"\n#include \"term.h\"\n");
    assert_int_equal(ANSWER(.source = source), 221);
}

TEST(ignores_includes_that_the_compiler_would)
{
    files_write_text("bad.h", "/* a comment */ #error included\n");
    files_write_text("good.h", "#define GOOD 7\n");
    const char *source = "// #include \"bad.h\"\n"
                         "/*\n#include \"bad.h\"\n*/\n"
                         "// continued \\\n#include \"bad.h\"\n"
                         "#if 0\n#include \"missing.h\"\n#include MACRO\n#endif\n"
                         "constant char text[] = \"/*\";\n"
                         "#include \"good.h\"\n" KERNEL("GOOD");
    assert_int_equal(ANSWER(.source = source, .options = "-w"), 7);
}

TEST(includes_after_a_comment_on_the_same_line)
{
    files_write_text("dir/good.h", "#define GOOD 8\n");
    files_write_text("dir/main.cl", "/* why\n */ #include /* what */ \"good.h\"\n" KERNEL("GOOD"));
    assert_int_equal(ANSWER(.path = "dir/main.cl"), 8);
}

TEST(names_the_file_and_line_of_an_error)
{
    files_write_text("fine.h", "#pragma once\n\n\n\n");
    files_write_text("my dir/main.cl", "#include \"../fine.h\"\n"
                                       "#if 0\n#include \"../fine.h\"\n#endif\n"
                                       "#define LONG \\\n 1\n" KERNEL("mistake"));
    assert_fails(GPURUN_BUILD_FAILED,
                 "my dir/main.cl:7:", BUILD(.path = "my dir/main.cl", .defines = LIST("A", "B")));
    assert_contains(gpurun_last_error(), "mistake");
    assert_contains(gpurun_last_error(), "CL_BUILD_PROGRAM_FAILURE");

    files_write_text("broken.h", "#pragma once\n\nnonsense here;\n");
    assert_fails(GPURUN_BUILD_FAILED, "broken.h:3:", BUILD(.source = "#include \"broken.h\"\n"));
    assert_fails(GPURUN_BUILD_FAILED,
                 "named.cl:2:", BUILD(.path = "named.cl", .source = "\n#include \"missing.h\"\n"));
    assert_contains(gpurun_last_error(), "missing.h");
}

static void assert_translates(const char *text, const char *log, const char *expected)
{
    char *translated;
    size_t size;
    FILE *out = open_memstream(&translated, &size);
    assert_non_null(out);
    gpurun_source_translate_log(text, log, out);
    fclose(out);
    assert_string_equal(translated, expected);
    free(translated);
}

TEST(translates_the_log_of_a_compiler_that_ignores_line_directives)
{
    const char *text = "#define A 1\n"
                       "#line 1 \"main.cl\"\n"
                       "line three\n"
                       "#line 7 \"odd \\\\ \\\"name\\\".h\"\n"
                       "\n"
                       "line six\n"
                       "#line 40\n"
                       "line eight";
    assert_translates(text, "<kernel>:1:9: error", "defines:1:9: error");
    assert_translates(text, "at <kernel>:3:1: error\n<kernel>:6:2: note\n",
                      "at main.cl:1:1: error\nodd \\ \"name\".h:8:2: note\n");
    assert_translates(text, "<kernel>:8:5:", "odd \\ \"name\".h:40:5:");
    assert_translates(text, "other.cl:3:1: error", "other.cl:3:1: error");
    assert_translates("one line", "<kernel>:999:1:", "defines:2:1:"); // stops at the end
}

TEST(refuses_what_is_no_source)
{
    files_write("wide.cl", "k\0e\0", 4);
    assert_fails(GPURUN_INVALID, "path or a source", BUILD(.path = NULL));
    assert_fails(GPURUN_INVALID, "absent.cl: No such file", BUILD(.path = "absent.cl"));
    assert_fails(GPURUN_INVALID, "directory", BUILD(.path = "."));
    assert_fails(GPURUN_INVALID, "UTF-8", BUILD(.path = "wide.cl"));
}

TEST(lists_the_kernels_when_the_name_is_wrong)
{
    gpurun_program_args args = {.source = "kernel void first(global int *out) { *out = 1; }\n"
                                          "kernel void second(global int *out) { *out = 2; }\n"};
    cl_program program;
    cl_kernel kernel;
    assert_ok(gpurun_program_build(default_context(), &args, &program));
    assert_fails(GPURUN_INVALID, "first", gpurun_kernel_create(program, NULL, &kernel));
    assert_fails(GPURUN_INVALID, "second", gpurun_kernel_create(program, "third", &kernel));
    assert_ok(gpurun_kernel_create(program, "second", &kernel));
    assert_int_equal(answer_of(default_context(), kernel), 2);
    clReleaseProgram(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(applies_defines_and_options),
        files_test(looks_beside_the_file_then_in_the_directories_then_in_the_library),
        files_test(honours_guards_and_survives_cycles),
        files_test(ignores_includes_that_the_compiler_would),
        files_test(includes_after_a_comment_on_the_same_line),
        files_test(names_the_file_and_line_of_an_error),
        cmocka_unit_test(translates_the_log_of_a_compiler_that_ignores_line_directives),
        files_test(refuses_what_is_no_source),
        files_test(lists_the_kernels_when_the_name_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
