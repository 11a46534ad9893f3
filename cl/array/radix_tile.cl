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

#define BATCH 4
#define TILE (GROUP_SIZE * ITEMS)

typedef struct {
    key keys[TILE];
#if VALUE_BYTES
    value values[TILE];
#endif
    uint counters[WARPS][RADIX];
#if RANK == 1
    uint voters[WARPS][RADIX][(LANES + 31) / 32];
#endif
    position shifts[RADIX]; // from a place in the tile to the place in the array
    uint totals[WARPS];
} tile_memory;

INLINE uint place_in_tile(uint row)
{
    return (warp_id() * ITEMS + row) * LANES + lane_id();
}

// A short tile is padded with keys that sort last, and that are then not written.
INLINE void load_keys(const global key *from, uint size, key keys[ITEMS])
{
    OVER_REGISTERS
    for (uint row = 0; row < ITEMS; row++)
        keys[row] = size == TILE || place_in_tile(row) < size ? from[place_in_tile(row)] : LAST_KEY;
}

INLINE void load_values(radix_pass pass, position first, uint size, value values[ITEMS])
{
    OVER_REGISTERS
    for (uint row = 0; row < ITEMS; row++)
        if (size == TILE || place_in_tile(row) < size)
            values[row] = value_at(pass, first + place_in_tile(row));
}

INLINE void count_digits(warp lanes, local tile_memory *tile, uint shift, const key keys[ITEMS])
{
    local uint *counters = tile->counters[warp_id()];
    for (uint digit = lane_id(); digit < RADIX; digit += LANES) {
        counters[digit] = 0;
#if RANK == 1
        for (uint word = 0; word < (LANES + 31) / 32; word++)
            tile->voters[warp_id()][digit][word] = 0;
#endif
    }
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
    uint all, start = count_group_scan(lanes, tile->totals, total, &all);
    for (uint each = 0, place = start; item_id() < RADIX && each < WARPS; each++) {
        uint count = tile->counters[each][item_id()];
        tile->counters[each][item_id()] = place;
        place += count;
    }
    group_sync();
    return start;
}

// The next place for a digit. Lanes that hold the same digit get theirs in order, for stability.
INLINE uint take_place(warp lanes, local tile_memory *tile, uint digit)
{
    local uint *counter = &tile->counters[warp_id()][digit];
#if RANK == 0
    uint place = atomic_inc(counter);
    lane_sync(lanes);
    return place;
#elif RANK == 1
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
#else
    uint peers = ~0U;
#if RANK == 2
    UNROLLED
    for (uint bit = 0; bit < RADIX_BITS; bit++)
        __asm__ volatile("{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0; "
                         "vote.sync.ballot.b32 t, p, -1; @!p not.b32 t, t; and.b32 %0, %0, t; }"
                         : "+r"(peers)
                         : "r"(digit), "r"(1U << bit));
#else
    __asm__ volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(peers) : "r"(digit));
#endif
    uint place = *counter + popcount(peers & lanes_below());
    lane_sync(lanes);
    if (peers >> lane_id() == 1)
        *counter = place + 1;
    lane_sync(lanes);
    return place;
#endif
}

INLINE void sort_in_tile(warp lanes, local tile_memory *tile, uint shift, const key keys[ITEMS],
                         const value values[ITEMS])
{
    shift = opaque(shift); // or the compiler would hold every digit in a register since counting
    OVER_REGISTERS
    for (uint first = 0; first < ITEMS; first += BATCH) { // so that several atomics are under way
        uint places[BATCH];
        OVER_REGISTERS
        for (uint row = first; row < first + BATCH && row < ITEMS; row++)
            places[row - first] = take_place(lanes, tile, digit_of(keys[row], shift));
        OVER_REGISTERS
        for (uint row = first; row < first + BATCH && row < ITEMS; row++) {
            tile->keys[places[row - first]] = keys[row];
#if VALUE_BYTES
            tile->values[places[row - first]] = values[row];
#endif
        }
    }
}

INLINE void write_tile(local tile_memory *tile, radix_pass pass, uint size)
{
    OVER_REGISTERS
    for (uint row = 0; row < ITEMS; row++) {
        uint place = row * GROUP_SIZE + item_id();
        if (size == TILE || place < size) {
            key moved = tile->keys[place];
            position to = tile->shifts[digit_of(moved, pass.shift)] + place;
            pass.to.keys[to] = moved;
#if VALUE_BYTES
            pass.to.values[to] = tile->values[place];
#endif
        }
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
#if EARLY == 0
    sort_in_tile(lanes, tile, pass.shift, keys, values);
#endif

    if (item_id() < RADIX) {
#if CHAINED
        next = number > 0 ? look_back(boxes + item_id(), tag, number) : next;
        mail_send(mine, tag, IS_END | (next + total));
#endif
        tile->shifts[item_id()] = next - start;
    }
#if EARLY == 1
    sort_in_tile(lanes, tile, pass.shift, keys, values);
#endif
    group_sync();
    if (size == TILE)
        write_tile(tile, pass, TILE);
    else
        write_tile(tile, pass, size);
    return next + total;
}
