// The man page and the shell completions, printed from the command tables during the build.
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "command.h"

// A command's own options, in the help's order; NULL past the last. general_options come on top.
const option *own_option(const command *owner, int index);

void print_man_page(void);
void print_bash_table(void);
void print_zsh_table(void);

#endif
