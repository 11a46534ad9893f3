// Work done in a child process, which sends JSON back. A crash, or a context that a fault has left
// unusable, then ends only that child. No driver survives a fork, so the parent never calls OpenCL.
#ifndef CLI_WORKER_H
#define CLI_WORKER_H

#include <cJSON.h>
#include <stdbool.h>
#include <stdio.h>

// Runs `work` in a child, and hands each of its messages over to `receive` as it comes. Fails with
// the child's own failure, or with how it died.
bool worker_run(bool (*work)(void *user, FILE *parent), void (*receive)(void *user, cJSON *message),
                void *user);

void worker_send(FILE *parent, const cJSON *message);

enum { USUAL_LIMIT_S = 600 };

// In the child, which is ended unless it finishes or calls this again within that time. 0 is never.
// It starts with the usual limit.
void worker_limit(unsigned seconds);

#endif
