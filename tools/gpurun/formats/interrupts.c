#include "formats/interrupts.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
static sigset_t caught, mask_before;
static leftover *leftovers;

static void end_process(int cause)
{
    // A driver's threads do not hold signals, so they pass theirs to the one that does.
    if (gettid() != getpid()) {
        int error = errno;
        tgkill(getpid(), getpid(), cause);
        errno = error;
        return;
    }
    for (const leftover *each = leftovers; each; each = each->next)
        if (each->process == getpid())
            unlink(each->path);
    signal(cause, SIG_DFL);
    raise(cause);
}

void interrupts_catch(void)
{
    struct sigaction action = {.sa_handler = end_process, .sa_flags = SA_RESTART}, before;
    sigemptyset(&caught);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        sigaction(endings[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) // as under nohup
            sigaction(endings[i], &action, NULL);
        sigaddset(&caught, endings[i]);
    }
}

void interrupts_hold(void)
{
    pthread_sigmask(SIG_BLOCK, &caught, &mask_before);
}

void interrupts_release(void)
{
    pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
}

void leftover_add(leftover *entry, const char *path)
{
    *entry = (leftover){path, getpid(), leftovers};
    leftovers = entry;
}

void leftover_forget(const leftover *entry)
{
    leftover **link = &leftovers;
    while (*link && *link != entry)
        link = &(*link)->next;
    if (*link)
        *link = entry->next;
}
