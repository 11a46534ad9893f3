// The man page's sections from NAME to EXIT STATUS. The rest is in tail.man.
#include "manual.h"
#include "overview.h"

#include <string.h>

// So that an example can be pasted: roff would set these as typography.
static const char *roff_escape(char letter)
{
    switch (letter) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '^':
        return "\\(ha";
    case '~':
        return "\\(ti";
    case '\n':
        return "\n\\&"; // a line that starts with a dot would be a request
    default:
        return NULL;
    }
}

static void print_text(const char *before, const char *text, const char *after)
{
    printf("%s\\&", before);
    for (; *text; text++) {
        const char *escape = roff_escape(*text);
        if (!escape)
            putchar(*text);
        else if (*text != '\n' || text[1])
            fputs(escape, stdout);
    }
    fputs(after, stdout);
}

static void print_option(const option *each)
{
    print_text(".TP\n\\fB\\-\\-", each->name, "\\fR");
    if (each->value)
        print_text("=\\fI", each->value, "\\fR");
    print_text("\n", each->help, "\n");
}

// The first command that has this option with this meaning. Only there is it described.
static const command *first_owner(const option *wanted)
{
    const option *each;
    for (const command *const *owner = commands; *owner; owner++)
        for (int i = 0; (each = own_option(*owner, i)); i++)
            if (strcmp(each->name, wanted->name) == 0 && strcmp(each->help, wanted->help) == 0 &&
                strcmp(each->value ? each->value : "", wanted->value ? wanted->value : "") == 0)
                return *owner;
    return NULL;
}

static void print_shared_options(const command *chosen, const command *earlier)
{
    const option *each;
    int count = 0;
    for (int i = 0; (each = own_option(chosen, i)); i++) {
        if (first_owner(each) != earlier)
            continue;
        if (count++ == 0)
            print_text(".PP\nAs for \\fB", earlier->name, "\\fR:");
        print_text(count == 1 ? "\n\\fB\\-\\-" : ",\n\\fB\\-\\-", each->name, "\\fR");
    }
    if (count)
        puts(".");
}

static void print_command(const command *chosen)
{
    print_text(".SS gpurun ", chosen->name, " ");
    print_text("", chosen->operands, "\n");
    print_text("", chosen->summary, ".\n");
    const option *each;
    for (int i = 0; (each = own_option(chosen, i)); i++)
        if (first_owner(each) == chosen)
            print_option(each);
    for (const command *const *earlier = commands; *earlier && *earlier != chosen; earlier++)
        print_shared_options(chosen, *earlier);
    print_text(".PP\nExamples:\n.RS 2\n.EX\n", chosen->examples, "\n.EE\n.RE\n");
}

void print_man_page(void)
{
    printf(".TH GPURUN 1 \"\" \"gpurun %s\" \"User Commands\"\n", gpurun_version());
    puts(".nh\n.ad l\n.SH NAME\ngpurun \\- run and check GPU algorithms on OpenCL devices");
    print_text(".SH SYNOPSIS\n", OVERVIEW_USAGE, "\n");
    print_text(".br\n", "gpurun --help | --version", "\n");
    print_text(".SH DESCRIPTION\n", OVERVIEW_PURPOSE, "\n");
    puts(".SH OPTIONS\nEvery command takes these.");
    for (const option *each = general_options; each->name; each++)
        print_option(each);
    puts(".SH COMMANDS");
    for (const command *const *each = commands; *each; each++)
        print_command(*each);
    print_text(".SH EXIT STATUS\n", OVERVIEW_STATUSES, ".\n");
}
