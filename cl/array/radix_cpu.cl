// The CPU's way through a pass: one item moves one tile.
//
// Writing to 256 places in memory at once thrashes a CPU's cache and its TLB. So, as on a GPU, each
// tile is first sorted within the cache, and each digit's keys then go out in one copy.
#pragma once
#include "array/radix_pass.cl"

#define TILE ITEMS
// Where a core may not let loads pass stores, as under many hypervisors, it is three times faster
// to read a batch of keys before writing any of them. This many still fit in registers.
#define BATCH 5

typedef struct {
    key keys[TILE];
#if VALUE_BYTES
    value values[TILE];
#endif
} tile_memory;

INLINE void place_batch(local tile_memory *tile, radix_pass pass, size_t first, uint size,
                        uint next[RADIX])
{
    key keys[BATCH];
    value values[BATCH];
    uint places[BATCH];
    UNROLLED
    for (uint i = 0; i < BATCH && i < size; i++) {
        keys[i] = pass.from.keys[first + i];
        values[i] =
            !VALUE_BYTES || (INDICES && pass.first) ? first + i : pass.from.values[first + i];
    }
    UNROLLED
    for (uint i = 0; i < BATCH && i < size; i++)
        places[i] = next[digit_of(keys[i], pass.shift)]++;
    UNROLLED
    for (uint i = 0; i < BATCH && i < size; i++) {
        tile->keys[places[i]] = keys[i];
#if VALUE_BYTES
        tile->values[places[i]] = values[i];
#endif
    }
}

// Whole vectors, of which the last overlaps the one before it rather than leave a remainder.
#define COPY_OUT(to, from, count)                                                                  \
    do {                                                                                           \
        for (uint at = 0; count >= 16 && at < count; at += 16)                                     \
            vstore16(vload16(0, from + min(at, count - 16)), 0, to + min(at, count - 16));         \
        for (uint at = 0; count < 16 && at < count; at++)                                          \
            (to)[at] = (from)[at];                                                                 \
    } while (0)

// `starts` is the whole table, in which the entry after a tile's shows where its keys end.
INLINE void move_tile(local tile_memory *tile, radix_pass pass, ulong count,
                      const global position *starts)
{
    size_t number = get_group_id(0), tiles = get_num_groups(0);
    uint next[RADIX];
    for (uint digit = 0, place = 0; digit < RADIX; digit++) {
        size_t entry = digit * tiles + number;
        next[digit] = place;
        place += (entry + 1 < RADIX * tiles ? starts[entry + 1] : count) - starts[entry];
    }

    size_t at = number * TILE, end = min(at + TILE, (size_t)count);
    for (; at + BATCH <= end; at += BATCH)
        place_batch(tile, pass, at, BATCH, next);
    for (; at < end; at++)
        place_batch(tile, pass, at, 1, next);

    for (uint digit = 0, place = 0; digit < RADIX; place = next[digit++]) {
        uint size = next[digit] - place;
        position to = starts[digit * tiles + number];
        COPY_OUT(pass.to.keys + to, tile->keys + place, size);
#if VALUE_BYTES
        COPY_OUT(pass.to.values + to, tile->values + place, size);
#endif
    }
}
