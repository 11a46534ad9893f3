// The list of commands, in the order that the help shows them.
#include "command.h"

#include <string.h>

// ALGORITHMS has a COMMAND for each entry of the list in the top meson.build.
// clang-format off
#define ALL_COMMANDS \
    COMMAND(devices) COMMAND(doctor) ALGORITHMS COMMAND(run) COMMAND(tune) COMMAND(probe) \
    COMMAND(bench) COMMAND(compare) COMMAND(report)
// clang-format on

#define COMMAND(name) extern const command name##_command;
ALL_COMMANDS
#undef COMMAND

#define COMMAND(name) &name##_command,
const command *const commands[] = {ALL_COMMANDS NULL};

const command *command_find(const char *name)
{
    for (const command *const *each = commands; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}
