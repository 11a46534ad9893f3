// Keeps Ctrl-C, `kill` and a closed pipe from leaving unfinished files behind.
#ifndef CLI_INTERRUPTS_H
#define CLI_INTERRUPTS_H

// Call it first in main. Everything here is for the main thread.
void interrupts_catch(void);

// Between these, such a signal waits. They do not nest.
void interrupts_hold(void);
void interrupts_release(void);

// A file to remove if such a signal ends the process.
typedef struct leftover {
    const char *path;
    int process; // a child must leave its parent's alone
    struct leftover *next;
} leftover;

// Both need the signals held. Forgetting one that was never added is fine.
void leftover_add(leftover *entry, const char *path);
void leftover_forget(const leftover *entry);

#endif
