// --sanitize: the command starts again under Oclgrind, and reads that simulator's log.
#ifndef CLI_RUN_SANITIZER_H
#define CLI_RUN_SANITIZER_H

#include "command.h"

// Returns true only once the process runs under Oclgrind.
bool sanitizer_enter(const arguments *given);

// Adds what has been logged since the last call to the list, once for each problem and line.
void sanitizer_collect(cJSON *findings);

// Passes over what has been logged so far.
void sanitizer_skip(void);

// "kernel.cl:12: Invalid write of size 4 ..."
const char *sanitizer_finding_text(const cJSON *finding);

#endif
