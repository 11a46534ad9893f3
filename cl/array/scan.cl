// A scan that reads and writes each element once.
//
// A work-group owns a tile, and each of its warps a stretch of STEPS rows, one pack for each lane.
// The tile stays in registers: the warps scan their stretches, the group learns from the prefix
// tree what came before the tile, and every item adds that on as it stores. On a CPU the group is
// one item, and the tile waits in its cache instead.
//
// Where groups may not wait for each other, two more kernels build the tree first.
//
// Defines: those of operation.cl, and EXCLUSIVE, ALIGNED, GROUP_SIZE, STEPS and FANOUT.
#include "array/prefix_tree.cl"

#define COLLECTIVE_NAME work
#define COLLECTIVE_TYPE work
#define COLLECTIVE_COMBINE merge
#define COLLECTIVE_IDENTITY IDENTITY
#include "lib/collectives.cl"

#define ROW (LANES * PACK)
#define TILE (GROUP_SIZE * STEPS * PACK)

typedef union {
    work_pack whole;
    work parts[PACK];
} open_pack;

INLINE uint position_of(uint step)
{
    return (warp_id() * STEPS + step) * ROW + lane_id() * PACK;
}

INLINE work_pack load_within(const global element *tile, uint at, uint size)
{
    if (size == TILE || at + PACK <= size)
        return load_pack(tile + at);
    open_pack pack;
    for (uint i = 0; i < PACK; i++)
        pack.parts[i] = at + i < size ? load_one(tile + at + i) : IDENTITY;
    return pack.whole;
}

INLINE void store_within(global result *tile, uint at, uint size, work_pack values)
{
    if (size == TILE || at + PACK <= size) {
        STORE_PACK(STORED(OUT), tile + at, AS(PACK_OF(STORED(OUT)))(ENCODE(OUT, PACK, values)));
        return;
    }
    open_pack pack = {values};
    for (uint i = 0; i < PACK; i++)
        if (at + i < size)
            tile[at + i] = ENCODE(OUT, , pack.parts[i]);
}

// Moves the elements up by `distance`. The compiler makes one vector instruction of this.
INLINE work_pack shift_up(work_pack values, uint distance)
{
    open_pack from = {values}, to;
    UNROLLED
    for (uint i = 0; i < PACK; i++)
        to.parts[i] = i >= distance ? from.parts[(i - distance) % PACK] : IDENTITY;
    return to.whole;
}

// Scans one row, on top of the rows before it, and adds it to `stretch`.
INLINE work_pack scan_row(warp lanes, work_pack values, state *stretch)
{
    UNROLLED
    for (uint distance = 1; distance < PACK; distance *= 2)
        values = merge_packs(shift_up(values, distance), values);

    work through_lane = work_lane_scan(lanes, (open_pack){values}.parts[PACK - 1]);
    work before_lane = work_shuffle(lanes, through_lane, (lane_id() - 1) % LANES);
    work row_total = work_shuffle(lanes, through_lane, LANES - 1);
    work before = lane_id() == 0 ? value_of(*stretch) : merge(value_of(*stretch), before_lane);
    *stretch = combine(*stretch, state_of(row_total));
    return merge_packs((work_pack)before, EXCLUSIVE ? shift_up(values, 1) : values);
}

INLINE void load_rows(const global element *tile, uint size, work_pack rows[STEPS])
{
    OVER_REGISTERS
    for (uint step = 0; step < STEPS; step++)
        rows[step] = load_within(tile, position_of(step), size);
}

INLINE void store_rows(global result *tile, uint size, work before, const work_pack rows[STEPS])
{
    OVER_REGISTERS
    for (uint step = 0; step < STEPS; step++)
        store_within(tile, position_of(step), size, merge_packs((work_pack)before, rows[step]));
}

// Returns the total of this warp's stretch.
INLINE state scan_stretch(warp lanes, const global element *tile, uint size, work_pack rows[STEPS])
{
    state stretch = state_of(IDENTITY);
#if GPURUN_CPU_SCHEDULE
    for (uint step = 0; step < STEPS && position_of(step) < size; step++)
        rows[step] = scan_row(lanes, load_within(tile, position_of(step), size), &stretch);
#else // a GPU must ask for all its loads before it waits for one
    if (size == TILE)
        load_rows(tile, TILE, rows);
    else
        load_rows(tile, size, rows);
    OVER_REGISTERS
    for (uint step = 0; step < STEPS; step++)
        rows[step] = scan_row(lanes, rows[step], &stretch);
#endif
    return stretch;
}

GROUP_KERNEL void scan(const global element *input, ulong input_offset, ulong count,
                       global ulong *tree, uint tag, global uint *tickets, global result *output,
                       ulong output_offset, const global state *carry_in, global state *carry_out)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    local uint turn;
    uint tile = take_turn(tickets, &turn), tiles = get_num_groups(0);
    ulong first = (ulong)tile * TILE;
    uint size = min(count - first, (ulong)TILE);

    work_pack rows[STEPS];
    state stretch = scan_stretch(lanes, input + input_offset + first, size, rows), own;
    state in_tile = state_warps_before(totals, stretch, &own);
    state before = tiles_before(lanes, totals, (tree_level){tree, tiles, tag}, tile, own);
    if (carry_in)
        before = combine(*carry_in, before);
    if (carry_out && tile == tiles - 1 && item_id() == 0)
        *carry_out = combine(before, own);

    output += output_offset + first;
    if (size == TILE)
        store_rows(output, TILE, value_of(combine(before, in_tile)), rows);
    else
        store_rows(output, size, value_of(combine(before, in_tile)), rows);
}

#if !GPURUN_CAN_PROGRESS
// The leaves. The last tile comes before no other, so it is left out, and all these are whole.
GROUP_KERNEL void total_tiles(const global element *input, ulong input_offset, global ulong *tree,
                              uint tag)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    input += input_offset + get_group_id(0) * (ulong)TILE;
    state mine = state_of(IDENTITY);
#pragma unroll 4
    for (uint step = 0; step < STEPS; step++)
        mine = combine(mine, state_of(merge_within(load_pack(input + position_of(step)))));
    state total = state_group_reduce(lanes, totals, mine);
    if (item_id() == 0)
        publish((tree_level){tree, 0, tag}, get_group_id(0), total);
}

// The level above the one that starts at node `first`: a group for each whole row.
GROUP_KERNEL void total_rows(global ulong *tree, uint tag, uint first, uint width)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    tree_level level = {tree + (size_t)first * STATE_WORDS, width, tag};
    state row = await_row(level, get_group_id(0) * FANOUT, FANOUT);
    state total = state_group_reduce(lanes, totals, row);
    if (item_id() == 0)
        publish(level_above(level), get_group_id(0), total);
}
#endif
