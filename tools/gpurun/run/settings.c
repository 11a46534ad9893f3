#include "run/plan.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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

void keep_release(void)
{
    while (kept) {
        block *next = kept->next;
        free(kept);
        kept = next;
    }
}

void setting_put(setting **list, const char *name, const char *value)
{
    while (*list && strcmp((*list)->name, name) != 0)
        list = &(*list)->next;
    if (!*list)
        *list = keep(sizeof **list);
    (*list)->name = name;
    (*list)->value = value;
}

const char *setting_value(const setting *list, const char *name)
{
    for (; list; list = list->next)
        if (strcmp(list->name, name) == 0)
            return list->value;
    return NULL;
}

setting *setting_split(const char *text)
{
    setting *list = NULL, **end = &list;
    for (char *rest = keep_text("%s", text); rest && (*rest || !list); end = &(*end)->next) {
        char *item = strsep(&rest, ",");
        for (size_t length = strlen(item); length > 0 && item[length - 1] == ' '; length--)
            item[length - 1] = '\0';
        *end = keep(sizeof **end);
        (*end)->name = item + strspn(item, " ");
    }
    return list;
}
