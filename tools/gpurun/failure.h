// How the CLI fails: a function records the cause and returns false, and main reports it once.
#ifndef CLI_FAILURE_H
#define CLI_FAILURE_H

#include <gpurun/core.h>

typedef enum {
    EXIT_DONE,
    EXIT_CHECK_FAILED,
    EXIT_BAD_INPUT,
    EXIT_NO_DEVICE,
    EXIT_DEVICE_FAILED,
} exit_status;

// Keeps the first failure: what goes wrong while cleaning up after it is not the cause.
void failure_record(exit_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// A macro, so that static analysis sees the false.
#define fail(status, ...) (failure_record(status, __VA_ARGS__), false)
#define fail_input(...) fail(EXIT_BAD_INPUT, __VA_ARGS__)
#define fail_no_memory() fail(EXIT_DEVICE_FAILED, "the host is out of memory")

void failure_record_library(gpurun_status status);

// Whether a library call succeeded; records its message otherwise.
static inline bool succeeded(gpurun_status status)
{
    if (status != GPURUN_OK)
        failure_record_library(status);
    return status == GPURUN_OK;
}

// Puts what was being done in front of the recorded message. Always false.
bool failure_prefix(const char *format, ...) __attribute__((format(printf, 1, 2)));

exit_status failure_status(void);
const char *failure_message(void);
void failure_clear(void);

#endif
