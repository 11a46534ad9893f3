// An entry is a key with its value. This reads them, and sorts SHARE of them in registers.
#pragma once
#include "array/sort_arrays.cl"

#define TILE (GROUP_SIZE * ITEMS)

// The key may be a byte, and rusticl 22 miscopies a longer struct that starts with one.
typedef struct {
#if VALUE_BYTES
    value payload;
#endif
    key bits;
} entry;

typedef VECTOR(POSITION, 4) position4;

// Four stretches of the source that lie one after another in the tile.
typedef struct {
    position4 shifts; // from a place in the tile to the place in the source
    uint4 ends;       // in the tile
    position target;  // where the merged slice goes
} slice;

INLINE entry read_entry(arrays from, position at, bool numbers)
{
#if VALUE_BYTES
    return (entry){numbers ? at : from.values[at], from.keys[at]};
#else
    return (entry){from.keys[at]};
#endif
}

// Field by field: a choice between whole structs makes the compiler keep both in memory.
INLINE entry either(bool takes_second, entry first, entry second)
{
    first.bits = takes_second ? second.bits : first.bits;
#if VALUE_BYTES
    first.payload = takes_second ? second.payload : first.payload;
#endif
    return first;
}

INLINE void order_pair(entry mine[SHARE], uint first, uint second, uint size)
{
    entry low = mine[first], high = mine[second];
    bool swaps = second < size && goes_before(high.bits, low.bits);
    mine[first] = either(swaps, low, high);
    mine[second] = either(swaps, high, low);
}

#if USERS_ORDER || VALUE_BYTES || INFINITY_BITS || GPURUN_CPU_SCHEDULE
// Swapping only neighbours, and only when they are out of order, keeps this stable.
INLINE void sort_registers(entry mine[SHARE], uint size)
{
    OVER_REGISTERS
    for (uint round = 0; round < SHARE; round++) {
        OVER_REGISTERS
        for (uint i = round % 2; i + 1 < SHARE; i += 2)
            order_pair(mine, i, i + 1, size);
    }
}
#else
// Equal integers cannot be told apart, so Batcher's network will do, with far fewer comparisons.
INLINE void sort_registers(entry mine[SHARE], uint size)
{
    OVER_REGISTERS
    for (int level = 0; 1 << level < SHARE; level++) {
        OVER_REGISTERS
        for (int step = 0; step < 8; step++) {
            uint run = 1 << level, gap = run >> step;
            OVER_REGISTERS
            for (uint i = 0; i < SHARE; i++) {
                bool lower = ((i & gap) != 0) == (gap < run);
                if (gap && lower && i + gap < SHARE && (i ^ (i + gap)) < 2 * run)
                    order_pair(mine, i, i + gap, size);
            }
        }
    }
}
#endif
