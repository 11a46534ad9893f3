// Lists of NAME=VALUE, in the order given. They lie in the memory of keep.h.
#ifndef CLI_RUN_SETTINGS_H
#define CLI_RUN_SETTINGS_H

typedef struct setting {
    const char *name, *value;
    struct setting *next;
} setting;

// Replaces the value if the name is there already.
void setting_put(setting **list, const char *name, const char *value);
// NULL if there is none of that name.
const char *setting_value(const setting *list, const char *name);
// The items of a list such as "1, 2,4", as names with no value. A comma may end it.
setting *setting_split(const char *text);

#endif
