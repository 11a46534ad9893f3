#include "run/keep.h"

#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct block {
    struct block *next;
    max_align_t bytes[];
} block;

static block *kept;

void *keep(size_t size)
{
    block *fresh = calloc(1, sizeof *fresh + size);
    if (!fresh) {
        fputs("gpurun: the host is out of memory\n", stderr);
        exit(EXIT_DEVICE_FAILED);
    }
    fresh->next = kept;
    kept = fresh;
    return fresh->bytes;
}

char *keep_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = keep(size);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

const char *keep_joined(const char *list, const char *separator, const char *item)
{
    return list ? keep_text("%s%s%s", list, separator, item) : item;
}

void keep_release(void)
{
    while (kept) {
        block *next = kept->next;
        free(kept);
        kept = next;
    }
}
