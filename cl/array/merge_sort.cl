// A stable merge sort that merges four runs at a time, which halves the trips through memory.
//
// `sort_tiles` makes the first runs. Each later pass cuts every four runs into slices that fit a
// tile, and `merge_slices` merges each slice in local memory. To find the cuts, every SPACING-th
// key of each run is a sample, and every SAMPLES-th sample in merged order is a cut. Between two
// cuts a run has at most one more stretch of SPACING keys than it has samples, so a slice fits.
// With few keys, launches are most of the time, so under OWN_CUTS each group finds its two cuts.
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
#if INFINITY_BITS // NaN fails every comparison, which would make any expression inconsistent
    if (rank_of(a) == LAST_RANK || rank_of(b) == LAST_RANK)
        return rank_of(a) < rank_of(b);
#endif
    return DESCENDING ? less(COMPARED(b), COMPARED(a)) : less(COMPARED(a), COMPARED(b));
#elif NATIVE_ORDER // far cheaper than two ranks; a comparison with NaN is false
    VALUE(TYPE) x = COMPARED(a), y = COMPARED(b);
    return (x == x) & !(DESCENDING ? x <= y : x >= y);
#else
    return rank_of(a) < rank_of(b);
#endif
}

#if GPURUN_CPU_SCHEDULE
#include "array/merge_cpu.cl"
#else
#include "array/merge_gpu.cl"
#endif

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

SIZED_KERNEL SEARCHES void merge_slices(PASS_PARAMETERS)
{
    local tile_memory tile;
    local slice planned;
    arrays from = to_output ? SPARE_ARRAYS : OUTPUT_ARRAYS;
#if OWN_CUTS
    uint wanted = get_group_id(0) % slices_each,
         samples_each = (run_length + SPACING - 1) / SPACING;
    for (uint id = get_local_id(0); id < 4 * samples_each; id += GROUP_SIZE)
        try_sample(from.keys, quartet_at(get_group_id(0) / slices_each, run_length, count),
                   samples_each, id, cuts + 2 * get_group_id(0) - wanted, wanted, wanted + 1);
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    if (get_local_id(0) == 0) {
        uint number = get_group_id(0) % slices_each;
        quartet runs = quartet_at(get_group_id(0) / slices_each, run_length, count);
        cuts += (1 + OWN_CUTS) * get_group_id(0) - number;
        bool trusted = !USERS_ORDER || !mail_has_arrived(*failed, tag);
        position4 low = cut_at(runs, cuts, number, trusted);
        uint4 sizes = convert_uint4(cut_at(runs, cuts, number + 1, trusted) - low);
        uint4 starts = (uint4)(0, sizes.x, sizes.x + sizes.y, sizes.x + sizes.y + sizes.z);
        planned = (slice){runs.firsts + low - CONVERT(VECTOR(POSITION, 4))(starts), starts + sizes,
                          runs.firsts.x + sum_of(low)};
    }
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    load_tile(&tile, from, planned, false);
    merge_four(&tile, planned.ends);
    store_tile(&tile, from, planned, false, to_output ? OUTPUT_ARRAYS : SPARE_ARRAYS);
}
