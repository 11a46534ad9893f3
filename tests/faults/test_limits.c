// Runs each algorithm on devices that are smaller than the real one. The layer refuses what passes
// their limits. The library must fit its work to them, or name the limit and go on working.
#include "layer.h"
#include "trials.h"

#include <string.h>

static bool names_one_of(const char *const *limits)
{
    while (*limits && !strstr(gpurun_last_error(), *limits))
        limits++;
    return *limits;
}

// `limits` has the words of which a refusal needs one. Returns how many trials were refused.
static unsigned run_all(pretence device, gpurun_schedule schedule, const char *const *limits)
{
    if (schedule == GPURUN_SCHEDULE_CPU && !runs_long_loops())
        skip();
    unsigned refused = 0;
    for (const trial *each = trials; each->name; each++) {
        note_case("%s with %zu items, %zu bytes of local memory and buffers of %zu", each->name,
                  device.group_size, (size_t)device.local_bytes, (size_t)device.allocation_bytes);
        layer.device = (pretence){0};
        uint64_t right = trial_digest(each, default_context()), digest = 0;
        holdings before = layer.held;
        layer.device = device;
        gpurun_context *context;
        assert_ok(open_pretended(&(gpurun_context_args){.schedule = schedule}, &context));
        if (trial_run(each, context, &digest) == GPURUN_OK) {
            expect(digest == right || each->rounds, "the result is wrong");
        } else {
            expect(names_one_of(limits), "no limit is named: %s", gpurun_last_error());
            refused++;
            trial_digest(trial_named("stream"), context); // which checks its own result
        }
        gpurun_context_close(context);
        assert_holds(before);
    }
    return refused;
}

static const char *const none[] = {NULL};
static const char *const memory[] = {"allocation limit", "does not fit", "too much for", NULL};
static const char *const groups[] = {"bytes of local memory", "are too small for", NULL};

TEST(small_allocations_are_enough_or_are_named)
{
    // With each, some trials have room for their arrays but not for their scratch memory.
    static const cl_ulong sizes[] = {2048, 65536};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_in_range(
            run_all((pretence){.allocation_bytes = sizes[i]}, GPURUN_SCHEDULE_AUTO, memory), 1, 12);
}

TEST(the_cpu_schedule_needs_no_work_groups)
{
    if (gpurun_context_about(default_context())->schedule != GPURUN_SCHEDULE_CPU &&
        !tests_everything())
        skip();
    run_all((pretence){.group_size = 1}, GPURUN_SCHEDULE_CPU, none);
}

// Each of these has kernels of its own to compile.
static void run_all_if_asked(pretence device, gpurun_schedule schedule, const char *const *limits)
{
    if (!tests_everything())
        skip();
    run_all(device, schedule, limits);
}

TEST(everything_runs_in_64_items_and_32_kib)
{
    run_all_if_asked((pretence){256, 64, .local_bytes = 32768}, GPURUN_SCHEDULE_GPU, none);
}

// The driver's name keeps these programs apart in the cache.
TEST(nothing_but_f64_needs_doubles)
{
    pretence device = {
        .driver = "without doubles",
        .prelude = "#undef cl_khr_fp64\n#define double absent\n#define double2 absent\n"
                   "#define double3 absent\n#define double4 absent\n#define double8 absent\n"
                   "#define double16 absent\n",
    };
    run_all_if_asked(device, GPURUN_SCHEDULE_AUTO, none);
}

TEST(f64_is_refused_without_doubles)
{
    default_context();
    layer.device.extensions = "";
    gpurun_context *context;
    assert_ok(open_pretended(&(gpurun_context_args){0}, &context));
    assert_fails(GPURUN_INVALID, "with f64",
                 gpurun_add(context, &(gpurun_add_args){.type = GPURUN_F64}));
    gpurun_context_close(context);
}

TEST(a_tiny_gpu_is_enough_or_is_named)
{
    run_all_if_asked((pretence){8, .local_bytes = 1024}, GPURUN_SCHEDULE_GPU, groups);
}

TEST(a_tiny_cpu_is_enough_or_is_named)
{
    run_all_if_asked((pretence){.local_bytes = 1024}, GPURUN_SCHEDULE_CPU, groups);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        layer_test(small_allocations_are_enough_or_are_named),
        layer_test(the_cpu_schedule_needs_no_work_groups),
        layer_test(a_tiny_gpu_is_enough_or_is_named),
        layer_test(everything_runs_in_64_items_and_32_kib),
        layer_test(a_tiny_cpu_is_enough_or_is_named),
        layer_test(f64_is_refused_without_doubles),
        layer_test(nothing_but_f64_needs_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
