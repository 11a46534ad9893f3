// Spreads host work, such as generating and checking, over the cores.
#ifndef CLI_PARALLEL_H
#define CLI_PARALLEL_H

#include <stddef.h>

enum { MAX_PARTS = 16 };

typedef struct {
    unsigned number;
    size_t first, end;
} part;

// How many parts `count` elements are worth splitting into: at least one.
unsigned parallel_parts(size_t count);

// Calls `work` once for each of those parts, and waits for them all.
void parallel_for(size_t count, void (*work)(void *user, part mine), void *user);

// Compiles a hot loop for wide vectors too; the loader picks the version that the CPU runs.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

#endif
