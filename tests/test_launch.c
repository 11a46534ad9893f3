// Ranges, work-groups, events and queues.
#include "samples.h"
#include "shapes.h"

// Each item counts itself, and the first also reports the range and the work-group.
static const char source[] =
    "kernel ATTRIBUTE void visit(global uint *out) {\n"
    "    size_t at = (get_global_id(2) * get_global_size(1) + get_global_id(1))\n"
    "        * get_global_size(0) + get_global_id(0);\n"
    "    atomic_inc(out + 6 + at);\n"
    "    for (int d = 0; d < 3 && at == 0; d++) {\n"
    "        out[d] = get_global_size(d);\n"
    "        out[3 + d] = get_local_size(d);\n"
    "    }\n"
    "}\n";

#define FREE "ATTRIBUTE="
#define FIXED "ATTRIBUTE=__attribute__((reqd_work_group_size(4, 2, 1)))"

typedef struct {
    size_t global[3], local[3];
} range;

static cl_kernel visiting_kernel(const char *attribute)
{
    const char *defines[] = {attribute, NULL};
    return build_kernel(default_context(), .source = source, .defines = defines);
}

static device_sample zeroed_counters(void)
{
    sample zeros = sample_zeros(GPURUN_U32, 4096);
    device_sample counters = device_copy(default_context(), zeros, 0);
    sample_free(&zeros);
    return counters;
}

// The range that ran, after checking that each of its items ran `times` times.
static range collect_visits(device_sample *counters, unsigned times)
{
    sample got = device_collect(counters);
    range ran;
    for (int d = 0; d < 3; d++) {
        ran.global[d] = sample_get_bits(got, d);
        ran.local[d] = sample_get_bits(got, 3 + d);
    }
    size_t items = ran.global[0] * ran.global[1] * ran.global[2];
    for (size_t i = 0; 6 + i < got.count; i++)
        assert_int_equal(sample_get_bits(got, 6 + i), i < items ? times : 0);
    sample_free(&got);
    return ran;
}

static gpurun_status launch_on(const device_sample *counters, gpurun_launch_args args)
{
    args.args = (gpurun_arg[]){GPURUN_ARG(counters->buffer)};
    args.arg_count = 1;
    return gpurun_launch(default_context(), &args);
}

static range visit(const char *attribute, gpurun_launch_args args)
{
    device_sample counters = zeroed_counters();
    args.kernel = visiting_kernel(attribute);
    assert_ok(launch_on(&counters, args));
    clReleaseKernel(args.kernel);
    return collect_visits(&counters, 1);
}

#define VISIT(attribute, ...) visit(attribute, (gpurun_launch_args){__VA_ARGS__})
#define assert_extents(got, ...) assert_memory_equal(got, ((size_t[3]){__VA_ARGS__}), sizeof(got))

TEST(runs_exactly_the_range)
{
    assert_extents(VISIT(FREE, .global = {1009}).global, 1009, 1, 1);
    assert_extents(VISIT(FREE, .global = {66, 35}).global, 66, 35, 1);
    assert_extents(VISIT(FREE, .global = {7, 12, 13}).global, 7, 12, 13);
    assert_extents(VISIT(FREE, .global = {0}).global, 0, 0, 0);
}

TEST(takes_the_given_or_required_work_group)
{
    assert_extents(VISIT(FREE, .global = {8, 6, 4}, .local = {4, 2}).local, 4, 2, 1);
    assert_extents(VISIT(FIXED, .global = {8, 6}).local, 4, 2, 1);
}

TEST(rounds_up_when_asked)
{
    assert_extents(VISIT(FREE, .global = {5, 3}, .local = {4, 2}, .round_up = true).global, 8, 4,
                   1);
    assert_extents(VISIT(FIXED, .global = {9, 1}, .round_up = true).global, 12, 2, 1);
    range ran = VISIT(FREE, .global = {1009}, .round_up = true);
    assert_true(ran.local[0] > 1);
    assert_in_range(ran.global[0], 1009, 1009 + ran.local[0] - 1);
}

TEST(names_the_limit_that_a_launch_breaks)
{
    const gpurun_device *device = gpurun_context_about(default_context())->device;
    size_t widest = device->max_group_extent[0], most = device->max_group_size;
    device_sample counters = zeroed_counters();
    cl_kernel kernel = visiting_kernel(FIXED);
#define LAUNCH(...) launch_on(&counters, (gpurun_launch_args){.kernel = kernel, __VA_ARGS__})
    assert_fails(GPURUN_INVALID, "not to be rounded up", LAUNCH(.global = {9, 2}));
    assert_fails(GPURUN_INVALID, "dimension 0 is past the limit",
                 LAUNCH(.global = {2 * widest}, .local = {2 * widest}));
    assert_fails(GPURUN_INVALID, "items is past the limit",
                 LAUNCH(.global = {most / 2, 4}, .local = {most / 2, 4}));
    assert_fails(GPURUN_INVALID, "earlier one is zero", LAUNCH(.global = {4, 0, 4}));
    assert_fails(GPURUN_INVALID, "more than the range has", LAUNCH(.global = {4}, .local = {4, 2}));
    assert_fails(GPURUN_DEVICE_FAILED, "CL_INVALID_WORK_GROUP_SIZE",
                 LAUNCH(.global = {8, 8}, .local = {8, 8}));
    assert_contains(gpurun_last_error(), "kernel visit");

    gpurun_arg args[] = {GPURUN_ARG(counters.buffer), GPURUN_ARG(most)};
    gpurun_launch_args extra = {.kernel = kernel, .args = args, .arg_count = 2, .global = {4, 2}};
    assert_fails(GPURUN_DEVICE_FAILED, "argument 1 of kernel visit",
                 gpurun_launch(default_context(), &extra));
    assert_extents(collect_visits(&counters, 1).global, 0, 0, 0);
    clReleaseKernel(kernel);
}

static cl_ulong event_time(cl_event event, cl_profiling_info which)
{
    cl_ulong time;
    assert_int_equal(clGetEventProfilingInfo(event, which, sizeof time, &time, NULL), CL_SUCCESS);
    return time;
}

TEST(spans_the_first_command_to_the_last)
{
    gpurun_span span = {0};
    double ms;
    assert_fails(GPURUN_INVALID, "holds work", gpurun_span_ms(&span, &ms));
    VISIT(FREE, .global = {1009}, .span = &span);
    cl_event first = span.first;
    assert_ptr_equal(span.last, first);
    VISIT(FREE, .global = {1009}, .span = &span);
    assert_ptr_equal(span.first, first);
    assert_ptr_not_equal(span.last, first);
    assert_ok(gpurun_span_ms(&span, &ms));
    cl_ulong ns = event_time(span.last, CL_PROFILING_COMMAND_END) -
                  event_time(first, CL_PROFILING_COMMAND_START);
    assert_true(ms == (double)ns / 1e6);
    gpurun_span_release(&span);

    VISIT(FREE, .global = {0}, .span = &span); // no work still has a time
    assert_ok(gpurun_span_ms(&span, &ms));
    gpurun_span_release(&span);
}

TEST(orders_queues_through_events)
{
    const gpurun_context_info *info = gpurun_context_about(default_context());
    device_sample counters = zeroed_counters();
    gpurun_span span = {0};
    cl_event gate = clCreateUserEvent(info->context, NULL);
    gpurun_launch_args args = {
        .kernel = visiting_kernel(FREE),
        .global = {1009},
        .wait_for = &gate,
        .wait_count = 1,
        .span = &span,
    };
    assert_ok(gpurun_queue_create(default_context(), &args.queue));
    assert_ok(launch_on(&counters, args));
    clFlush(args.queue);

    cl_uint visits; // the compute queue goes on while the other waits
    assert_ok(gpurun_download(default_context(), counters.buffer, 24, &visits, sizeof visits));
    assert_int_equal(visits, 0);
    clSetUserEventStatus(gate, CL_COMPLETE);
    gpurun_launch_args after = {
        .kernel = args.kernel, .global = {1009}, .wait_for = &span.last, .wait_count = 1};
    assert_ok(launch_on(&counters, after));
    assert_extents(collect_visits(&counters, 2).global, 1009, 1, 1);

    gpurun_span_release(&span);
    clReleaseEvent(gate);
    clReleaseKernel(args.kernel);
    clReleaseCommandQueue(args.queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_exactly_the_range),
        cmocka_unit_test(takes_the_given_or_required_work_group),
        cmocka_unit_test(rounds_up_when_asked),
        cmocka_unit_test(names_the_limit_that_a_launch_breaks),
        cmocka_unit_test(spans_the_first_command_to_the_last),
        cmocka_unit_test(orders_queues_through_events),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
