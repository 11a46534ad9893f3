// The GPU's way through a pass, tile by tile.
#pragma once
#include "array/radix_tile.cl"
#include "lib/mail.cl"

// A tile mails its count of each digit as soon as it has it, and later where that digit's keys end.
#define IS_END ((ulong)1 << 32)

typedef struct {
    mailbox boxes; // for this item's digit, RADIX apart
    uint tag;
} chain;

// Adds up the counts of earlier tiles, back to one that knows its end. Several reads go out at
// once, because each takes as long as many tiles need to start.
INLINE position look_back(chain links, uint number)
{
    enum { LOOK = 4 };
    position start = 0;
    for (;;) {
        ulong words[LOOK];
        UNROLLED
        for (uint i = 0; i < LOOK; i++)
            words[i] = links.boxes[(size_t)sub_sat(number, i + 1) * RADIX];
        bool going = true;
        UNROLLED
        for (uint i = 0; i < LOOK; i++) {
            going &= mail_has_arrived(words[i], links.tag);
            start += going ? (position)words[i] : 0;
            number -= going;
            if (going && words[i] & IS_END)
                return start;
        }
    }
}

// `next` is where this item's digit goes on in the array. In a chain only the first tile knows
// that.
INLINE position move_tile(warp lanes, local tile_memory *tile, radix_pass pass, uint number,
                          ulong count, position next, chain links)
{
    position first = (position)number * TILE;
    uint size = min(count - first, (ulong)TILE);
    rows mine;
    if (size == TILE)
        load_keys(pass, first, TILE, &mine);
    else
        load_keys(pass, first, size, &mine);
    count_digits(lanes, tile, pass.shift, &mine);
    if (VALUE_BYTES)
        load_values(pass, first, size, &mine);

    uint total = total_of_digit(tile);
    bool has_digit = item_id() < RADIX, looks_back = CHAINED && has_digit && number > 0;
    if (looks_back)
        mail_send(links.boxes + (size_t)number * RADIX, links.tag, total);
    uint start = counts_to_places(lanes, tile, total);
    sort_tile(lanes, tile, pass.shift, &mine); // meanwhile, the earlier tiles' counts come in

    if (looks_back)
        next = look_back(links, number);
    if (CHAINED && has_digit)
        mail_send(links.boxes + (size_t)number * RADIX, links.tag, IS_END | (next + total));
    if (has_digit)
        tile->shifts[item_id()] = next - start;
    group_sync();
    if (size == TILE)
        write_tile(tile, pass, TILE);
    else
        write_tile(tile, pass, size);
    return next + total;
}
