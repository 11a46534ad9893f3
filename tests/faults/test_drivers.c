// What drivers and systems are known to do to programs: odd device lists, updates, bad clocks,
// decimal commas and watchdogs.
#include "cli.h"
#include "layer.h"
#include "runtime/context.h"
#include "trials.h"
#include "workloads/stopwatch.h"

#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static device_list found;

static const gpurun_device *usual_device(void)
{
    return gpurun_context_about(default_context())->device;
}

// Fills `found`, and gives its entry for `device`, or NULL.
static const gpurun_device *list_devices(const gpurun_device *device, fault planned)
{
    layer.fault = planned;
    gpurun_device_list_fill(&found);
    for (int i = 0; i < found.count; i++)
        if (found.devices[i].about.id == device->id)
            return &found.devices[i].about;
    return NULL;
}

// A device may lose what is optional, but never the names by which its binaries are cached.
TEST(discovery_survives_each_failed_call)
{
    const gpurun_device *right = usual_device(), *got;
    int count;
    assert_ok(gpurun_device_count(&count));
    fault planned = {FAULT_ONCE, .code = CL_OUT_OF_HOST_MEMORY};
    for (; got = list_devices(right, planned), layer.fault.struck; planned.skip++) {
        note_case("fault at %u, in %s", planned.skip, layer.fault.struck);
        if (found.count == 0)
            assert_fails(GPURUN_NO_DEVICE, "CL_OUT_OF_HOST_MEMORY",
                         gpurun_device_list_check(&found));
        else if (found.count < count)
            assert_contains(found.trouble, "CL_OUT_OF_HOST_MEMORY");
        if (got) {
            assert_string_equal(got->name, right->name);
            assert_string_equal(got->driver, right->driver);
            assert_string_equal(got->opencl, right->opencl);
        }
    }
    assert_true(planned.skip > 20);
}

TEST(a_card_on_two_platforms_is_marked)
{
    layer.device.listed_twice = usual_device();
    list_devices(usual_device(), (fault){0});
    assert_int_equal(found.count, 2);
    assert_int_equal(found.devices[0].about.duplicate_of, -1);
    assert_int_equal(found.devices[1].about.duplicate_of, 0);
}

TEST(an_empty_platform_hides_no_other)
{
    layer.device.listed_twice = usual_device();
    list_devices(usual_device(),
                 (fault){FAULT_ONCE, .code = CL_DEVICE_NOT_FOUND, .only = "clGetDeviceIDs"});
    assert_non_null(layer.fault.struck);
    assert_int_equal(found.count, 1);
}

TEST(padded_names_are_trimmed)
{
    const gpurun_device *device = usual_device();
    layer.device.name = "   Some Card \t ";
    assert_string_equal(list_devices(device, (fault){0})->name, "Some Card");
}

// A first launch totals the tiles, so that no group has to wait for another.
TEST(a_scan_looks_back_only_on_known_drivers)
{
    uint64_t right = trial_digest(trial_named("scan"), default_context());
    layer.device = (pretence){.platform = "Unheard of", .extensions = ""};
    gpurun_context *context;
    assert_ok(open_pretended(&(gpurun_context_args){0}, &context));
    assert_false(gpurun_can(context, CAN_PROGRESS));
    layer.launches = 0;
    assert_int_equal(trial_digest(trial_named("scan"), context), right);
    assert_int_equal(layer.launches, 2);
    gpurun_context_close(context);
}

TEST(llvmpipe_is_kept_from_what_it_gets_wrong)
{
    default_context();
    layer.device.name = "llvmpipe (LLVM 15.0.6, 256 bits)";
    gpurun_context *context;
    assert_fails(GPURUN_NO_DEVICE, "long loops",
                 open_pretended(&(gpurun_context_args){.schedule = GPURUN_SCHEDULE_CPU}, &context));
    assert_ok(open_pretended(&(gpurun_context_args){0}, &context));
    assert_int_equal(gpurun_context_about(context)->schedule, GPURUN_SCHEDULE_GPU);
    assert_fails(
        GPURUN_NO_DEVICE, "argmin of i8",
        gpurun_reduce(context, &(gpurun_reduce_args){.type = GPURUN_I8, .op = GPURUN_ARGMIN}));
    gpurun_context_close(context);
}

static unsigned compilations_for_a_sum(void)
{
    unsigned before = layer.compilations;
    gpurun_context *context;
    assert_ok(open_pretended(&(gpurun_context_args){0}, &context));
    trial_digest(trial_named("reduce"), context);
    gpurun_context_close(context);
    return layer.compilations - before;
}

TEST(a_new_driver_or_device_gets_new_binaries)
{
    default_context();
    compilations_for_a_sum();
    assert_int_equal(compilations_for_a_sum(), 0);
    char unseen[64];
    snprintf(unseen, sizeof unseen, "%f", gpurun_clock_ms());
    layer.device = (pretence){.driver = unseen};
    assert_true(compilations_for_a_sum() > 0);
    layer.device = (pretence){.name = unseen};
    assert_true(compilations_for_a_sum() > 0);
}

static gpurun_status add_nothing(void *context, gpurun_span *span)
{
    return gpurun_add(context, &(gpurun_add_args){.type = GPURUN_F32, .span = span});
}

TEST(events_are_believed_only_if_the_hosts_clock_allows)
{
    static const struct {
        int64_t nanoseconds;
        bool believed;
    } cases[] = {{1000, true}, {1, false}, {-1000, false}, {1000000000000, false}};
    static stopwatch watch;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        note_case("events of %lld ns", (long long)cases[i].nanoseconds);
        watch = (stopwatch){default_context(), .count = 1};
        layer.device.event_nanoseconds = cases[i].nanoseconds;
        assert_ok(stopwatch_run(&watch, 1, add_nothing, NULL, watch.context));
        assert_int_equal(watch.host_clock, !cases[i].believed);
        stopwatch_release(&watch);
    }
}

// The cache is keyed on source and options, so a comma in either would be a compilation.
TEST(a_decimal_comma_changes_no_program)
{
    files_write_text("comma.txt",
                     "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\n"
                     "grouping 3\nEND LC_NUMERIC\n");
    cli(0, "localedef -c -i ./comma.txt ./comma > log 2>&1 || true"); // it misses other categories
    char folder[PATH_MAX], half[8];
    assert_non_null(getcwd(folder, sizeof folder));
    setenv("LOCPATH", folder, 1);
    gpurun_context *context = open_context(.device = NULL);
    for (const trial *each = trials; each->name; each++) {
        note_case("%s", each->name);
        uint64_t right = trial_digest(each, default_context());
        unsigned compilations = layer.compilations;
        if (!setlocale(LC_NUMERIC, "comma"))
            skip();
        snprintf(half, sizeof half, "%.1f", 0.5);
        uint64_t digest = trial_digest(each, context);
        setlocale(LC_NUMERIC, "C");
        assert_string_equal(half, "0,5");
        assert_int_equal(digest, right);
        assert_int_equal(layer.compilations, compilations);
    }
    gpurun_context_close(context);
}

// No launch runs in the next two, so their large buffers are never touched.
static cl_mem untouched_buffer(size_t size)
{
    if (size > gpurun_context_about(default_context())->max_allocation_bytes)
        skip();
    cl_mem buffer;
    assert_ok(gpurun_buffer_create(default_context(), size, &buffer));
    layer.fault = (fault){FAULT_LATE, .code = CL_OUT_OF_RESOURCES};
    layer.launches = layer.widest_launch = 0;
    return buffer;
}

TEST(many_rays_go_in_several_launches)
{
    size_t count = ((size_t)1 << 25) + 1;
    gpurun_bvh tree = {untouched_buffer(gpurun_bvh_bytes(1)), true, 1};
    gpurun_trace_args args = {&tree, untouched_buffer(count * sizeof(gpurun_ray)),
                              untouched_buffer(count * sizeof(gpurun_hit)), .count = count};
    assert_ok(gpurun_trace(default_context(), &args));
    assert_int_equal(layer.launches, 2);
    clReleaseMemObject(tree.buffer);
    clReleaseMemObject(args.rays);
    clReleaseMemObject(args.hits);
}

static size_t widest_launch_for(unsigned side)
{
    size_t pixels = (size_t)side * side;
    gpurun_image image = {untouched_buffer(pixels), 0, side, side, 1};
    gpurun_disparity_args args = {image, image, 0, 9, .disparity = untouched_buffer(4 * pixels)};
    assert_ok(gpurun_disparity(default_context(), &args));
    clReleaseMemObject(image.pixels);
    clReleaseMemObject(args.disparity);
    return layer.widest_launch;
}

TEST(larger_images_make_no_larger_launches)
{
    assert_int_equal(widest_launch_for(2000), widest_launch_for(1500));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        layer_test(discovery_survives_each_failed_call),
        layer_test(a_card_on_two_platforms_is_marked),
        layer_test(an_empty_platform_hides_no_other),
        layer_test(padded_names_are_trimmed),
        layer_test(a_scan_looks_back_only_on_known_drivers),
        layer_test(llvmpipe_is_kept_from_what_it_gets_wrong),
        layer_test(a_new_driver_or_device_gets_new_binaries),
        layer_test(events_are_believed_only_if_the_hosts_clock_allows),
        files_test(a_decimal_comma_changes_no_program),
        layer_test(many_rays_go_in_several_launches),
        layer_test(larger_images_make_no_larger_launches),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
