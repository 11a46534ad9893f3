// Many calls in one process, and many processes on one cache.
#include "cli.h"
#include "layer.h"
#include "trials.h"

#include <malloc.h>

enum { ITEMS = 64, CALLS_IN_A_ROUND = 10 };

static void run_round(gpurun_context *context)
{
    float values[ITEMS] = {1, 2, 3}, last;
    cl_mem in, out;
    gpurun_span span = {0};
    double ms;
    assert_ok(gpurun_buffer_create(context, sizeof values, &in));
    assert_ok(gpurun_buffer_create(context, sizeof values, &out));
    assert_ok(gpurun_upload(context, in, 0, values, sizeof values));
    assert_ok(gpurun_fill(context, out, 0, sizeof values, 0xff));
    assert_ok(
        gpurun_reduce(context, &(gpurun_reduce_args){in, out, .count = ITEMS, .type = GPURUN_I32}));
    assert_ok(gpurun_add(context, &(gpurun_add_args){in, in, in, .count = ITEMS, .type = GPURUN_F32,
                                                     .span = &span}));
    assert_ok(gpurun_scan(
        context, &(gpurun_scan_args){in, out, .count = ITEMS, .type = GPURUN_F32, .span = &span}));
    assert_ok(gpurun_download(context, out, sizeof values - sizeof last, &last, sizeof last));
    assert_ok(gpurun_span_ms(&span, &ms));
    assert_fails(GPURUN_INVALID, "too few",
                 gpurun_add(context, &(gpurun_add_args){in, in, out, .count = ITEMS + 1,
                                                        .type = GPURUN_F32}));
    assert_true(last == 12);
    gpurun_span_release(&span);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// The allowance is half of what the smallest allocation, lost in each of 10,000 rounds, would take.
static void assert_no_growth(void (*round)(gpurun_context *), unsigned rounds)
{
    enum { ALLOWANCE = 160000 };
    gpurun_context *context = default_context();
    for (unsigned i = 0; i < rounds / 50; i++)
        round(context);
    holdings before = layer.held;
    size_t heap = heap_bytes();
    for (unsigned i = 0; i < rounds; i++)
        round(context);
    assert_holds(before);
    expect(heap_bytes() <= heap + ALLOWANCE, "the heap grew by %zu bytes", heap_bytes() - heap);
}

TEST(a_hundred_thousand_calls_grow_no_memory)
{
    assert_no_growth(run_round, 100000 / CALLS_IN_A_ROUND);
}

static void run_trials(gpurun_context *context)
{
    for (const trial *each = trials; each->name; each++)
        trial_digest(each, context);
}

TEST(no_algorithm_grows_memory)
{
    if (!tests_everything())
        skip();
    assert_no_growth(run_trials, 200);
}

// Sixteen compilations are slow, so by default PoCL keeps its own cache, and only gpurun's is cold.
TEST(sixteen_processes_share_a_cold_cache)
{
    cli(0, "mkdir cache alone");
    if (!tests_everything())
        cli(0, "mkdir -p \"$XDG_CACHE_HOME/pocl\" && ln -s \"$XDG_CACHE_HOME/pocl\" cache &&"
               "ln -s \"$XDG_CACHE_HOME/pocl\" alone");
    cli(0, "XDG_CACHE_HOME=$PWD/alone gpurun add --size=100");
    cli(0, "export XDG_CACHE_HOME=$PWD/cache;"
           "for i in $(seq 16); do gpurun add --size=100 > $i.json & jobs=\"$jobs $!\"; done;"
           "for job in $jobs; do wait $job || exit; done");
    cli(0, "test $(grep -l '\"passed\"' *.json | wc -l) = 16");
    // The entries are those that one process makes, and the next process replaces none of them.
    cli(0, "ls alone/gpurun/programs > names && ls cache/gpurun/programs | cmp - names");
    cli(0, "ls -i cache/gpurun/programs > files && test -s files");
    cli(0, "XDG_CACHE_HOME=$PWD/cache gpurun add --size=100");
    assert_result("check.status", "passed");
    cli(0, "ls -i cache/gpurun/programs | cmp - files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_thousand_calls_grow_no_memory),
        cmocka_unit_test(no_algorithm_grows_memory),
        files_test(sixteen_processes_share_a_cold_cache),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
