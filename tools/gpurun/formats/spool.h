// Bytes of any size in one memory mapping, without holding them in anonymous memory.
#ifndef CLI_SPOOL_H
#define CLI_SPOOL_H

#include <stdbool.h>
#include <stddef.h>

// Beyond this size a spool moves from memory to an unlinked file in TMPDIR.
enum { SPOOL_MEMORY_LIMIT = 32 << 20 };

// Start from (spool){.name = ...}.
typedef struct {
    const char *name; // of the input, for messages
    char *bytes;      // page-aligned; moves when the spool grows
    size_t size;      // bytes in use
    size_t capacity;  // bytes mapped
    bool has_file;
    int file;
} spool;

// Makes room for `extra` more bytes at bytes + size. The caller fills them and adds to `size`.
// Afterwards `bytes` is not NULL, even for no bytes at all.
bool spool_reserve(spool *self, size_t extra);

bool spool_append(spool *self, const void *bytes, size_t size);

// Fills an empty spool with a file, or with stdin for "-". A regular file is mapped read-only
// instead of copied, so the spool must not grow afterwards.
bool spool_load(spool *self, const char *path);

// Hands the mapping (`bytes`, `capacity`) over to the caller, and leaves the spool empty.
void spool_detach(spool *self);
void spool_free(spool *self);

#endif
