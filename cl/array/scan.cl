// A scan that reads and writes each element once.
//
// A work-group takes one tile after another, and each of its warps owns a stretch of STEPS rows of
// the tile, one pack for each lane. Three tiles are under way at once. Row by row, the group scans
// and stores the oldest from local memory, parks the next in its place, and loads the newest into
// the registers just freed. A tile's total goes into the ledger as soon as it has arrived, a whole
// round before any group needs it, so memory never waits. On a CPU the group is one item, and the
// tiles wait in its cache instead.
//
// Where groups may not wait for each other, an earlier launch fills the ledger.
//
// Defines: those of operation.cl, and EXCLUSIVE, ALIGNED, GROUP_SIZE and STEPS.
#include "array/scan_ledger.cl"

#define COLLECTIVE_NAME work
#define COLLECTIVE_TYPE work
#define COLLECTIVE_COMBINE merge
#define COLLECTIVE_IDENTITY IDENTITY
#include "lib/collectives.cl"

#define ROW (LANES * PACK)
#define TILE (GROUP_SIZE * STEPS * PACK)
#define BUNCH 4 // rows that meet by `merge` before the costlier `combine`

typedef union {
    work_pack whole;
    work parts[PACK];
} open_pack;

// `left` is how many elements remain in the array, which may be fewer than a pack, or none.
INLINE element_pack load_within(const global element *from, int left)
{
    if (left >= PACK)
        return LOAD_PACK(STORED(TYPE), from);
    union {
        element_pack whole;
        element parts[PACK];
    } pack; // rusticl 22 crashes on an initialiser of bytes
    UNROLLED
    for (int i = 0; i < PACK; i++)
        pack.parts[i] = i < PACK - 1 && i < left ? from[i] : ENCODE(TYPE, , (VALUE(TYPE))IDENTITY);
    return pack.whole;
}

INLINE void store_within(global result *to, int left, work_pack values)
{
    if (left >= PACK) {
        STORE_PACK(STORED(OUT), to, AS(PACK_OF(STORED(OUT)))(ENCODE(OUT, PACK, values)));
        return;
    }
    open_pack pack = {values};
    UNROLLED
    for (int i = 0; i < PACK - 1; i++)
        if (i < left)
            to[i] = ENCODE(OUT, , pack.parts[i]);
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

// Scans one row on top of `start` and `since`, and adds its total to `since`.
INLINE work_pack scan_row(warp lanes, work_pack values, work start, work *since)
{
    UNROLLED
    for (uint distance = 1; distance < PACK; distance *= 2)
        values = merge_packs(shift_up(values, distance), values);

    work through_lane = work_lane_scan(lanes, (open_pack){values}.parts[PACK - 1]);
    work before_lane = work_shuffle(lanes, through_lane, (lane_id() - 1) % LANES);
    work before = merge(start, lane_id() == 0 ? *since : merge(*since, before_lane));
    *since = merge(*since, work_shuffle(lanes, through_lane, LANES - 1));
    return merge_packs((work_pack)before, EXCLUSIVE ? shift_up(values, 1) : values);
}

// A tile as one item sees it: its packs lie a ROW apart. Past the array's end, the size is zero.
typedef struct {
    const global element *from;
    global result *to;
    uint number, size;
    int left; // from the item's first pack on
} tile;

INLINE tile tile_at(const global element *input, global result *output, ulong count, uint number)
{
    ulong first = min((ulong)number * TILE, count);
    uint size = min(count - first, (ulong)TILE), own = warp_id() * STEPS * ROW + lane_id() * PACK;
    return (tile){input + first + own, output + first + own, number, size, size - own};
}

// A whole tile needs no tests, and a GPU then sends the accesses of a bunch together.
INLINE void fetch(tile current, int first, element_pack rows[BUNCH])
{
    if (current.size == TILE) {
        UNROLLED
        for (int i = 0; i < BUNCH; i++)
            rows[i] = load_within(current.from + (first + i) * ROW, PACK);
    } else {
        UNROLLED
        for (int i = 0; i < BUNCH; i++)
            rows[i] =
                load_within(current.from + (first + i) * ROW, current.left - (first + i) * ROW);
    }
}

INLINE void deliver(tile current, int first, const work_pack rows[BUNCH])
{
    if (current.size == TILE) {
        UNROLLED
        for (int i = 0; i < BUNCH; i++)
            store_within(current.to + (first + i) * ROW, PACK, rows[i]);
    } else if (current.size > 0) {
        UNROLLED
        for (int i = 0; i < BUNCH; i++)
            store_within(current.to + (first + i) * ROW, current.left - (first + i) * ROW, rows[i]);
    }
}

// Where the tiles wait: a CPU reads them again from its cache, and a GPU has to keep them.
#if GPURUN_CPU_SCHEDULE
#define KEPT_STEPS 1

INLINE void request(tile newest, uint first, element_pack loaded[])
{
    for (uint i = 0; i < BUNCH && (first + i) * ROW < newest.size; i++)
        prefetch_to_cache(newest.from + (first + i) * ROW);
}

INLINE void arrived(tile next, uint first, const element_pack loaded[], element_pack rows[BUNCH])
{
    fetch(next, first, rows);
}

INLINE void exchange(tile oldest, uint first, const element_pack loaded[],
                     local element_pack *parked, element_pack rows[BUNCH])
{
    fetch(oldest, first, rows);
}
#else
#define KEPT_STEPS STEPS

INLINE void request(tile newest, uint first, element_pack loaded[])
{
    fetch(newest, first, loaded + first);
}

INLINE void arrived(tile next, uint first, const element_pack loaded[], element_pack rows[BUNCH])
{
    UNROLLED
    for (uint i = 0; i < BUNCH; i++)
        rows[i] = loaded[first + i];
}

INLINE void exchange(tile oldest, uint first, const element_pack loaded[],
                     local element_pack *parked, element_pack rows[BUNCH])
{
    UNROLLED
    for (uint i = 0; i < BUNCH; i++) {
        // Nothing is parked in the first round. A GPU skips it, and a CPU goes through the motions.
        bool is_empty = GPURUN_IS_CPU && oldest.size == 0;
        rows[i] = is_empty ? (element_pack)0 : parked[(first + i) * GROUP_SIZE];
        parked[(first + i) * GROUP_SIZE] = loaded[first + i];
    }
}
#endif

INLINE void request_all(tile newest, element_pack loaded[KEPT_STEPS])
{
    OVER_REGISTERS
    for (uint first = 0; first < STEPS && !GPURUN_CPU_SCHEDULE; first += BUNCH)
        request(newest, first, loaded);
}

// A CPU's tile is long, and it would be a waste to go on past the array's end.
#define STEPS_FOR(size) (GPURUN_CPU_SCHEDULE ? ((size) + ROW - 1) / ROW : STEPS)

// This item's share.
INLINE state add_up(tile next, const element_pack loaded[KEPT_STEPS])
{
    state mine = state_of(IDENTITY);
    OVER_REGISTERS
    for (uint first = 0; first < STEPS_FOR(next.size); first += BUNCH) {
        element_pack rows[BUNCH];
        arrived(next, first, loaded, rows);
        work_pack bunch = merge_packs(merge_packs(work_of(rows[0]), work_of(rows[1])),
                                      merge_packs(work_of(rows[2]), work_of(rows[3])));
        mine = combine(mine, state_of(merge_within(bunch)));
    }
    return mine;
}

// Unrolled barriers take a CPU very long to compile.
#define ROWS_AT_ONCE (GPURUN_IS_CPU && GROUP_SIZE > 1 ? 1 : BUNCH)

// One round. `before` is all that comes before this warp's stretch of the oldest tile.
INLINE void advance(warp lanes, tile oldest, state before, tile newest,
                    element_pack loaded[KEPT_STEPS], local element_pack *parked)
{
    OVER_REGISTERS
    for (uint first = 0; first < STEPS_FOR(oldest.size); first += BUNCH) {
        element_pack rows[BUNCH];
        exchange(oldest, first, loaded, parked, rows);
        request(newest, first, loaded);
        // On a CPU the lanes stand on barriers, which must not be in a branch.
        if (!GPURUN_IS_CPU && oldest.size == 0)
            continue;

        work since = IDENTITY;
        work_pack scanned[BUNCH];
#pragma unroll(ROWS_AT_ONCE)
        for (uint i = 0; i < BUNCH; i++)
            scanned[i] = scan_row(lanes, work_of(rows[i]), value_of(before), &since);
        before = combine(before, state_of(since));
        deliver(oldest, first, scanned);
    }
}

// A CPU's threads can be put to sleep at any time, so there a group that is kept waiting adds up
// the missing tile itself. In place, that tile may be overwritten meanwhile, but only after its
// entry.
INLINE void read_ledger(ledger *book, uint end, const global element *input, ulong count)
{
    while (!catch_up(book, end, end - min(book->next, end) + 1000)) {
#if GPURUN_CPU_SCHEDULE
        state entered, own = add_up(tile_at(input, 0, count, book->next), 0);
        device_fence();
        take_in(book, read_entry(book, book->next, &entered) ? entered : own);
#endif
    }
}

#if !GPURUN_CAN_PROGRESS
GROUP_KERNEL void fill_ledger(const global element *input, ulong input_offset, ulong count,
                              global ulong *entries, uint tag)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    tile current = tile_at(input + input_offset, 0, count, get_group_id(0));
    element_pack loaded[KEPT_STEPS];
    request_all(current, loaded);
    ledger book = open_ledger(entries, tag);
    publish(&book, current.number, state_group_reduce(lanes, totals, add_up(current, loaded)));
}
#endif

GROUP_KERNEL void scan(const global element *input, ulong input_offset, ulong count,
                       global ulong *entries, uint tag, global uint *tickets, global result *output,
                       ulong output_offset, const global state *carry_in, global state *carry_out)
{
    DECLARE_LANES(lanes);
    local state totals[WARPS];
    local element_pack parked[KEPT_STEPS * GROUP_SIZE];
    local uint drawn;
    input += input_offset;
    output += output_offset;
    ledger book = open_ledger(entries, tag);
    uint tiles = (count + TILE - 1) / TILE, draws = tiles + get_num_groups(0);
    state carried = carry_in ? *carry_in : state_of(IDENTITY);
    // A short array is all latency, and there each group can do without tickets.
    bool one_each = (GROUPS_START_IN_ORDER || !GPURUN_CAN_PROGRESS) && tiles <= get_num_groups(0);
    if (item_id() == 0)
        drawn = one_each ? get_group_id(0) : draw_ticket(tickets, draws);
    group_sync();

    element_pack loaded[KEPT_STEPS];
    tile oldest = {.size = 0}, next = tile_at(input, output, count, drawn);
    state total = state_of(IDENTITY), before_warp = total; // of the oldest
    request_all(next, loaded);
    group_sync();
    do {
        if (item_id() == 0 && next.size > 0)
            drawn = one_each ? tiles : draw_ticket(tickets, draws);
        read_ledger(&book, oldest.number, input, count);
        state next_total, stretch = state_lane_scan(lanes, add_up(next, loaded));
        state next_before_warp = state_warps_before(totals, stretch, &next_total);
        if (GPURUN_CAN_PROGRESS && next.size > 0)
            publish(&book, next.number, next_total);
        tile newest = tile_at(input, output, count, drawn);

        state before = combine(carried, state_group_reduce(lanes, totals, book.so_far));
        if (item_id() == 0 && carry_out && (!tiles || (oldest.size && oldest.number + 1 == tiles)))
            *carry_out = combine(before, total);
        advance(lanes, oldest, combine(before, before_warp), newest, loaded, parked + item_id());

        oldest = next;
        total = next_total;
        before_warp = next_before_warp;
        next = newest;
    } while (oldest.size > 0);
}
