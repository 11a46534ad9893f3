// Sorts one tile by a digit in local memory, and writes it out.
//
// Scattering straight to global memory would waste most of each transaction. After sorting the
// tile, neighbouring items write neighbouring keys. Each warp owns a stretch of the tile and a
// counter for each digit. It counts its keys, a scan turns the counts into places, and each key
// then takes the next place for its digit.
#pragma once
#include "array/radix_pass.cl"
#include "lib/lanes.cl"

#define BATCH 4 // accesses to local memory that an item has under way at once
#define TILE (GROUP_SIZE * ITEMS)

#define uint_SIGNED int
#define ulong_SIGNED long
typedef JOIN(POSITION, _SIGNED) displacement;

typedef struct {
    key keys[TILE];
#if VALUE_BYTES
    value values[TILE];
#endif
    uint counters[WARPS][RADIX];
#if !GPURUN_CAN_ORDER_ATOMICS
    uint voters[WARPS][RADIX][(LANES + 31) / 32];
#endif
    displacement shifts[RADIX]; // from a place in the tile to the place in the array
    uint totals[WARPS];
    uint hot_digit; // RADIX if there is none
} tile_memory;

// An item's rows of a tile, in registers.
typedef struct {
    key keys[ITEMS];
    value values[ITEMS];
} rows;

// An item's rows lie at constant distances from the first, so that they need no address each. A
// short tile is padded with keys that sort last, and that are then not written.
INLINE uint first_place(void)
{
    return warp_id() * ITEMS * LANES + lane_id();
}

INLINE void load_keys(radix_pass pass, position first, uint size, rows *mine)
{
    const global key *from = pass.from.keys + first + first_place();
    int left = size - first_place();
    OVER_REGISTERS
    for (int row = 0; row < ITEMS; row++)
        mine->keys[row] = size == TILE || row * LANES < left ? from[row * LANES] : LAST_KEY;
}

INLINE void load_values(radix_pass pass, position first, uint size, rows *mine)
{
    first += first_place();
    const global value *from = pass.from.values + first;
    int left = opaque(size) - first_place();
    OVER_REGISTERS
    for (int row = 0; row < ITEMS; row++) {
        mine->values[row] = INDICES ? first + row * LANES : 0;
        if (!(INDICES && pass.first) && row * LANES < left)
            mine->values[row] = from[row * LANES];
    }
}

INLINE void count_digits(warp lanes, local tile_memory *tile, uint shift, const rows *mine)
{
    local uint *counters = tile->counters[warp_id()];
    for (uint digit = lane_id(); digit < RADIX; digit += LANES) {
        counters[digit] = 0;
#if !GPURUN_CAN_ORDER_ATOMICS
        for (uint word = 0; word < (LANES + 31) / 32; word++)
            tile->voters[warp_id()][digit][word] = 0;
#endif
    }
    lane_sync(lanes);
    OVER_REGISTERS
    for (uint row = 0; row < ITEMS; row++)
        atomic_inc(&counters[digit_of(mine->keys[row], shift)]);
    group_sync();
    if (item_id() == 0)
        tile->hot_digit = RADIX;
}

// From here on, item d looks after digit d.
INLINE uint total_of_digit(local tile_memory *tile)
{
    uint total = 0;
    for (uint each = 0; item_id() < RADIX && each < WARPS; each++)
        total += tile->counters[each][item_id()];
    return total;
}

// Turns each warp's count into the place of its first key. Returns where the digit starts.
INLINE uint counts_to_places(warp lanes, local tile_memory *tile, uint total)
{
    uint all, start = count_group_scan(lanes, tile->totals, total, &all);
    if (total > TILE / 4)
        atomic_min(&tile->hot_digit, item_id());
    for (uint each = 0, place = start; item_id() < RADIX && each < WARPS; each++) {
        uint count = tile->counters[each][item_id()];
        tile->counters[each][item_id()] = place;
        place += count;
    }
    group_sync();
    return start;
}

// Atomics on one word run one after another. So a digit that many keys share has its counter in a
// register, and its lanes find their order by a vote.
typedef struct {
    uint digit, place;
    bool exists;
} hot_digit;

// The next place for a digit. Lanes that hold the same digit get theirs in order, for stability.
#if GPURUN_CAN_ORDER_ATOMICS
INLINE uint take_place(warp lanes, local tile_memory *tile, uint digit, hot_digit *hot)
{
    bool is_hot = hot->exists && digit == hot->digit;
    lane_mask hot_lanes = hot->exists ? lane_ballot(lanes, is_hot) : 0;
    uint place = hot->place + popcount(hot_lanes & lanes_below());
    hot->place += popcount(hot_lanes);
    if (!is_hot)
        place = atomic_inc(&tile->counters[warp_id()][digit]);
    lane_sync(lanes);
    return place;
}
#else
INLINE uint take_place(warp lanes, local tile_memory *tile, uint digit, hot_digit *hot)
{
    local uint *counter = &tile->counters[warp_id()][digit];
    local uint *voters = tile->voters[warp_id()][digit];
    atomic_or(&voters[lane_id() / 32], 1U << lane_id() % 32);
    lane_sync(lanes);
    lane_mask peers = LANES > 32 ? upsample(voters[LANES / 64], voters[0]) : voters[0];
    uint place = *counter + popcount(peers & lanes_below());
    lane_sync(lanes);
    if (peers >> lane_id() == 1) { // the last of them
        *counter = place + 1;
        voters[0] = voters[LANES / 64] = 0;
    }
    lane_sync(lanes);
    return place;
}
#endif

INLINE void place_rows(warp lanes, local tile_memory *tile, uint shift, const rows *mine,
                       bool has_hot)
{
    shift = opaque(shift); // or the compiler would hold every digit in a register since counting
    hot_digit hot = {tile->hot_digit, tile->counters[warp_id()][tile->hot_digit % RADIX], has_hot};
    OVER_REGISTERS
    for (int first = 0; first < ITEMS; first += BATCH) {
        uint places[BATCH];
        OVER_REGISTERS
        for (int row = first; row < first + BATCH && row < ITEMS; row++)
            places[row - first] = take_place(lanes, tile, digit_of(mine->keys[row], shift), &hot);
        OVER_REGISTERS
        for (int row = first; row < first + BATCH && row < ITEMS; row++) {
            tile->keys[places[row - first]] = mine->keys[row];
#if VALUE_BYTES
            tile->values[places[row - first]] = mine->values[row];
#endif
        }
    }
}

INLINE void sort_tile(warp lanes, local tile_memory *tile, uint shift, const rows *mine)
{
    // On a CPU the lanes stand on barriers, which must not be in a branch.
    if (GPURUN_CAN_ORDER_ATOMICS && (GPURUN_IS_CPU || tile->hot_digit < RADIX))
        place_rows(lanes, tile, shift, mine, true);
    else
        place_rows(lanes, tile, shift, mine, false);
}

INLINE void write_tile(local tile_memory *tile, radix_pass pass, uint size)
{
    uint item = item_id();
    uint own = item + opaque(0); // or the compiler would keep each row's address from tile to tile
    arrays to = {pass.to.keys + own, pass.to.values + own};
    int end = size - item;
    OVER_REGISTERS
    for (int first = 0; first < TILE; first += BATCH * GROUP_SIZE) {
        key moved[BATCH];
        displacement shifts[BATCH];
        OVER_REGISTERS
        for (int i = 0; i < BATCH && first + i * GROUP_SIZE < TILE; i++) {
            moved[i] = (tile->keys + item)[first + i * GROUP_SIZE];
            shifts[i] = tile->shifts[digit_of(moved[i], pass.shift)];
        }
        OVER_REGISTERS
        for (int i = 0; i < BATCH && first + i * GROUP_SIZE < TILE; i++) {
            int row = first + i * GROUP_SIZE;
            if (size == TILE || row < end) {
                (to.keys + shifts[i])[row] = moved[i];
#if VALUE_BYTES
                (to.values + shifts[i])[row] = (tile->values + item)[row];
#endif
            }
        }
    }
}
