// Makes the mistake that its argument names, after compiling and running a kernel as the tests do.
// tools/check-sanitizers expects a report of each, so what it lets PoCL leak hides nothing of ours.
#include <gpurun/gpurun.h>

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char *mistake;
static volatile int shared;

static bool makes(const char *name)
{
    return strcmp(mistake, name) == 0;
}

static void add_once(gpurun_context *context)
{
    cl_mem buffer = NULL;
    gpurun_span span = {0};
    int *volatile host = malloc(sizeof *host);
    if (gpurun_buffer_create(context, sizeof(float), &buffer) ||
        gpurun_add(context, &(gpurun_add_args){buffer, buffer, buffer, .count = 1,
                                               .type = GPURUN_F32, .span = &span}) ||
        gpurun_download(context, buffer, 0, host, sizeof *host))
        abort();
    shared = makes("overflow") ? shared + 1 : host[makes("overrun")];
    if (!makes("event"))
        gpurun_span_release(&span);
    if (!makes("buffer"))
        clReleaseMemObject(buffer);
    if (!makes("malloc"))
        free(host);
} // NOLINT(clang-analyzer-unix.Malloc)

// Several times, because a stale pointer in the driver can hide a single leak.
static void *work(void *context)
{
    shared = INT_MAX; // the race, before any of the driver's locks can order the threads
    for (int i = 0; i < 8; i++)
        add_once(context);
    return NULL;
}

int main(int argc, char **argv)
{
    mistake = argc > 1 ? argv[1] : "";
    pthread_t threads[2];
    gpurun_context *contexts[2];
    int count = makes("race") ? 2 : 1;
    for (int i = 0; i < count; i++)
        if (gpurun_context_open(NULL, &contexts[i]))
            abort();
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, contexts[i]);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < count; i++)
        gpurun_context_close(contexts[i]);
    return 0;
}
