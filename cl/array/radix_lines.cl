// The CPU's way to move a run of keys to where a pass sends them.
//
// Writing to 256 places at once thrashes a CPU's cache and its TLB. So keys wait in one line of
// private memory for each digit, which is written out whole when it is full.
#pragma once
#include "array/radix_pass.cl"
#include "lib/packs.cl"

typedef struct {
    union {
        key parts[PACK];
        PACK_OF(BITS(TYPE)) whole;
    } keys[RADIX];
#if VALUE_BYTES
    value values[RADIX][PACK];
#endif
} lines;

// Writes the part of a digit's line from `first` to `end`.
INLINE void flush(const lines *waiting, arrays to, uint digit, position first, position end)
{
    if (end - first == PACK)
        STORE_PACK(BITS(TYPE), to.keys + first, waiting->keys[digit].whole);
    else
        for (position at = first; at < end; at++)
            to.keys[at] = waiting->keys[digit].parts[at % PACK];
#if VALUE_BYTES
    if (end - first == PACK)
        STORE_PACK(VALUE_TYPE, to.values + first, VECTOR(vload, PACK)(0, waiting->values[digit]));
    else
        for (position at = first; at < end; at++)
            to.values[at] = waiting->values[digit][at % PACK];
#endif
}

// `starts` has, `stride` apart, where this run's keys of each digit go.
INLINE void move_run(radix_pass pass, position first, position end, const global position *starts,
                     uint stride)
{
    lines waiting;
    position next[RADIX], written[RADIX];
    for (uint digit = 0; digit < RADIX; digit++)
        next[digit] = written[digit] = starts[digit * stride];

    for (position at = first; at < end; at++) {
        key moved = pass.from.keys[at];
        uint digit = digit_of(moved, pass.shift);
        position place = next[digit]++;
        waiting.keys[digit].parts[place % PACK] = moved;
#if VALUE_BYTES
        waiting.values[digit][place % PACK] = value_at(pass, at);
#endif
        if (place % PACK == PACK - 1) {
            flush(&waiting, pass.to, digit, written[digit], place + 1);
            written[digit] = place + 1;
        }
    }
    for (uint digit = 0; digit < RADIX; digit++)
        flush(&waiting, pass.to, digit, written[digit], next[digit]);
}
