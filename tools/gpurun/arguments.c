#include "command.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const option general_options[] = {
    {"format", "json|table|markdown|csv|junit", "how to print the report (default json)"},
    {"profile", NULL, "report each kernel's time, registers, spills, local memory and occupancy"},
    {"trace", "FILE", "save a timeline of builds, transfers and kernels, which Perfetto opens"},
    {"help", NULL, "show this text"},
    {0},
};

enum { FIRST_OPTION_CODE = 256 };

static void collect(const option *list, arguments *given, struct option *table, int *count)
{
    for (; list && list->name && *count < MAX_OPTIONS; list++, ++*count) {
        given->options[*count] = list;
        table[*count] = (struct option){
            .name = list->name,
            .has_arg = list->value ? required_argument : no_argument,
            .val = FIRST_OPTION_CODE + *count,
        };
    }
}

static int position_of(const arguments *given, const char *name)
{
    for (int i = 0; i < MAX_OPTIONS && given->options[i]; i++)
        if (strcmp(given->options[i]->name, name) == 0)
            return i;
    return -1;
}

// A command that takes --define and --include takes them as a compiler would, too.
static const char *short_options(const arguments *given)
{
    return position_of(given, "define") < 0 ? ":h" : ":hD:I:";
}

static int position_of_code(const arguments *given, int code)
{
    if (code >= FIRST_OPTION_CODE)
        return code - FIRST_OPTION_CODE;
    return position_of(given, code == 'D' ? "define" : code == 'I' ? "include" : "help");
}

static bool refuse_option(const arguments *given, int code, const char *word)
{
    const char *name = given->command->name;
    if (optopt >= FIRST_OPTION_CODE)
        return fail_input("--%s %s", given->options[optopt - FIRST_OPTION_CODE]->name,
                          code == ':' ? "needs a value" : "takes no value");
    if (code == ':')
        return fail_input("-%c needs a value", optopt);
    if (optopt)
        return fail_input("%s has no option -%c; see `gpurun %s --help`", name, optopt, name);
    return fail_input("%s has no option %s; see `gpurun %s --help`", name, word, name);
}

bool arguments_parse(const command *chosen, int argc, char **argv, arguments *given)
{
    *given = (arguments){.command = chosen, .words = argv, .word_count = argc};
    struct option table[MAX_OPTIONS + 1] = {{0}};
    int count = 0;
    for (int i = 0; i < MAX_OPTION_LISTS; i++)
        collect(chosen->options[i], given, table, &count);
    collect(general_options, given, table, &count);

    optind = 0; // start afresh
    for (int code; (code = getopt_long(argc, argv, short_options(given), table, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_option(given, code, argv[optind - 1]);
        int index = position_of_code(given, code);
        if (optarg && !optarg[0]) // most likely a shell variable that was not set
            return fail_input("--%s needs a value", table[index].name);
        if (given->use_count == MAX_USES)
            return fail_input("a command takes at most %d options", MAX_USES);
        given->uses[given->use_count].name = table[index].name;
        given->uses[given->use_count++].value = given->values[index] = optarg ? optarg : "";
    }
    given->files = argv + optind;
    given->file_count = argc - optind;
    if (given->file_count > chosen->max_files)
        return fail_input("%s does not take \"%s\"; usage: gpurun %s %s", chosen->name,
                          given->files[chosen->max_files], chosen->name, chosen->operands);
    return true;
}

const char *option_text(const arguments *given, const char *name)
{
    int position = position_of(given, name);
    return position < 0 ? NULL : given->values[position];
}

const char *option_next(const arguments *given, const char *name, int *position)
{
    while (*position < given->use_count)
        if (strcmp(given->uses[(*position)++].name, name) == 0)
            return given->uses[*position - 1].value;
    return NULL;
}

bool scan_number(const char **text, uint64_t *number)
{
    // strtold would read "0x8" as hexadecimal, where a size means 0 by 8.
    char digits[64], *end;
    snprintf(digits, sizeof digits, "%.*s", (int)strspn(*text, "0123456789.eE+"), *text);
    long double value = strtold(digits, &end);
    if (!isdigit((unsigned char)digits[0]))
        return false;
    *text += end - digits;

    const char *prefixes = "KMGT";
    const char *prefix = **text ? strchr(prefixes, toupper((unsigned char)**text)) : NULL;
    if (prefix) {
        value *= (long double)(1ULL << 10 * (prefix - prefixes + 1));
        *text += strncasecmp(*text + 1, "iB", 2) == 0 ? 3 : 1;
    }
    *text += toupper((unsigned char)**text) == 'B';
    if (value >= 0x1p64L)
        return false;
    *number = (uint64_t)value;
    return (long double)*number == value;
}

bool option_number(const arguments *given, const char *name, uint64_t least, uint64_t most,
                   uint64_t *number)
{
    const char *text = option_text(given, name), *rest = text;
    if (text && (!scan_number(&rest, number) || *rest))
        return fail_input("--%s takes a whole number such as 4096, 16M or 1e6, not \"%s\"", name,
                          text);
    if (text && *number < least)
        return fail_input("--%s is at least %" PRIu64 ", not %s", name, least, text);
    if (text && *number > most)
        return fail_input("--%s is at most %" PRIu64 ", not %s", name, most, text);
    return true;
}

bool option_reals(const arguments *given, const char *name, int count, double *numbers)
{
    const char *text = option_text(given, name), *rest = text;
    for (int i = 0; text && i < count; i++) {
        char *end;
        numbers[i] = strtod(rest, &end);
        if (end == rest || !isfinite(numbers[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return fail_input("--%s takes %s, in finite numbers, not \"%s\"", name,
                              given->options[position_of(given, name)]->value, text);
        rest = end + 1;
    }
    return true;
}

bool option_type(const arguments *given, const char *name, gpurun_type *type)
{
    const char *text = option_text(given, name);
    if (text && !(*type = gpurun_type_from_name(text)))
        return fail_input("--%s takes bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32 "
                          "or f64, not \"%s\"",
                          name, text);
    return true;
}

bool option_choice(const arguments *given, const char *name, int *choice)
{
    const char *text = option_text(given, name);
    if (!text)
        return true;
    const char *choices = given->options[position_of(given, name)]->value, *next = choices;
    for (*choice = 0; *next; ++*choice) {
        size_t length = strcspn(next, "|");
        if (strlen(text) == length && strncmp(next, text, length) == 0)
            return true;
        next += length + (next[length] == '|');
    }
    return fail_input("--%s takes %s, not \"%s\"", name, choices, text);
}
