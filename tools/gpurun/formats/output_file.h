// An output file that appears whole or not at all.
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "formats/interrupts.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    FILE *stream;          // write here
    char name[PATH_MAX];   // as the user gave it
    char target[PATH_MAX]; // the file to replace; empty if `stream` is the destination itself
    char draft[PATH_MAX];  // the unfinished file, while it has a name
    char backup[PATH_MAX]; // a second name for the old file, while its replacement may be undone
    bool existed;
    leftover unfinished;
    struct output_file *sibling; // the next of several files that make one result
} output_file;

// Call it first in main, so that neither signals nor closed standard streams can spoil a file.
void output_files_guard(void);

// Whether `path` is a FIFO or a device. Those are never replaced, but written directly.
bool output_file_is_direct(const char *path);

// Whether writing `path` would replace the file that `other` names. Neither has to exist yet.
bool output_file_replaces(const char *path, const char *other);

// Leaves an existing file as it is until the commit, so that it may be an input too.
bool output_file_open(output_file *file, const char *path);

// Fails if a write has failed. Call it straight after writing, to stop early on a full disk.
bool output_file_check(const output_file *file);

// Puts the file and its chain of siblings in place: all of them, or none.
bool output_file_commit(output_file *file);

// Discards the file unless it was committed. A zeroed one is fine, and so is a failed open.
void output_file_close(output_file *file);

#endif
