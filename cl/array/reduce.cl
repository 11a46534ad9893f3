// Reduces an array to one value, at the speed of memory.
//
// Each work-group owns a run of tiles. In a tile, each item loads STEPS packs at once, merges them
// in registers, and adds that one value to its own state, so the costly `combine` is rare. The
// group then reduces its items' states to one partial result. Whichever group finishes last reduces
// the partial results, which saves a second launch. Nothing depends on timing but who does that
// last step, so float sums are the same on every run.
//
// Defines: those of operation.cl, and ALIGNED, GROUP_SIZE and STEPS.
#include "array/operation.cl"

#define STRIDE (GROUP_SIZE * PACK)
#define TILE (STRIDE * STEPS)

// This item's share of a tile that has `size` elements in whole packs.
INLINE work merge_tile(const global element *tile, uint size)
{
    work_pack packs[STEPS];
    UNROLLED
    for (uint step = 0; step < STEPS; step++) {
        uint at = step * STRIDE + item_id() * PACK;
        packs[step] = size == TILE || at < size ? work_of(LOAD_PACK(STORED(TYPE), tile + at))
                                                : (work_pack)IDENTITY;
    }
    UNROLLED
    for (uint step = 1; step < STEPS; step++)
        packs[0] = merge_packs(packs[0], packs[step]);
    return merge_within(packs[0]);
}

// A search only notes where its best value came from, and looks for the element at the end.
INLINE state absorb(state so_far, work value, ulong from)
{
#if FINDS_INDEX
    bool better = beats(value, so_far.value);
    return found_at(better ? value : so_far.value, better ? from : index_of(so_far));
#else
    return combine(so_far, state_of(value));
#endif
}

// This item's share of the whole packs from `first` to `end`.
INLINE state reduce_packs(const global element *input, ulong first, ulong end)
{
    state mine = state_of(IDENTITY);
    ulong tile = first;
    for (; tile + TILE <= end; tile += TILE)
        mine = absorb(mine, merge_tile(input + tile, TILE), tile);
    if (tile < end)
        mine = absorb(mine, merge_tile(input + tile, end - tile), tile);
    return mine;
}

#if FINDS_INDEX
// Only an item that holds the group's best value, from the earliest tile, has to look.
INLINE state locate(const global element *input, ulong end, state mine, state best, ulong position)
{
    ulong start = index_of(mine);
    if (start != index_of(best) || beats(best.value, mine.value) || !beats(mine.value, IDENTITY))
        return state_of(IDENTITY);
    const global element *tile = input + start;
    uint found = TILE, size = min(end - start, (ulong)TILE);
#pragma unroll 16 // with no early exit, the loads need not wait for each other
    for (uint i = 0; i < STEPS * PACK; i++) {
        uint at = min(i / PACK * STRIDE + item_id() * PACK + i % PACK, size - 1);
        found = beats(mine.value, load_one(tile + at)) ? found : min(found, at);
    }
    return found_at(mine.value, position + start + found);
}
#endif

// Where the result goes, and how it links to the other pieces of a long array.
typedef struct {
    global result *output;
    const global state *carry_in;
    global state *carry_out;
} destination;

INLINE void deliver(state total, destination to)
{
    if (item_id() != 0)
        return;
    if (to.carry_in)
        total = combine(*to.carry_in, total);
    if (to.carry_out)
        *to.carry_out = total;
    *to.output = result_of(total);
}

INLINE state gather(global state *partials, uint count)
{
    state mine = state_of(IDENTITY);
#pragma unroll 4
    for (uint i = item_id(); i < count; i += GROUP_SIZE)
        mine = combine(mine, partials[i]);
    return mine;
}

// True in the one of several groups that finds all the others done. It also resets the counter.
INLINE bool finishes_last(global uint *finished, local uint *verdict)
{
    if (item_id() == 0 && get_num_groups(0) > 1) {
        device_fence();
        *verdict = atomic_inc(finished) == get_num_groups(0) - 1;
        if (*verdict) {
            *finished = 0;
            device_fence();
        }
    }
    group_sync_global();
    return get_num_groups(0) > 1 && *verdict;
}

GROUP_KERNEL void reduce(const global element *restrict input, ulong input_offset, ulong count,
                         ulong run, ulong position, global state *partials, global uint *finished,
                         global result *output, ulong output_offset, const global state *carry_in,
                         global state *carry_out)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    local uint verdict;
    destination to = {output + output_offset, carry_in, carry_out};

    input += input_offset;
    ulong first = get_group_id(0) * run, end = min(first + run, count);
    ulong packs_end = end - end % PACK;
    state mine = reduce_packs(input, first, packs_end);
#if FINDS_INDEX
    mine = locate(input, packs_end, mine, state_group_reduce(lanes, totals, mine), position);
#endif
    for (ulong at = packs_end + item_id(); at < end; at += GROUP_SIZE)
        mine = absorb(mine, load_one(input + at), position + at);

    state total = state_group_reduce(lanes, totals, mine);
    bool alone = get_num_groups(0) == 1; // a lone group is given no scratch memory
    if (item_id() == 0 && !alone)
        partials[get_group_id(0)] = total;
#if GPURUN_CAN_PROGRESS
    bool gathers = finishes_last(finished, &verdict);
    // On a CPU the other groups gather nothing instead: PoCL miscompiles a barrier in a branch.
    if (gathers || GPURUN_IS_CPU) {
        state all = gather(partials, gathers ? get_num_groups(0) : 0);
        all = state_group_reduce(lanes, totals, all);
        if (gathers)
            deliver(all, to);
    }
#endif
    if (alone)
        deliver(total, to);
}

#if !GPURUN_CAN_PROGRESS
// Plain OpenCL shows one group's stores to another only after the kernel has ended.
GROUP_KERNEL void reduce_partials(global state *partials, uint count, global result *output,
                                  ulong output_offset, const global state *carry_in,
                                  global state *carry_out)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    deliver(state_group_reduce(lanes, totals, gather(partials, count)),
            (destination){output + output_offset, carry_in, carry_out});
}
#endif
