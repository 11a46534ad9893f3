#include "command.h"
#include "manual/overview.h"

#include <string.h>

enum { HELP_COLUMN = 26 };

static void print_options(const option *list, FILE *out)
{
    for (; list && list->name; list++) {
        int width = fprintf(out, "  --%s%s%s", list->name, list->value ? "=" : "",
                            list->value ? list->value : "");
        if (width + 2 > HELP_COLUMN) {
            fputc('\n', out);
            width = 0;
        }
        fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", list->help);
    }
}

void help_print(const command *chosen, FILE *out)
{
    fprintf(out, "usage: gpurun %s %s%s[OPTION..]\n\n%s.\n\nexamples:\n", chosen->name,
            chosen->operands, chosen->operands[0] ? " " : "", chosen->summary);
    for (const char *line = chosen->examples; *line; line += strcspn(line, "\n") + 1)
        fprintf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    fputs("\noptions:\n", out);
    for (int i = 0; i < MAX_OPTION_LISTS; i++)
        print_options(chosen->options[i], out);
    print_options(general_options, out);
}

void help_print_overview(FILE *out)
{
    fputs("usage: " OVERVIEW_USAGE "\n\n" OVERVIEW_PURPOSE "\n\ncommands:\n", out);
    for (const command *const *each = commands; *each; each++)
        fprintf(out, "  %-12s%s\n", (*each)->name, (*each)->summary);
    fputs("\n`gpurun COMMAND --help` shows a command's options and examples, and `gpurun --version`"
          "\nthe version.\n\n"
          "exit status: " OVERVIEW_STATUSES "\n",
          out);
}
