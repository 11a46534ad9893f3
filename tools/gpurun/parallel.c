#include "parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

enum { LEAST_PART = 1 << 16 }; // below this, starting a thread costs more than it saves

typedef struct {
    void (*work)(void *user, part mine);
    void *user;
    part mine;
    pthread_t thread;
    bool started;
} worker;

unsigned parallel_parts(size_t count)
{
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    size_t parts = count / LEAST_PART < cores ? count / LEAST_PART : cores;
    return parts < 1 ? 1 : parts > MAX_PARTS ? MAX_PARTS : parts;
}

static void *run_worker(void *argument)
{
    worker *self = argument;
    self->work(self->user, self->mine);
    return NULL;
}

void parallel_for(size_t count, void (*work)(void *user, part mine), void *user)
{
    worker workers[MAX_PARTS];
    unsigned parts = parallel_parts(count);
    for (unsigned i = 0; i < parts; i++) {
        part mine = {i, count / parts * i, i + 1 == parts ? count : count / parts * (i + 1)};
        workers[i] = (worker){.work = work, .user = user, .mine = mine};
        workers[i].started =
            i > 0 && pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) == 0;
    }
    for (unsigned i = 0; i < parts; i++) {
        if (workers[i].started)
            pthread_join(workers[i].thread, NULL);
        else
            run_worker(&workers[i]);
    }
}
