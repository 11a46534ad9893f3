// Memory that lasts until keep_release, so that plans and messages need no owner.
#ifndef CLI_RUN_KEEP_H
#define CLI_RUN_KEEP_H

#include <stddef.h>

// Zeroed, and never NULL: the process ends if the host is out of memory.
void *keep(size_t size);
char *keep_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
// The list with one more item. A list starts as NULL, and its first item is not copied.
const char *keep_joined(const char *list, const char *separator, const char *item);
void keep_release(void);

#endif
