// NumPy's order, as an unsigned integer for each key: NaN of either sign comes last, also when
// descending, and -0 equals +0. Keys themselves are only moved, so no bit of them changes.
//
// Defines: TYPE, KEY_BITS, IS_SIGNED, DESCENDING, and INFINITY_BITS, which is 0 for an integer.
#pragma once
#include "lib/types.cl"

typedef BITS(TYPE) key;
#if KEY_BITS > 32
typedef ulong rank;
#else
typedef uint rank;
#endif

#define SIGN_BIT ((rank)1 << (KEY_BITS - 1))
#define LAST_RANK (SIGN_BIT | (SIGN_BIT - 1))

#if INFINITY_BITS
#define LAST_KEY ((key)LAST_RANK)

INLINE rank rank_of(key bits)
{
    rank magnitude = bits & (SIGN_BIT - 1);
    bool low_half = (bits >= SIGN_BIT) != DESCENDING;
    return magnitude > INFINITY_BITS ? LAST_RANK
           : low_half                ? SIGN_BIT - magnitude
                                     : SIGN_BIT + magnitude;
}
#else
#define FLIPPED_BITS ((IS_SIGNED ? SIGN_BIT : 0) ^ (DESCENDING ? LAST_RANK : 0))
#define LAST_KEY ((key)(LAST_RANK ^ FLIPPED_BITS))

INLINE rank rank_of(key bits)
{
    return bits ^ FLIPPED_BITS;
}
#endif
