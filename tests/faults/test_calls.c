// Fails each OpenCL call of each algorithm in turn. The library must name the error or get the
// result right regardless, leak nothing, and then work again or say that the device is lost.
#include "layer.h"
#include "runtime/context.h"
#include "trials.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gpurun_context_args args;
    bool afresh;    // each attempt opens a context, which then has to load its programs
    bool pretended; // on the layer's device
} setting;

typedef struct {
    const trial *trial;
    setting how;
    gpurun_context *context;
    uint64_t right;
} sweep;

static gpurun_status attempt(sweep *self, uint64_t *digest)
{
    gpurun_status status = GPURUN_OK;
    if (!self->context)
        status = (self->how.pretended ? open_pretended : gpurun_context_open)(&self->how.args,
                                                                              &self->context);
    return status == GPURUN_OK ? trial_run(self->trial, self->context, digest) : status;
}

// Algorithms share the counters, and each expects to find them cleared.
static void assert_counters_are_clear(gpurun_context *context)
{
    static uint8_t bytes[65536], zeros[sizeof bytes];
    if (!context || !context->scratch[SCRATCH_COUNTERS].buffer)
        return;
    size_t size = context->scratch[SCRATCH_COUNTERS].size;
    assert_in_range(size, 1, sizeof bytes);
    assert_ok(gpurun_download(context, context->scratch[SCRATCH_COUNTERS].buffer, 0, bytes, size));
    expect(memcmp(bytes, zeros, size) == 0, "the fault left something in the counters");
}

static void assert_right(sweep *self)
{
    assert_counters_are_clear(self->context);
    uint64_t digest = 0;
    assert_ok(attempt(self, &digest));
    expect(digest == self->right, "the context gives a wrong result after the fault");
}

static void let_go(sweep *self)
{
    gpurun_context_trim(self->context);
    if (self->how.afresh) {
        gpurun_context_close(self->context);
        self->context = NULL;
    }
}

static void assert_names_the_cause(gpurun_status status, cl_int code)
{
    assert_contains(gpurun_last_error(), gpurun_cl_error_name(code));
    assert_contains(gpurun_last_error(), " while ");
    bool fits = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE
                    ? status == GPURUN_OUT_OF_MEMORY
                    : status == GPURUN_DEVICE_FAILED || status == GPURUN_BUILD_FAILED;
    expect(fits, "the status is %d: %s", status, gpurun_last_error());
}

// False if the work has too few calls for this fault.
static bool survives(sweep *self, fault planned)
{
    holdings before = layer.held;
    uint64_t digest = 0;
    note_case("%s, fault of kind %d at %u", self->trial->name, planned.kind, planned.skip);
    layer.fault = planned;
    gpurun_status status = attempt(self, &digest);
    const char *struck = layer.fault.struck;
    note_case("%s, fault of kind %d at %u, in %s", self->trial->name, planned.kind, planned.skip,
              struck ? struck : "no call");
    if (status == GPURUN_OK)
        expect(digest == self->right, "a wrong result passed for a success");
    else
        assert_names_the_cause(status, planned.code);

    if (struck && planned.kind == FAULT_LOST && self->context) {
        assert_fails(GPURUN_DEVICE_FAILED, "is lost", gpurun_finish(self->context));
        let_go(self);
    }
    layer.fault = (fault){0};
    if (struck && planned.kind != FAULT_LOST)
        assert_right(self);
    let_go(self);
    assert_holds(before);
    return struck;
}

static void fail_each_call(const trial *which, setting how)
{
    static const fault faults[] = {
        {FAULT_ONCE, .code = CL_OUT_OF_HOST_MEMORY},
        {FAULT_ONCE, .code = CL_MEM_OBJECT_ALLOCATION_FAILURE, .only = "clEnqueue"},
        {FAULT_LATE, .code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST},
        {FAULT_LOST, .code = CL_OUT_OF_RESOURCES},
    };
    default_context();
    holdings before = layer.held;
    sweep self = {which, how, .context = NULL};
    assert_ok(attempt(&self, &self.right));
    let_go(&self);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        fault planned = faults[i];
        while (survives(&self, planned))
            planned.skip++;
        expect(planned.skip > 0 || planned.kind == FAULT_LATE, "the layer saw no call");
    }
    gpurun_context_close(self.context);
    assert_holds(before);
}

TEST(every_algorithm_survives)
{
    if (!runs_long_loops() && !tests_everything()) // the GPU schedule on a CPU, as below
        skip();
    for (const trial *each = trials; each->name; each++)
        fail_each_call(each, (setting){.afresh = false});
}

TEST(opening_a_context_and_loading_programs_survive)
{
    for (const trial *each = trials; each->name; each++)
        if (each == trial_named("user's kernel") ||
            (tests_everything() && (each == trial_named("add") || each == trial_named("stream"))))
            fail_each_call(each, (setting){.afresh = true});
}

TEST(adopting_a_queue_survives)
{
    cl_command_queue queue = gpurun_context_about(default_context())->queue;
    fail_each_call(trial_named("long copy"), (setting){{.queue = queue}, .afresh = true});
}

TEST(transfers_through_pinned_memory_survive)
{
    default_context();
    layer.device.own_memory = true;
    fail_each_call(trial_named("long copy"), (setting){.pretended = true});
    fail_each_call(trial_named("stream"), (setting){.pretended = true});
}

// Its packed operands do not fit, so it goes through a buffer of sums.
TEST(a_product_in_pieces_survives)
{
    default_context();
    layer.device.allocation_bytes = 65536;
    fail_each_call(trial_named("matmul"), (setting){.pretended = true});
}

static void count_activity(void *count, const gpurun_activity *activity)
{
    *(size_t *)count += activity->kind == GPURUN_ACTIVITY_KERNEL;
}

TEST(an_observed_context_survives)
{
    static size_t kernels;
    default_context();
    gpurun_observe(&(gpurun_observer){count_activity, &kernels, .with_usage = true});
    fail_each_call(trial_named("reduce"), (setting){.afresh = true});
    assert_true(kernels > 0);
}

// These have other launches, counters and textures than the CPU schedule.
TEST(the_gpu_schedule_survives)
{
    if (!tests_everything())
        skip();
    setting how = {.args = {.schedule = GPURUN_SCHEDULE_GPU}};
    for (const trial *each = trials; each->name; each++)
        fail_each_call(each, how);
    how.args.path = "portable";
    fail_each_call(trial_named("reduce"), how);
    fail_each_call(trial_named("scan"), how);
}

// With no cache, each attempt runs the known-answer tests, compiles, and reads the signature.
TEST(compiling_survives)
{
    if (!tests_everything())
        skip();
    default_context(); // first, so that the driver's own cache stays where it is
    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    fail_each_call(trial_named("user's kernel"), (setting){.afresh = true});
    fail_each_call(trial_named("long copy"), (setting){{.lanes = 32}, .afresh = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        layer_test(every_algorithm_survives),
        layer_test(opening_a_context_and_loading_programs_survive),
        layer_test(adopting_a_queue_survives),
        layer_test(transfers_through_pinned_memory_survive),
        layer_test(a_product_in_pieces_survives),
        layer_test(an_observed_context_survives),
        layer_test(the_gpu_schedule_survives),
        layer_test(compiling_survives), // last, as it moves the cache
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
