// --profile and --trace, and the library's observer behind them.
#include "cli.h"
#include "shapes.h"

#include "report/report.h"
#include "runtime/usage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    unsigned counts[GPURUN_ACTIVITY_FILL + 1];
    uint64_t filled;
} tally;

static void take(void *user, const gpurun_activity *activity)
{
    tally *seen = user;
    seen->counts[activity->kind]++;
    seen->filled += activity->kind == GPURUN_ACTIVITY_FILL && activity->bytes == 16;
    assert_true(activity->start_ms <= activity->end_ms);
}

TEST(an_observer_sees_each_command_once)
{
    enum { FILLS = 5000 }; // more than are kept before they are reported
    tally seen = {0};
    gpurun_observe(&(gpurun_observer){.take = take, .user = &seen});
    gpurun_context *context = open_context(0);
    gpurun_observe(NULL);
    assert_int_equal(
        answer_of(
            context,
            build_kernel(context, .source = "kernel void seven(global int *out) { *out = 7; }")),
        7);
    cl_mem memory;
    assert_ok(gpurun_buffer_create(context, 16, &memory));
    for (int i = 0; i < FILLS; i++)
        assert_ok(gpurun_fill(context, memory, 0, 16, 0));
    clReleaseMemObject(memory);
    gpurun_context_close(context);
    assert_int_equal(seen.counts[GPURUN_ACTIVITY_BUILD], 1);
    assert_int_equal(seen.counts[GPURUN_ACTIVITY_KERNEL], 1);
    assert_int_equal(seen.counts[GPURUN_ACTIVITY_DOWNLOAD], 1);
    assert_int_equal(seen.filled, FILLS);
}

// Some loaders cut OCL_ICD_FILENAMES short as they read it.
TEST(a_child_process_sees_every_device)
{
    int count;
    assert_ok(gpurun_device_count(&count));
    cli(0, "gpurun devices --device=%d", count - 1);
}

TEST(profiles_a_users_kernel)
{
    files_write_text("turn.cl", "kernel void turn(global int *x, local int *more) {\n"
                                "  local int tile[64]; int i = get_local_id(0);\n"
                                "  more[i] = tile[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE);\n"
                                "  x[i] = tile[63 - i] + more[0]; }\n");
    cli(0, "gpurun run turn.cl --global=64 --local=64 --arg=x='i32[64]=iota' --arg=more='i32[256]' "
           "--repeat=2 --profile");
    assert_field("profile.0.kernel", "turn");
    assert_field("profile.0.local", "[64,1,1]");
    assert_field("profile.0.launches", "3");
    if (strcmp(cli_field("profile.0.device.platform"), "rusticl") != 0) // which leaves out `more`
        assert_in_range(strtol(cli_field("profile.0.local_bytes"), NULL, 10), 1280, 1280 + 32);
    assert_null(cli_field("profile.1"));
    bool nvidia = strcmp(cli_field("profile.0.device.platform"), "NVIDIA CUDA") == 0;
    assert_int_equal(cli_field("profile.0.registers") != NULL, nvidia);
}

TEST(traces_a_stream_on_two_queues)
{
    cli(0, "gpurun add --size=1M --memory-limit=4M --repeat=1 --trace=trace.json > report.json && "
           "cat trace.json");
    cJSON *trace = cJSON_Parse(cli_stdout());
    double compute_end = 0, build_end = 0, downloaded = 0;
    int kernels = 0;
    for (const cJSON *event = json_first_at(trace, "traceEvents"); event; event = event->next) {
        const char *kind = json_string_at(event, "cat");
        double start = json_number_at(event, "ts"), end = start + json_number_at(event, "dur");
        if (strcmp(kind, "build") == 0 && build_end == 0)
            build_end = end;
        if (strcmp(kind, "download") == 0) {
            downloaded += json_number_at(event, "args.bytes");
            assert_int_equal((int)json_number_at(event, "tid") % 100, 2);
        }
        if (strcmp(kind, "kernel") == 0) { // one after another, and after their build
            assert_true(start >= compute_end - 0.01 && start >= build_end && build_end > 0);
            assert_int_equal((int)json_number_at(event, "tid") % 100, 1);
            compute_end = end;
            kernels++;
        }
    }
    cJSON_Delete(trace);
    assert_true(kernels > 2 && downloaded == 4 << 20);
    assert_contains(cli_stdout(), "\"transfer queue\"");

    cli(0, "gpurun devices --trace=empty.json > report.json && cat empty.json");
    assert_field("traceEvents", "[]");
}

TEST(sees_the_work_of_child_processes)
{
    cli(0, "gpurun bench --quick 'add/f32/4096' --profile --trace=trace.json");
    assert_field("profile.0.kernel", "add");
    cli(0, "cat trace.json");
    assert_field("traceEvents.0.name", "process_name");
    assert_contains(cli_stdout(), "\"cat\":\"kernel\"");
}

TEST(a_trace_is_whole_or_absent_and_replaces_no_input)
{
    files_write_text("a.txt", "1 2\n");
    assert_cli_refuses(2, "absent.npy", "gpurun reduce absent.npy --trace=trace.json");
    assert_int_not_equal(access("trace.json", F_OK), 0);
    assert_cli_refuses(2, "would replace the input", "gpurun reduce a.txt --trace=./a.txt");
    assert_cli_refuses(2, "same file", "gpurun run k.cl --arg=x=a.txt --trace=a.txt");
    assert_cli_refuses(2, "absent/t.json", "gpurun reduce a.txt --trace=absent/t.json");
}

TEST(reads_nvidias_remarks)
{
    const char *log =
        "ptxas info    : Compiling entry function 'add_all' for 'sm_90'\n"
        "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 16 registers\n"
        "ptxas info    : Compiling entry function 'add' for 'sm_90'\n"
        "ptxas         .     40 bytes stack frame, 36 bytes spill stores, 72 bytes spill loads\n"
        "ptxas info    : Used 168 registers, used 1 barriers, 1024 bytes smem\n";
    gpurun_kernel_usage usage = {.registers = -1};
    gpurun_nvidia_read_usage(log, "sub", &usage);
    assert_int_equal(usage.registers, -1);
    gpurun_nvidia_read_usage(log, "add", &usage);
    assert_int_equal(usage.registers, 168);
    assert_int_equal(usage.spill_bytes, 36);
    assert_int_equal(usage.private_bytes, 40);
}

TEST(works_out_occupancy)
{
    static const struct {
        unsigned sm, group, registers, local_bytes;
        double occupancy;
        const char *limit;
    } cases[] = {
        {90, 256, 32, 0, 1, "work-items"},        {90, 256, 33, 0, 0.75, "registers"},
        {90, 32, 16, 0, 0.5, "groups"},           {90, 256, 32, 100000, 0.25, "local memory"},
        {86, 1024, 32, 0, 2.0 / 3, "work-items"}, {75, 128, 128, 0, 0.5, "registers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gpurun_kernel_usage usage = {.registers = cases[i].registers,
                                     .local_bytes = cases[i].local_bytes};
        gpurun_nvidia_occupancy(cases[i].sm, cases[i].group, &usage);
        assert_float_equal(usage.occupancy, cases[i].occupancy, 1e-6);
        assert_string_equal(usage.limited_by, cases[i].limit);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(an_observer_sees_each_command_once),
        files_test(a_child_process_sees_every_device),
        files_test(profiles_a_users_kernel),
        files_test(traces_a_stream_on_two_queues),
        files_test(sees_the_work_of_child_processes),
        files_test(a_trace_is_whole_or_absent_and_replaces_no_input),
        files_test(reads_nvidias_remarks),
        files_test(works_out_occupancy),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
