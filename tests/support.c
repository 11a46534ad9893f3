#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char current_case[1024];

void note_case(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(current_case, sizeof current_case, format, values);
    va_end(values);
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fprintf(stderr, current_case[0] ? "\nlatest case: %s\n" : "%s\n", current_case);
    current_case[0] = '\0';
    _fail(file, line);
    abort();
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        fail_at(file, line, "\"%s\" is missing from: %s", part, text ? text : "(nothing)");
}

void check_failure(gpurun_status got, gpurun_status status, const char *cause, const char *file,
                   int line)
{
    if (got != status)
        fail_at(file, line, "the status is %d, not %d (%s): %s", got, status, cause,
                got == GPURUN_OK ? "no error" : gpurun_last_error());
    check_contains(gpurun_last_error(), cause, file, line);
}

const char *required_variable(const char *name)
{
    const char *value = getenv(name);
    expect(value, "set %s, as tests/meson.build does", name);
    return value;
}

void *allocate(size_t size)
{
    void *memory = calloc(size ? size : 1, 1);
    expect(memory, "cannot allocate %zu bytes", size);
    return memory;
}
