#include "bench/worker.h"

#include "failure.h"
#include "report/json.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void worker_send(FILE *parent, const cJSON *message)
{
    char *line = cJSON_PrintUnformatted(message);
    fprintf(parent, "%s\n", line ? line : "");
    fflush(parent);
    free(line);
}

void worker_limit(unsigned seconds)
{
    alarm(seconds);
}

// Its last message tells a child that finished from one that a driver made exit.
static _Noreturn void be_child(bool (*work)(void *user, FILE *parent), void *user, FILE *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGALRM, SIG_DFL);
    worker_limit(USUAL_LIMIT_S);
    dup2(STDERR_FILENO, STDOUT_FILENO); // what a driver prints must not get into the report
    bool done = work(user, parent);
    cJSON *last = cJSON_CreateObject();
    cJSON_AddNumberToObject(last, "exit_status", done ? EXIT_DONE : failure_status());
    cJSON_AddItemToObject(last, "cause", json_text(failure_message()));
    worker_send(parent, last);
    _exit(EXIT_DONE); // the exit handlers are the parent's
}

// Returns the child's last message, or NULL if it died first.
static cJSON *listen_to(FILE *child, void (*receive)(void *user, cJSON *message), void *user)
{
    char *line = NULL;
    size_t room = 0;
    cJSON *message = NULL;
    while (getline(&line, &room, child) > 0 && (message = cJSON_Parse(line)) &&
           !json_at(message, "exit_status")) {
        receive(user, message);
        message = NULL;
    }
    free(line);
    return message;
}

static bool judge_end(const cJSON *last, int how)
{
    if (!last && WIFSIGNALED(how) && WTERMSIG(how) == SIGALRM)
        return fail(EXIT_DEVICE_FAILED, "it did not end in time (--timeout)");
    if (!last && WIFSIGNALED(how))
        return fail(EXIT_DEVICE_FAILED, "its process crashed: %s", strsignal(WTERMSIG(how)));
    if (!last)
        return fail(EXIT_DEVICE_FAILED, "its process ended early, with status %d",
                    WEXITSTATUS(how));
    exit_status status = (int)json_number_at(last, "exit_status");
    return status == EXIT_DONE || fail(status, "%s", json_string_at(last, "cause"));
}

bool worker_run(bool (*work)(void *user, FILE *parent), void (*receive)(void *user, cJSON *message),
                void *user)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(EXIT_DEVICE_FAILED, "cannot make a pipe: %s", strerror(errno));
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        failure_record(EXIT_DEVICE_FAILED, "cannot start a process: %s", strerror(errno));
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        be_child(work, user, fdopen(ends[1], "w"));

    FILE *messages = fdopen(ends[0], "r");
    cJSON *last = listen_to(messages, receive, user);
    fclose(messages);
    int how = 0;
    if (child > 0)
        waitpid(child, &how, 0);
    bool done = judge_end(last, how);
    cJSON_Delete(last);
    return done;
}
