// Commands and their options. These tables drive the parser and the help alike.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "failure.h"

#include <cJSON.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// A list of options ends with a NULL name.
typedef struct {
    const char *name;
    const char *value; // what the help shows after "="; NULL for a flag
    const char *help;
} option;

enum { MAX_OPTION_LISTS = 4, MAX_OPTIONS = 64, MAX_USES = 512 };

typedef struct command command;

typedef struct {
    const command *command;
    char **files;
    int file_count;
    const option *options[MAX_OPTIONS]; // all that the command takes
    const char *values[MAX_OPTIONS];    // NULL where not given; "" for a flag
    // Every use of an option, in order, for those that may be repeated.
    struct {
        const char *name, *value;
    } uses[MAX_USES];
    int use_count;
    char **words; // the whole line, from the command's name on
    int word_count;
} arguments;

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *examples; // one to a line
    const option *options[MAX_OPTION_LISTS];
    int max_files;
    // Adds to the report. After false, nothing is printed.
    bool (*run)(const arguments *given, cJSON *report);
    const struct workload *workload;
};

// Ends with NULL.
extern const command *const commands[];
// NULL if there is none of that name.
const command *command_find(const char *name);

// Taken by every command.
extern const option general_options[];

// `argv` starts at the command's name. It is reordered, and must outlive the result.
bool arguments_parse(const command *chosen, int argc, char **argv, arguments *given);

// NULL if the option was not given.
const char *option_text(const arguments *given, const char *name);

// For an option that may be repeated: its next value, or NULL. Start with `*position` at zero.
const char *option_next(const arguments *given, const char *name, int *position);

// These leave the result as it is if the option was not given.
bool option_number(const arguments *given, const char *name, uint64_t least, uint64_t most,
                   uint64_t *number);
// Exactly `count` finite numbers, separated by commas.
bool option_reals(const arguments *given, const char *name, int count, double *numbers);
bool option_type(const arguments *given, const char *name, gpurun_type *type);
// The position among the choices that the option's table entry lists as "a|b|c".
bool option_choice(const arguments *given, const char *name, int *choice);

// Reads a whole number such as 4096, 1e6, 16M (2^24) or 1.5GiB, and moves `text` past it.
bool scan_number(const char **text, uint64_t *number);

void help_print(const command *chosen, FILE *out);
void help_print_overview(FILE *out);

#endif
