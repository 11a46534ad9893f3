// The list of commands, in the order that the help shows them.
#include "command.h"

#include <string.h>

extern const command devices_command, doctor_command, add_command, reduce_command, scan_command,
    sort_command, transpose_command, matmul_command, quantize_command, dequantize_command;

#ifndef MORE_COMMANDS
#define MORE_COMMANDS
#endif
#define COMMAND(name) extern const command name##_command;
MORE_COMMANDS
#undef COMMAND
#define COMMAND(name) &name##_command,

const command *const commands[] = {
    &devices_command,  &doctor_command,     &add_command,       &reduce_command,
    &scan_command,     &sort_command,       &transpose_command, &matmul_command,
    &quantize_command, &dequantize_command, MORE_COMMANDS NULL,
};

const command *command_find(const char *name)
{
    for (const command *const *each = commands; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}
