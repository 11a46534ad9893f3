// Eight threads, each with a context of its own, race through discovery, the cache and every
// algorithm. tools/check-sanitizers runs this under ThreadSanitizer, with a cold and a warm cache.
#include "trials.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 8, MAX_TRIALS = 32 };

// It asserts nothing, because cmocka is for one thread.
typedef struct {
    pthread_t thread;
    gpurun_status status;
    char message[256];
    uint64_t digests[MAX_TRIALS];
} worker;

static pthread_barrier_t start;
static atomic_size_t activities;

static void count_activity(void *user, const gpurun_activity *activity)
{
    (void)user, (void)activity;
    activities++;
}

static void *run_trials(void *argument)
{
    worker *self = argument;
    gpurun_context *context;
    pthread_barrier_wait(&start);
    gpurun_observe(&(gpurun_observer){.take = count_activity});
    self->status = gpurun_context_open(NULL, &context);
    for (size_t i = 0; self->status == GPURUN_OK && trials[i].name; i++)
        self->status = trial_run(&trials[i], context, &self->digests[i]);
    snprintf(self->message, sizeof self->message, "%s", gpurun_last_error());
    gpurun_context_close(context);
    gpurun_finish(NULL); // so that each thread sets a message
    return NULL;
}

TEST(eight_threads_agree_with_one)
{
    static worker workers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, run_trials, &workers[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    assert_true(activities > 0);
    for (size_t i = 0; trials[i].name; i++) {
        uint64_t right = trial_digest(&trials[i], default_context());
        for (const worker *each = workers; each < workers + THREADS; each++) {
            expect(each->status == GPURUN_OK, "%s", each->message);
            expect(each->digests[i] == right, "a thread's %s is wrong", trials[i].name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(eight_threads_agree_with_one)};
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
