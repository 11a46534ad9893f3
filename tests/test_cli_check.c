// The check must catch a kernel that is wrong. Each test damages a copy of cl/.
#include "cli.h"

static void assert_caught(const char *job, const char *cause)
{
    cli(1, "gpurun %s --kernel-dir=kernels --output=result.npy", job);
    assert_result("check.status", "failed");
    assert_contains(cli_field("results.0.check.detail"), cause);
    assert_contains(cli_stderr(), cause);
    assert_null(cli_field("results.0.output.file"));
    assert_int_equal(files_count(), 1); // only the kernels
}

TEST(catches_one_wrong_element)
{
    copy_kernels_and_edit("array/add.cl", "s/output\\[at\\] = /&(first + at == 100002) + /");
    assert_caught("add --size=100003 --type=u32", "element 100002 is");
    cli(0, "gpurun add --size=100002 --type=u32 --kernel-dir=kernels");
    cli(0, "gpurun add --size=100003 --type=u32 --kernel-dir=kernels --no-check");
    assert_result("check.status", "skipped");

    files_write_text("old.txt", "kept\n");
    cli(1, "gpurun add --size=100003 --type=u32 --kernel-dir=kernels --output=old.txt");
    assert_file_holds("old.txt", "kept\n");
}

TEST(catches_a_sum_that_is_slightly_off)
{
    copy_kernels_and_edit("array/operation.cl", "s/return s.high;/return s.high * 1.000003f;/");
    assert_caught("reduce --size=100003", "the result is");
}

TEST(catches_the_wrong_index_of_a_tie)
{
    copy_kernels_and_edit("array/operation.cl", "s/index_of(b) < /index_of(b) > /");
    assert_caught("reduce --size=1M --type=u8 --op=argmax", "the result is");
}

// Zero is the right answer here, and also what fresh memory holds.
TEST(catches_a_kernel_that_writes_nothing)
{
    copy_kernels_and_edit("array/add.cl", "s/^{$/{ return;/");
    files_write_text("kernels/zeros.txt", "0 0 0\n");
    assert_caught("add kernels/zeros.txt kernels/zeros.txt", "element 0 is");

    copy_kernels_and_edit("array/reduce.cl", "/to.output = /d");
    files_write_text("kernels/zeros.txt", "0 0 0\n");
    assert_caught("reduce kernels/zeros.txt", "the result is");
}

TEST(reports_a_kernel_that_does_not_compile)
{
    copy_kernels_and_edit("array/add.cl", "3i nonsense here;");
    assert_cli_refuses(4, "kernels/array/add.cl:3:",
                       "gpurun add --size=9 --kernel-dir=kernels --output=result.npy");
    assert_int_equal(files_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(catches_one_wrong_element),
        files_test(catches_a_sum_that_is_slightly_off),
        files_test(catches_the_wrong_index_of_a_tie),
        files_test(catches_a_kernel_that_writes_nothing),
        files_test(reports_a_kernel_that_does_not_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
