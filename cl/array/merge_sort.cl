// A stable merge sort that merges four runs at a time, which halves the trips through memory.
//
// `sort_tiles` makes the first runs. Each later pass cuts every four runs into slices that fit a
// tile, and `merge_slices` merges each slice in local memory. To find the cuts, every SPACING-th
// key of each run is a sample, and every SAMPLES-th sample in merged order is a cut. Between two
// cuts a run has at most one more stretch of SPACING keys than it has samples, so a slice fits.
//
// Defines: those of sort_arrays.cl and, unless RECORDS, of sort_key.cl; GROUP_SIZE, ITEMS, SPACING
// and SAMPLES; NATIVE_ORDER if the device can compare these floats; and USERS_ORDER if a function
// `less` comes before this file.
#include "arch/memory.cl"

// The user's declarations come first, and may well have taken these names.
#define arrays gpurun_arrays
#define entry gpurun_entry
#define key gpurun_key
#define position gpurun_position
#define rank gpurun_rank
#define slice gpurun_slice
#define value gpurun_value

#if RECORDS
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
#elif NATIVE_ORDER // far cheaper than two ranks; a comparison with NaN is false
    VALUE(TYPE) x = COMPARED(a), y = COMPARED(b);
    return (x == x) & !(DESCENDING ? x <= y : x >= y);
#else
    return rank_of(a) < rank_of(b);
#endif
}

#include "array/merge_tile.cl"

typedef VECTOR(POSITION, 4) position4;

// Four stretches of the source that lie one after another in the tile.
typedef struct {
    position4 shifts; // from a place in the tile to the place in the source
    uint4 ends;       // in the tile
    position target;  // where the merged slice goes
} slice;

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

SIZED_KERNEL void sort_tiles(SORT_PARAMETERS, uint to_output)
{
    local tile_memory tile;
    position first = get_group_id(0) * (position)TILE;
    uint size = min(count - first, (ulong)TILE);
    slice whole = {(position4)first, (uint4)size, first};
    load_tile(&tile, INPUT_ARRAYS, whole, INDICES);
    sort_tile(&tile, size);
    store_tile(&tile, INPUT_ARRAYS, whole, INDICES, to_output ? OUTPUT_ARRAYS : SPARE_ARRAYS);
}

#include "array/merge_cuts.cl"

SIZED_KERNEL void merge_slices(PASS_PARAMETERS)
{
    local tile_memory tile;
    local slice planned;
    if (get_local_id(0) == 0) {
        uint number = get_group_id(0) % slices_each;
        quartet runs = quartet_at(get_group_id(0) / slices_each, run_length, count);
        cuts += get_group_id(0) - number;
        bool trusted = !USERS_ORDER || !mail_has_arrived(*failed, tag);
        position4 low = cut_at(runs, cuts, number, trusted);
        uint4 sizes = convert_uint4(cut_at(runs, cuts, number + 1, trusted) - low);
        uint4 starts = (uint4)(0, sizes.x, sizes.x + sizes.y, sizes.x + sizes.y + sizes.z);
        planned = (slice){runs.firsts + low - CONVERT(VECTOR(POSITION, 4))(starts), starts + sizes,
                          runs.firsts.x + sum_of(low)};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    arrays from = to_output ? SPARE_ARRAYS : OUTPUT_ARRAYS;
    load_tile(&tile, from, planned, false);
    merge_four(&tile, planned.ends);
    store_tile(&tile, from, planned, false, to_output ? OUTPUT_ARRAYS : SPARE_ARRAYS);
}
