#include "run/supervisor.h"

#include "failure.h"

#include <gpurun/kernel.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    _Atomic double deadline_ms; // zero for none
    _Atomic double limit_s;
    char note[1024];
} * shared;

void supervisor_note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(shared->note, sizeof shared->note, format, values);
    va_end(values);
}

void supervisor_limit(double seconds, double grace_s)
{
    if (seconds > 0)
        shared->limit_s = seconds;
    shared->deadline_ms = seconds > 0 ? gpurun_clock_ms() + (seconds + grace_s) * 1e3 : 0;
}

static bool pass_on(int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) <= EXIT_DEVICE_FAILED)
        _exit(WEXITSTATUS(status)); // the child has cleaned up for both
    if (WIFEXITED(status))
        return fail(EXIT_DEVICE_FAILED, "the driver ended the process with status %d while %s",
                    WEXITSTATUS(status), shared->note);
    int cause = WTERMSIG(status);
    if (cause == SIGPIPE || cause == SIGINT || cause == SIGTERM || cause == SIGHUP)
        raise(cause);
    return fail(EXIT_DEVICE_FAILED, "the device crashed (%s) while %s%s", strsignal(cause),
                shared->note,
                strstr(shared->note, "kernel ") && cause != SIGKILL
                    ? "; if the kernel makes a stray access, --sanitize finds it"
                    : "");
}

static bool watch(pid_t child, const sigset_t *child_ended)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        double deadline = shared->deadline_ms;
        if (deadline > 0 && gpurun_clock_ms() > deadline) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return fail(EXIT_DEVICE_FAILED, "timed out after %g s (--timeout) while %s",
                        (double)shared->limit_s, shared->note);
        }
        sigtimedwait(child_ended, NULL, &(struct timespec){.tv_nsec = 20000000});
    }
    return pass_on(status);
}

bool supervisor_start(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_no_memory();
    supervisor_note("the device was being opened");
    sigset_t child_ended, before;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, no status would come
    sigprocmask(SIG_BLOCK, &child_ended, &before);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return fail(EXIT_DEVICE_FAILED, "cannot start a process: %s", strerror(errno));
    if (child > 0)
        return watch(child, &child_ended);

    sigprocmask(SIG_SETMASK, &before, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_DEVICE_FAILED);
    return true;
}

void supervisor_route_prints(print_route route)
{
    static int report = -1;
    fflush(stdout);
    if (report < 0)
        report = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nowhere = route == PRINTS_DROPPED ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    dup2(route == PRINTS_TO_STDOUT ? report
         : nowhere >= 0            ? nowhere
                                   : STDERR_FILENO,
         STDOUT_FILENO);
    if (nowhere >= 0)
        close(nowhere);
}
