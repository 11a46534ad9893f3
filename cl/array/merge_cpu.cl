// Merging on a CPU: one item moves a tile back and forth between two arrays in its cache.
#pragma once
#define SHARE 8
#include "array/merge_entry.cl"

typedef struct {
    entry entries[TILE], spare[TILE];
} tile_memory;

// Each step of a merge waits for the one before it, so this works from both ends at once. It takes
// every entry exactly once, whatever the comparison says.
INLINE void merge_pair(const local entry *from, size_t a, size_t b, size_t end, local entry *to)
{
    size_t a_end = b, b_end = end, front = a, back = end;
    while (a + 1 < a_end && b + 1 < b_end) {
        bool takes_b = goes_before(from[b].bits, from[a].bits);
        bool leaves_a = goes_before(from[b_end - 1].bits, from[a_end - 1].bits);
        entry first = from[takes_b ? b : a], last = from[(leaves_a ? a_end : b_end) - 1];
        to[front++] = first;
        to[--back] = last;
        a += !takes_b;
        b += takes_b;
        a_end -= leaves_a;
        b_end -= !leaves_a;
    }
    while (a < a_end && b < b_end) {
        bool takes_b = goes_before(from[b].bits, from[a].bits);
        to[front++] = from[takes_b ? b : a];
        a += !takes_b;
        b += takes_b;
    }
    for (size_t rest = a < a_end ? a : b; front < back; front++, rest++)
        to[front] = from[rest];
}

INLINE void merge_quartet(local tile_memory *tile, uint first, uint4 ends)
{
    NOT_UNROLLED
    for (uint round = 0; round < 3; round++) {
        uint4 runs = round == 0   ? (uint4)(first, ends.xy, 0)
                     : round == 1 ? ends.yzww
                                  : (uint4)(first, ends.yww);
        merge_pair(round < 2 ? tile->entries : tile->spare, runs.x, runs.y, runs.z,
                   round < 2 ? tile->spare : tile->entries);
    }
}

INLINE void merge_four(local tile_memory *tile, uint4 ends)
{
    merge_quartet(tile, 0, ends);
}

INLINE void sort_tile(local tile_memory *tile, uint size)
{
    for (uint first = 0; first < size; first += SHARE) {
        entry mine[SHARE];
        UNROLLED
        for (uint i = 0; i < SHARE; i++)
            mine[i] = tile->entries[min(first + i, size - 1)];
        sort_registers(mine, size - first);
        UNROLLED
        for (uint i = 0; i < SHARE; i++)
            tile->entries[first + i] = mine[i];
    }
    for (uint length = SHARE; length < size; length *= 4)
        for (uint first = 0; first < size; first += 4 * length)
            merge_quartet(tile, first, min(first + (uint4)(1, 2, 3, 4) * length, (uint4)size));
}

INLINE void load_tile(local tile_memory *tile, arrays from, slice part, bool numbers)
{
    size_t place = 0;
    NOT_UNROLLED
    for (uint run = 0; run < 4; run++) {
        for (size_t at = (position)(part.shifts.x + place); place < part.ends.x; place++, at++)
            tile->entries[place] = read_entry(from, at, numbers);
        part.shifts = part.shifts.yzwx;
        part.ends = part.ends.yzwx;
    }
}

INLINE void store_tile(local tile_memory *tile, arrays from, slice part, bool numbers, arrays to)
{
    for (size_t place = 0; place < part.ends.w; place++) {
        to.keys[part.target + place] = tile->entries[place].bits;
#if VALUE_BYTES
        to.values[part.target + place] = tile->entries[place].payload;
#endif
    }
}
