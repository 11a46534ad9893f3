// A stable merge sort that merges four runs at a time, which halves the trips through memory.
//
// `sort_tiles` makes the first runs. Each later pass cuts every four runs into slices that fit a
// tile, and `merge_slices` merges each slice in local memory. To find the cuts, every SPACING-th
// key of each run is a sample, and every SAMPLES-th sample in merged order is a cut. Between two
// cuts a run has at most one more stretch of SPACING keys than it has samples, so a slice fits.
//
// Defines: those of sort_arrays.cl and, unless RECORDS, of sort_key.cl; GROUP_SIZE, ITEMS, SPACING
// and SAMPLES; and USERS_ORDER if a function `less` comes before this file.
#if RECORDS
#include "lib/base.cl"
typedef record key;
typedef char record_size_must_be_that_of_the_declared_record[8 * sizeof(key) == KEY_BITS ? 1 : -1];
#define COMPARED(bits) (bits)
#else
#include "array/sort_key.cl"
#define COMPARED(bits) DECODE(TYPE, , AS(STORED(TYPE))(bits))
#endif

INLINE bool goes_before(key a, key b)
{
#if USERS_ORDER
    return DESCENDING ? less(COMPARED(b), COMPARED(a)) : less(COMPARED(a), COMPARED(b));
#else
    return rank_of(a) < rank_of(b);
#endif
}

#include "array/merge_tile.cl"

#define TILE_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
typedef VECTOR(POSITION, 4) position4;

// Four stretches of the source that lie one after another in the tile.
typedef struct {
    position4 firsts;
    uint4 ends; // in the tile
} slice;

INLINE position source_of(slice part, uint place)
{
    position4 shifts = part.firsts - (position4)(0, part.ends.x, part.ends.y, part.ends.z);
    return place + (place < part.ends.y ? (place < part.ends.x ? shifts.x : shifts.y)
                                        : (place < part.ends.z ? shifts.z : shifts.w));
}

INLINE entry read_entry(arrays from, position at, bool numbers)
{
#if VALUE_BYTES
    return (entry){from.keys[at], numbers ? at : from.values[at]};
#else
    return (entry){from.keys[at]};
#endif
}

INLINE void load_tile(local tile_memory *tile, arrays from, slice part, bool numbers)
{
    entry mine[ITEMS]; // all loads go out before the first is awaited
    OVER_REGISTERS
    for (uint i = 0; i < ITEMS; i++) {
        uint place = i * GROUP_SIZE + get_local_id(0);
        if (place < part.ends.w)
            mine[i] = read_entry(from, source_of(part, place), numbers);
    }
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
INLINE void store_tile(local tile_memory *tile, arrays from, slice part, bool numbers, arrays to,
                       position first)
{
#if USERS_ORDER
    for (uint place = get_local_id(0); tile->spoiled && place < part.ends.w; place += GROUP_SIZE)
        tile->entries[place] = read_entry(from, source_of(part, place), numbers);
#endif
    OVER_REGISTERS
    for (uint i = 0; i < ITEMS; i++) {
        uint place = i * GROUP_SIZE + get_local_id(0);
        if (place < part.ends.w) {
            (to.keys + first)[place] = tile->entries[place].bits;
#if VALUE_BYTES
            (to.values + first)[place] = tile->entries[place].payload;
#endif
        }
    }
}

TILE_KERNEL void sort_tiles(SORT_PARAMETERS, uint to_output)
{
    local tile_memory tile;
    position first = get_group_id(0) * (position)TILE;
    uint size = min(count - first, (ulong)TILE);
    slice whole = {(position4)(first, 0, 0, 0), (uint4)size};
    load_tile(&tile, INPUT_ARRAYS, whole, INDICES);
    sort_tile(&tile, size);
    store_tile(&tile, INPUT_ARRAYS, whole, INDICES, to_output ? OUTPUT_ARRAYS : SPARE_ARRAYS,
               first);
}

#include "array/merge_cuts.cl"

TILE_KERNEL void merge_slices(PASS_PARAMETERS)
{
    local tile_memory tile;
    uint number = get_group_id(0) % slices_each;
    quartet runs = quartet_at(get_group_id(0) / slices_each, run_length, count);
    cuts += get_group_id(0) - number;
    bool trusted = !USERS_ORDER || !mail_has_arrived(*failed, tag);
    position4 low = cut_at(runs, cuts, number, trusted);
    position4 high = cut_at(runs, cuts, number + 1, trusted);

    uint4 sizes = convert_uint4(high - low);
    slice part = {runs.firsts + low,
                  sizes.x + (uint4)(0, sizes.y, sizes.y + sizes.z, sizes.y + sizes.z + sizes.w)};
    arrays from = to_output ? SPARE_ARRAYS : OUTPUT_ARRAYS;
    load_tile(&tile, from, part, false);
    merge_four(&tile, part.ends);
    store_tile(&tile, from, part, false, to_output ? OUTPUT_ARRAYS : SPARE_ARRAYS,
               runs.firsts.x + sum_of(low));
}
