// What one pass of the radix sort works on: a digit, and the arrays that it reads and writes.
#pragma once
#include "array/sort_key.cl"

#include "array/sort_arrays.cl"

#define RADIX (1 << RADIX_BITS)
#define PASSES (KEY_BITS > RADIX_BITS ? KEY_BITS / RADIX_BITS : 2) // always even

typedef struct {
    arrays from, to;
    uint shift;
    bool needed, first;
} radix_pass;

INLINE uint digit_of(key bits, uint shift)
{
    return (uint)(rank_of(bits) >> shift) % RADIX;
}

// `varying` has a bit for each digit in which the keys differ; the other passes are skipped. Keys
// go back and forth between the output and the spare arrays, and must end in the output. In place,
// they also start there, which takes an even number of passes.
INLINE radix_pass route(uint number, uint varying, bool in_place, arrays input, arrays spare,
                        arrays output)
{
    uint needed = varying ? varying : 1;
    if (in_place && popcount(needed) % 2 == 1)
        needed |= needed + 1; // sets the lowest clear bit
    bool first = (needed & ((1U << number) - 1)) == 0;
    bool to_output = popcount(needed >> number) % 2 == 1;
    arrays from = to_output ? spare : output;
    return (radix_pass){
        .from = first ? input : from,
        .to = to_output ? output : spare,
        .shift = number * RADIX_BITS,
        .needed = needed >> number & 1,
        .first = first,
    };
}
