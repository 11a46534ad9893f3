#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static exit_status recorded;
static char message[16384];

void failure_record(exit_status status, const char *format, ...)
{
    if (recorded != EXIT_DONE)
        return;
    recorded = status;
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
}

void failure_record_library(gpurun_status status)
{
    exit_status code = status == GPURUN_INVALID     ? EXIT_BAD_INPUT
                       : status == GPURUN_NO_DEVICE ? EXIT_NO_DEVICE
                                                    : EXIT_DEVICE_FAILED;
    failure_record(code, "%s", gpurun_last_error());
}

bool failure_prefix(const char *format, ...)
{
    char joined[sizeof message];
    va_list values;
    va_start(values, format);
    vsnprintf(joined, sizeof joined / 2, format, values);
    va_end(values);
    strncat(joined, message, sizeof joined - strlen(joined) - 1);
    memcpy(message, joined, sizeof message);
    return false;
}

exit_status failure_status(void)
{
    return recorded;
}

const char *failure_message(void)
{
    return message;
}

void failure_clear(void)
{
    recorded = EXIT_DONE;
    message[0] = '\0';
}
