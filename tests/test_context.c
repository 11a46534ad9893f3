// Opening contexts: on a selected device, around the caller's queue, and in several threads.
#include "runtime/context.h"
#include "shapes.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define OPEN(...) gpurun_context_open(&(gpurun_context_args){__VA_ARGS__}, &context)

// 0 + 1 + .. + 999, or -1. It asserts nothing, because cmocka is for one thread.
static int64_t small_sum(gpurun_context *context, gpurun_span *span)
{
    int32_t values[1000];
    for (int i = 0; i < 1000; i++)
        values[i] = i;
    int64_t sum = -1;
    gpurun_reduce_args args = {.count = COUNT_OF(values), .type = GPURUN_I32, .span = span};
    if (gpurun_buffer_create(context, sizeof values, &args.input) != GPURUN_OK)
        return sum;
    if (gpurun_upload(context, args.input, 0, values, sizeof values) == GPURUN_OK &&
        gpurun_buffer_create(context, sizeof sum, &args.output) == GPURUN_OK) {
        if (gpurun_reduce(context, &args) == GPURUN_OK)
            gpurun_download(context, args.output, 0, &sum, sizeof sum);
        clReleaseMemObject(args.output);
    }
    clReleaseMemObject(args.input);
    return sum;
}

TEST(selects_each_device_by_its_index)
{
    int count;
    assert_ok(gpurun_device_count(&count));
    for (int i = 0; i < count; i++) {
        char index[16];
        snprintf(index, sizeof index, "%d", i);
        const gpurun_device *device;
        assert_ok(gpurun_device_select(index, NULL, &device));
        assert_ptr_equal(device, gpurun_device_at(i));
        assert_int_equal(device->index, i);
    }
    assert_null(gpurun_device_at(count));
    assert_null(gpurun_device_at(-1));
}

// NULL if the device has no such queues.
static cl_command_queue own_queue(cl_command_queue_properties properties)
{
    const gpurun_context_info *info = gpurun_context_about(default_context());
    return clCreateCommandQueue(info->context, info->device->id, properties, NULL);
}

TEST(computes_on_the_callers_queue)
{
    cl_command_queue queue = own_queue(0);
    gpurun_context *context = open_context(.queue = queue);
    const gpurun_context_info *info = gpurun_context_about(context);
    assert_ptr_equal(info->queue, queue);
    assert_int_equal(info->device->index, gpurun_context_about(default_context())->device->index);

    gpurun_span span = {0};
    double ms;
    assert_int_equal(small_sum(context, &span), 499500);
    if (strcmp(info->device->platform, "rusticl") != 0) // which times every queue
        assert_fails(GPURUN_DEVICE_FAILED, "CL_PROFILING_INFO_NOT_AVAILABLE",
                     gpurun_span_ms(&span, &ms));
    gpurun_span_release(&span);
    gpurun_context_close(context);

    context = open_context(.queue = queue); // the queue outlived the first context
    assert_fails(GPURUN_INVALID, "not both",
                 gpurun_context_open(&(gpurun_context_args){.queue = queue, .device = "0"},
                                     &(gpurun_context *){NULL}));
    clReleaseCommandQueue(queue);
    assert_int_equal(small_sum(context, NULL), 499500);
    gpurun_context_close(context);
}

TEST(refuses_an_out_of_order_queue)
{
    cl_command_queue queue = own_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!queue)
        skip();
    gpurun_context *context;
    assert_fails(GPURUN_INVALID, "in-order", OPEN(.queue = queue));
    clReleaseCommandQueue(queue);
}

TEST(refuses_wrong_settings)
{
    gpurun_context *context = default_context();
    assert_fails(GPURUN_NO_DEVICE, "the devices are", OPEN(.device = "abacus"));
    assert_null(context);
    assert_fails(GPURUN_NO_DEVICE, "abacus", OPEN(.platform = "abacus"));
    assert_fails(GPURUN_INVALID, "the paths are: portable", OPEN(.path = "scenic"));
    assert_fails(GPURUN_INVALID, "power of two", OPEN(.lanes = 24));
    assert_fails(GPURUN_INVALID, "up to 64", OPEN(.lanes = 128));
    assert_fails(GPURUN_INVALID, "one lane", OPEN(.lanes = 8, .schedule = GPURUN_SCHEDULE_CPU));
    assert_fails(GPURUN_INVALID, "NAME=VALUE", OPEN(.tuning = "reduce.steps"));
    assert_fails(GPURUN_INVALID, "positive", OPEN(.tuning = "reduce.steps=0"));
    assert_null(context);
}

TEST(notices_tuning_that_nothing_uses)
{
    gpurun_context *context = open_context(.tuning = "reduce.groups=3,reduce.stpes=2");
    assert_int_equal(small_sum(context, NULL), 499500);
    assert_fails(GPURUN_INVALID, "reduce.stpes", gpurun_context_check_tuning(context));
    gpurun_context_close(context);
}

TEST(works_again_after_a_trim)
{
    assert_int_equal(small_sum(default_context(), NULL), 499500);
    gpurun_context_trim(default_context());
    assert_int_equal(small_sum(default_context(), NULL), 499500);
}

TEST(clears_the_mail_before_a_tag_repeats)
{
    cl_mem mail;
    cl_uint first, tag;
    cl_ulong word;
    assert_ok(gpurun_mailboxes(default_context(), 1, &mail, &first));
    assert_ok(gpurun_fill(default_context(), mail, 0, sizeof word, 0xff));
    do {
        assert_ok(gpurun_mailboxes(default_context(), 1, &mail, &tag));
        expect(tag > 0 && tag < 1 << 22, "a word has no room for the tag %u", tag);
    } while (tag != first);
    assert_ok(gpurun_download(default_context(), mail, 0, &word, sizeof word));
    assert_int_equal(word, 0);
}

static void *sum_in_own_context(void *sum)
{
    gpurun_context *context;
    if (gpurun_context_open(NULL, &context) == GPURUN_OK)
        *(int64_t *)sum = small_sum(context, NULL);
    gpurun_context_close(context);
    gpurun_finish(NULL); // an error that must stay in this thread
    return NULL;
}

TEST(keeps_threads_apart)
{
    pthread_t threads[4];
    int64_t sums[COUNT_OF(threads)] = {0};
    gpurun_device_count(NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, sum_in_own_context, &sums[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(sums[i], 499500);
    assert_contains(gpurun_last_error(), "gpurun_device_count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selects_each_device_by_its_index),
        cmocka_unit_test(computes_on_the_callers_queue),
        cmocka_unit_test(refuses_an_out_of_order_queue),
        cmocka_unit_test(refuses_wrong_settings),
        cmocka_unit_test(notices_tuning_that_nothing_uses),
        cmocka_unit_test(works_again_after_a_trim),
        cmocka_unit_test(clears_the_mail_before_a_tag_repeats),
        cmocka_unit_test(keeps_threads_apart),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
