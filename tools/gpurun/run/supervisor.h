// A kernel on a CPU runs inside the process, and no OpenCL call stops one that hangs. So the work
// is done in a child process, whose parent explains a crash and enforces the time limit.
#ifndef CLI_RUN_SUPERVISOR_H
#define CLI_RUN_SUPERVISOR_H

#include <stdbool.h>

// Call it before any use of OpenCL. True in the child. The parent exits as the child does, or
// returns false if that crashed or had to be ended.
bool supervisor_start(void);

// Says what is going on, to end "while ...".
void supervisor_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The child is ended after that long, plus `grace_s`. Zero seconds lifts the limit.
void supervisor_limit(double seconds, double grace_s);

// A kernel's printf writes to stdout, which is the report's alone.
typedef enum { PRINTS_TO_STDOUT, PRINTS_TO_STDERR, PRINTS_DROPPED } print_route;
void supervisor_route_prints(print_route route);

#endif
