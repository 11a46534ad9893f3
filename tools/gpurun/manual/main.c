// Prints what the tables say, and then the part that is written out in a file.
//
//   manual man|bash|zsh FILE
#include "manual.h"

#include <stdlib.h>
#include <string.h>

const option *own_option(const command *owner, int index)
{
    for (int i = 0; i < MAX_OPTION_LISTS; i++)
        for (const option *each = owner->options[i]; each && each->name; each++)
            if (index-- == 0)
                return each;
    return NULL;
}

static bool print_file(const char *path)
{
    FILE *in = fopen(path, "r");
    if (!in) {
        perror(path);
        return false;
    }
    for (int byte; (byte = getc(in)) != EOF;)
        putchar(byte);
    bool whole = !ferror(in);
    return fclose(in) == 0 && whole;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } formats[] = {{"man", print_man_page}, {"bash", print_bash_table}, {"zsh", print_zsh_table}};

    for (size_t i = 0; argc == 3 && i < COUNT_OF(formats); i++) {
        if (strcmp(argv[1], formats[i].name) != 0)
            continue;
        formats[i].print();
        return print_file(argv[2]) && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    fputs("usage: manual man|bash|zsh FILE\n", stderr);
    return EXIT_FAILURE;
}
