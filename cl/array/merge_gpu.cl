// Merging inside a work-group, by merge path.
//
// A tile lies in local memory. Each item owns ITEMS neighbouring places of the merged result: it
// finds by binary search how many entries before them come from each run, merges its share into
// registers, and writes it back. ITEMS is odd, so that neighbouring items use different banks.
//
// An inconsistent comparison can make two items take the same entry. Every index stays in bounds
// all the same, and the tile is marked as spoiled, for the kernel to start again from its source.
#pragma once
#define SHARE ITEMS
#include "array/merge_entry.cl"

typedef struct {
    entry entries[TILE + ITEMS + 1]; // a merge reads ahead
#if USERS_ORDER
    uint starts[GROUP_SIZE + 1];
    uint spoiled;
#endif
} tile_memory;

// Two neighbouring runs: from `a` to `b`, and from `b` to `end`.
typedef struct {
    uint a, b, end;
} run_pair;

INLINE uint entries_from_a(const local entry *entries, run_pair runs, uint taken)
{
    uint low = sub_sat(taken, runs.end - runs.b), high = min(taken, runs.b - runs.a);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (goes_before(entries[runs.b + taken - 1 - middle].bits, entries[runs.a + middle].bits))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

INLINE void put_back(local tile_memory *tile, uint first, uint end, const entry mine[ITEMS])
{
    local entry *to = tile->entries + first;
    int room = end - first;
    OVER_REGISTERS
    for (int i = 0; i < ITEMS; i++)
        if (i < room)
            to[i] = mine[i];
}

// Field by field: rusticl 22 crashes on copying a whole struct through a cast.
INLINE entry entry_at(const local char *place)
{
    const local entry *found = (const local entry *)place;
#if VALUE_BYTES
    return (entry){found->payload, found->bits};
#else
    return (entry){found->bits};
#endif
}

// Takes ITEMS entries from `a` and `b` on, and returns how far `a` has come. This loop is most of
// the sort's time, and counting in bytes saves it a multiplication at each step.
INLINE uint merge_share(const local entry *entries, run_pair runs, uint a, uint b,
                        entry mine[ITEMS])
{
    const local char *bytes = (const local char *)entries;
    const uint step = sizeof(entry), a_end = runs.b * step, b_end = runs.end * step;
    entry from_a = entries[a], from_b = entries[b];
    a *= step;
    b *= step;
    OVER_REGISTERS
    for (uint i = 0; i < ITEMS; i++) {
        bool takes_b = b < b_end && (a >= a_end || goes_before(from_b.bits, from_a.bits));
        mine[i] = either(takes_b, from_a, from_b);
        if (takes_b)
            from_b = entry_at(bytes + (b += step));
        if (!takes_b)
            from_a = entry_at(bytes + (a += step));
    }
    return a / step;
}

// Merges the pair. This item's share starts `taken` entries into the result, and the next item's
// follows it.
INLINE void merge_round(local tile_memory *tile, run_pair runs, uint taken)
{
    taken = min(taken, runs.end - runs.a);
    uint a = runs.a + entries_from_a(tile->entries, runs, taken);
    uint b = runs.b + taken - (a - runs.a);
#if USERS_ORDER
    tile->starts[get_local_id(0)] = a;
#endif
    entry mine[ITEMS];
    a = merge_share(tile->entries, runs, a, b, mine);
    barrier(CLK_LOCAL_MEM_FENCE);
#if USERS_ORDER
    if (runs.a + taken + ITEMS < runs.end && a != tile->starts[get_local_id(0) + 1])
        atomic_or(&tile->spoiled, 1);
#endif
    put_back(tile, runs.a + taken, runs.end, mine);
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void sort_tile(local tile_memory *tile, uint size)
{
    uint item = get_local_id(0), first = item * ITEMS;
    entry mine[ITEMS];
    OVER_REGISTERS
    for (uint i = 0; i < ITEMS; i++)
        mine[i] = tile->entries[first + i];
    if (first + ITEMS <= size)
        sort_registers(mine, ITEMS);
    else if (first < size)
        sort_registers(mine, size - first);
    put_back(tile, first, size, mine);
    barrier(CLK_LOCAL_MEM_FENCE);

    NOT_UNROLLED
    for (uint items = 1; items < GROUP_SIZE; items *= 2) { // that share each run
        uint a = (item & -(2 * items)) * ITEMS, length = items * ITEMS;
        run_pair runs = {min(a, size), min(a + length, size), min(a + 2 * length, size)};
        merge_round(tile, runs, first - a);
    }
}

// Merges four runs that end at `ends`. The first round needs an item to spare, because the second
// pair starts with an item of its own.
INLINE void merge_four(local tile_memory *tile, uint4 ends)
{
    uint item = get_local_id(0), first_items = (ends.y + ITEMS - 1) / ITEMS;
    NOT_UNROLLED
    for (uint round = 0; round < 2; round++) {
        bool second = round == 0 && item >= first_items;
        run_pair runs = round == 1 ? (run_pair){0, ends.y, ends.w}
                        : second   ? (run_pair){ends.y, ends.z, ends.w}
                                   : (run_pair){0, ends.x, ends.y};
        merge_round(tile, runs, (second ? item - first_items : item) * ITEMS);
    }
}

// Item i reads places i, i + GROUP_SIZE and so on. With the item's own part taken out beforehand,
// each place costs only comparisons with a constant.
INLINE position source_of(slice part, int row_start)
{
    int4 ends = as_int4(part.ends) - (int)get_local_id(0);
    position4 shifts = part.shifts + (uint)get_local_id(0);
    position shift = row_start < ends.x ? shifts.x : shifts.y;
    shift = row_start < ends.y ? shift : shifts.z;
    return row_start + (row_start < ends.z ? shift : shifts.w);
}

INLINE void load_tile(local tile_memory *tile, arrays from, slice part, bool numbers)
{
    entry mine[ITEMS]; // all loads go out before the first is awaited
    int end = part.ends.w - (uint)get_local_id(0);
    OVER_REGISTERS
    for (int i = 0; i < ITEMS; i++)
        if (i * GROUP_SIZE < end)
            mine[i] = read_entry(from, source_of(part, i * GROUP_SIZE), numbers);
    OVER_REGISTERS
    for (uint i = 0; i < ITEMS; i++)
        tile->entries[i * GROUP_SIZE + get_local_id(0)] = mine[i];
#if USERS_ORDER
    if (get_local_id(0) == 0)
        tile->spoiled = 0;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A spoiled tile may have lost entries, so its source is passed on as it was.
INLINE void store_tile(local tile_memory *tile, arrays from, slice part, bool numbers, arrays to)
{
    uint item = get_local_id(0);
    int end = opaque(part.ends.w) - item; // or the compiler would keep each test from the load
#if USERS_ORDER
    for (int row = 0; tile->spoiled && row < end; row += GROUP_SIZE)
        tile->entries[row + item] = read_entry(from, source_of(part, row), numbers);
#endif
    to = (arrays){to.keys + part.target + item, to.values + part.target + item};
    OVER_REGISTERS
    for (int row = 0; row < TILE; row += GROUP_SIZE) {
        entry sorted = (tile->entries + item)[row];
        if (row < end) {
            to.keys[row] = sorted.bits;
#if VALUE_BYTES
            to.values[row] = sorted.payload;
#endif
        }
    }
}
