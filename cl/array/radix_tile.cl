// Moves one tile of keys to where a pass sends them.
//
// Scattering straight to global memory would waste most of each transaction. So the group first
// sorts the tile by digit in local memory, after which neighbouring items write neighbouring keys.
// Each warp owns a stretch of the tile and a counter for each digit. It counts its keys, a scan
// turns the counts into places, and each key then takes the next place for its digit.
#pragma once
#include "array/radix_pass.cl"
#include "lib/lanes.cl"
#include "lib/mail.cl"

#if EARLY == 1
INLINE uint LD(const global uint *p)
{
    uint v;
    __asm__ volatile("ld.global.cs.u32 %0, [%1];" : "=r"(v) : "l"(p));
    return v;
}
#else
#define LD(p) (*(p))
#endif
#define BATCH 4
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
    int ends[RADIX];
    uint totals[WARPS];
    uint hot_digit; // RADIX if there is none
} tile_memory;

// An item's keys lie at constant distances from this, so that they need no address each.
INLINE uint first_place(void)
{
    return warp_id() * ITEMS * LANES + lane_id();
}

// A short tile is padded with keys that sort last, and that are then not written.
INLINE void load_keys(const global key *from, uint size, key keys[ITEMS])
{
    from += first_place();
    int end = size - first_place();
    OVER_REGISTERS
    for (int row = 0; row < ITEMS; row++)
        keys[row] = size == TILE || row * LANES < end ? LD(from + row * LANES) : LAST_KEY;
}

INLINE void load_values(radix_pass pass, position first, uint size, value values[ITEMS])
{
    first += first_place();
    const global value *from = pass.from.values + first;
    int end = opaque(size) - first_place();
    OVER_REGISTERS
    for (int row = 0; row < ITEMS; row++) {
        values[row] = first + row * LANES;
        if (!(INDICES && pass.first) && row * LANES < end)
            values[row] = LD(from + row * LANES);
    }
}

INLINE void count_digits(warp lanes, local tile_memory *tile, uint shift, const key keys[ITEMS])
{
    local uint *counters = tile->counters[warp_id()];
    for (uint digit = lane_id(); digit < RADIX; digit += LANES) {
        counters[digit] = 0;
#if !GPURUN_CAN_ORDER_ATOMICS
        for (uint word = 0; word < (LANES + 31) / 32; word++)
            tile->voters[warp_id()][digit][word] = 0;
#endif
    }
    if (item_id() == 0)
        tile->hot_digit = RADIX;
    lane_sync(lanes);
    OVER_REGISTERS
    for (uint row = 0; row < ITEMS; row++)
        atomic_inc(&counters[digit_of(keys[row], shift)]);
    group_sync();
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
    if (total > TILE / 4)
        atomic_min(&tile->hot_digit, item_id());
    uint all, start = count_group_scan(lanes, tile->totals, total, &all);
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
} hot_digit;

// The next place for a digit. Lanes that hold the same digit get theirs in order, for stability.
INLINE uint take_place(warp lanes, local tile_memory *tile, uint digit, hot_digit *hot, bool skewed)
{
    local uint *counter = &tile->counters[warp_id()][digit];
#if GPURUN_CAN_ORDER_ATOMICS
    bool is_hot = skewed && digit == hot->digit;
    lane_mask hot_lanes = skewed ? lane_ballot(lanes, is_hot) : 0;
    uint place = hot->place + popcount(hot_lanes & lanes_below());
    hot->place += popcount(hot_lanes);
    if (!is_hot)
        place = atomic_inc(counter);
    lane_sync(lanes);
    return place;
#else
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
#endif
}

INLINE void place_keys(warp lanes, local tile_memory *tile, uint shift, const key keys[ITEMS],
                       const value values[ITEMS], bool skewed)
{
    shift = opaque(shift); // or the compiler would hold every digit in a register since counting
    hot_digit hot = {tile->hot_digit, tile->counters[warp_id()][tile->hot_digit % RADIX]};
    OVER_REGISTERS
    for (uint first = 0; first < ITEMS; first += BATCH) { // so that several atomics are under way
        uint places[BATCH];
        OVER_REGISTERS
        for (uint row = first; row < first + BATCH && row < ITEMS; row++)
            places[row - first] = take_place(lanes, tile, digit_of(keys[row], shift), &hot, skewed);
        OVER_REGISTERS
        for (uint row = first; row < first + BATCH && row < ITEMS; row++) {
            tile->keys[places[row - first]] = keys[row];
#if VALUE_BYTES
            tile->values[places[row - first]] = values[row];
#endif
        }
    }
}

INLINE void sort_in_tile(warp lanes, local tile_memory *tile, uint shift, const key keys[ITEMS],
                         const value values[ITEMS])
{
    if (GPURUN_CAN_ORDER_ATOMICS && (GPURUN_IS_CPU || tile->hot_digit < RADIX))
        place_keys(lanes, tile, shift, keys, values, true);
    else
        place_keys(lanes, tile, shift, keys, values, false);
}

INLINE void write_tile(local tile_memory *tile, radix_pass pass, uint size)
{
    uint item = opaque(0) + item_id();
    arrays to = {pass.to.keys + item, pass.to.values + item};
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

INLINE void write_runs(local tile_memory *tile, radix_pass pass, uint size)
{
    int place = warp_id() * ITEMS * LANES, last = min(place + ITEMS * LANES, (int)size);
    for (uint digit = digit_of(tile->keys[place], pass.shift); place < last; digit++) {
        int end = min(tile->ends[digit], last);
        displacement shift = tile->shifts[digit];
        int at = place - (uint)(place + shift) % AHEAD + lane_id();
        arrays to = {pass.to.keys + (shift + at), pass.to.values + (shift + at)};
        int first = place - at, left = end - at;
        const local key *keys = tile->keys + at;
#if VALUE_BYTES
        const local value *values = tile->values + at;
#endif
        NOT_UNROLLED
        for (int round = 0; round < left + (int)lane_id(); round += BATCH * LANES) {
            key moved[BATCH];
            value payloads[BATCH];
            UNROLLED
            for (int i = 0; i < BATCH; i++) {
                if ((i > 0 || round >= first) && i * LANES < left - round) {
                    moved[i] = keys[round + i * LANES];
#if VALUE_BYTES
                    payloads[i] = values[round + i * LANES];
#endif
                }
            }
            UNROLLED
            for (int i = 0; i < BATCH; i++) {
                if ((i > 0 || round >= first) && i * LANES < left - round) {
                    (to.keys + round)[i * LANES] = moved[i];
#if VALUE_BYTES
                    (to.values + round)[i * LANES] = payloads[i];
#endif
                }
            }
        }
        place = end;
    }
}

#if CHAINED
// A tile mails its count of each digit as soon as it has it, and later where that digit's keys end.
#define IS_END ((ulong)1 << 32)

// Adds up the counts of earlier tiles, back to one that knows its end. Several reads go out at
// once, because each takes as long as many tiles need to start.
INLINE position look_back(mailbox boxes, uint tag, uint tile)
{
    position start = 0;
    for (;;) {
        ulong words[LOOK];
        UNROLLED
        for (uint i = 0; i < LOOK; i++)
            words[i] = boxes[(size_t)(tile > i ? tile - 1 - i : 0) * RADIX];
        bool going = true;
        UNROLLED
        for (uint i = 0; i < LOOK; i++) {
            going &= mail_has_arrived(words[i], tag);
            start += going ? (position)words[i] : 0;
            tile -= going;
            if (going && words[i] & IS_END)
                return start;
        }
    }
}
#endif

// `next` is where this item's digit goes on in the array. In a chain only the first tile knows
// that.
INLINE position move_tile(warp lanes, local tile_memory *tile, radix_pass pass, uint number,
                          ulong count, position next, mailbox boxes, uint tag)
{
    position first = (position)number * TILE;
    uint size = min(count - first, (ulong)TILE);
    key keys[ITEMS];
    value values[ITEMS];
    if (size == TILE)
        load_keys(pass.from.keys + first, TILE, keys);
    else
        load_keys(pass.from.keys + first, size, keys);
    count_digits(lanes, tile, pass.shift, keys);
    if (VALUE_BYTES)
        load_values(pass, first, size, values);

    uint total = total_of_digit(tile);
#if CHAINED
    mailbox mine = boxes + (size_t)number * RADIX + item_id();
    if (item_id() < RADIX && number > 0)
        mail_send(mine, tag, total);
#endif
    uint start = counts_to_places(lanes, tile, total);
    sort_in_tile(lanes, tile, pass.shift, keys, values);

    if (item_id() < RADIX) {
#if CHAINED
        next = number > 0 ? look_back(boxes + item_id(), tag, number) : next;
        mail_send(mine, tag, IS_END | (next + total));
#endif
        tile->shifts[item_id()] = next - start;
        tile->ends[item_id()] = start + total;
    }
    group_sync();
    if (AHEAD > 1)
        write_runs(tile, pass, size);
    else if (size == TILE)
        write_tile(tile, pass, TILE);
    else
        write_tile(tile, pass, size);
    return next + total;
}
