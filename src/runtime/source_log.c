#include "runtime/source.h"

#include <stdlib.h>
#include <string.h>

static void write_origin(const char *text, unsigned long wanted, FILE *out)
{
    const char *name = "defines\"";
    unsigned long number = 1;
    for (unsigned long line = 1; line < wanted && *text; line++, number++) {
        if (strncmp(text, "#line ", 6) == 0) {
            char *rest;
            number = strtoul(text + 6, &rest, 10) - 1;
            name = strncmp(rest, " \"", 2) == 0 ? rest + 2 : name;
        }
        text = strchrnul(text, '\n');
        text += *text != '\0';
    }
    for (; *name && *name != '"' && *name != '\n'; name++)
        fputc(*name == '\\' && name[1] ? *++name : *name, out);
    fprintf(out, ":%lu", number);
}

void gpurun_source_translate_log(const char *text, const char *log, FILE *out)
{
    static const char marker[] = "<kernel>:";
    for (const char *found; (found = strstr(log, marker));) {
        char *rest;
        fwrite(log, 1, found - log, out);
        write_origin(text, strtoul(found + strlen(marker), &rest, 10), out);
        log = rest;
    }
    fputs(log, out);
}
