#include "run/settings.h"

#include "run/keep.h"

#include <string.h>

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
