// The tables that completion.bash and completion.zsh look things up in.
#include "manual.h"

#include <string.h>

typedef enum { OFFER_NOTHING, OFFER_FILES, OFFER_FOLDERS, OFFER_WORDS } offer;

static const char device_words[] = "gpu|cpu|all|nvidia|amd|intel|pocl";

// What to offer follows from how the help shows the value.
static offer value_offer(const option *each)
{
    const char *value = each->value;
    if (strchr(value, '|') || strcmp(value, "TYPE") == 0 || strcmp(value, "DEVICE") == 0)
        return OFFER_WORDS;
    if (strcmp(value, "DIR") == 0)
        return OFFER_FOLDERS;
    if (strcmp(value, "PATH") == 0) // --path names capabilities
        return strcmp(each->name, "path") == 0 ? OFFER_NOTHING : OFFER_FILES;
    return strstr(value, "FILE") || strcmp(value, "NAME=VALUE") == 0 ? OFFER_FILES : OFFER_NOTHING;
}

static bool takes_files(const command *chosen)
{
    return chosen->max_files > 0 && !strstr(chosen->operands, "PATTERN") &&
           !strstr(chosen->operands, "NAME");
}

static void print_words(const char *value)
{
    if (strcmp(value, "TYPE") == 0) {
        for (gpurun_type type = GPURUN_BOOL; gpurun_type_size(type); type++)
            printf("%s%s", type == GPURUN_BOOL ? "" : " ", gpurun_type_name(type));
        return;
    }
    for (const char *next = strcmp(value, "DEVICE") == 0 ? device_words : value; *next; next++)
        putchar(*next == '|' ? ' ' : *next);
}

static void for_each_option(const command *chosen, void (*print)(const option *))
{
    const option *each;
    for (int i = 0; (each = own_option(chosen, i)); i++)
        print(each);
    for (each = general_options; each->name; each++)
        print(each);
}

static void print_bash_name(const option *each)
{
    printf(" --%s%s", each->name, each->value ? "=" : "");
}

static void print_bash_value(const option *each)
{
    static const char *const answers[] = {"", "/files", "/folders", ""};
    if (!each->value)
        return;
    printf("        --%s) echo '%s", each->name, answers[value_offer(each)]);
    if (value_offer(each) == OFFER_WORDS)
        print_words(each->value);
    puts("' ;;");
}

void print_bash_table(void)
{
    printf("# Completion of gpurun %s for bash.\n\n_gpurun_commands() {\n    echo",
           gpurun_version());
    for (const command *const *each = commands; *each; each++)
        printf(" %s", (*each)->name);
    puts("\n}\n\n_gpurun_table() {\n    case $1 in");
    for (const command *const *each = commands; *each; each++) {
        printf("    %s) case $2 in\n        options) echo", (*each)->name);
        for_each_option(*each, print_bash_name);
        printf(" ;;\n        operands) echo '%s' ;;\n", takes_files(*each) ? "/files" : "");
        for_each_option(*each, print_bash_value);
        puts("        *) false ;;\n        esac ;;");
    }
    puts("    esac\n}\n");
}

// Prints text inside single quotes, with a backslash before what _arguments takes for syntax.
static void print_zsh_text(const char *text, const char *syntax)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(syntax, *text) ? "\\" : "", *text);
    }
}

static void print_zsh_option(const option *each)
{
    static const char *const actions[] = {" ", "_gpurun_files", "_files -/", "("};
    // The tables do not say which values may be repeated, and the parser allows it of all.
    printf("        '%s--%s%s[", each->value ? "*" : "", each->name, each->value ? "=" : "");
    print_zsh_text(each->help, "\\[]:");
    putchar(']');
    if (each->value) {
        putchar(':');
        print_zsh_text(each->value, "\\:");
        printf(":%s", actions[value_offer(each)]);
        if (value_offer(each) == OFFER_WORDS) {
            print_words(each->value);
            putchar(')');
        }
    }
    puts("'");
}

void print_zsh_table(void)
{
    printf("#compdef gpurun\n# Completion of gpurun %s for zsh.\n\nlocal -a specs summaries=(\n",
           gpurun_version());
    for (const command *const *each = commands; *each; each++) {
        printf("    '%s:", (*each)->name);
        print_zsh_text((*each)->summary, "\\");
        puts("'");
    }
    puts(")\n\ncase $words[2] in");
    for (const command *const *each = commands; *each; each++) {
        printf("    %s) specs=(\n", (*each)->name);
        for_each_option(*each, print_zsh_option);
        if ((*each)->max_files > 0) {
            fputs("        '*:", stdout);
            print_zsh_text((*each)->operands, "\\:");
            printf(":%s'\n", takes_files(*each) ? "_files" : " ");
        }
        puts("    ) ;;");
    }
    puts("esac\n");
}
