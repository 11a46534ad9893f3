// The operation that reduce and scan apply, at two scales.
//
// Among a few neighbours, elements are `work` values and meet through `merge`, which is one
// instruction. Across an array they are a `state`, which meets through `combine` and keeps what a
// long run needs: 64 bits for an integer sum, the rounding error for a float sum, or an index.
//
// Defines: TYPE and OUT (element types), WORK (an element type to compute in), OP, IS_FLOAT, PACK.
#pragma once
#include "lib/packs.cl"
#include "lib/types.cl"

#define OP_SUM 0
#define OP_MIN 1
#define OP_MAX 2
#define OP_ARGMIN 3
#define OP_ARGMAX 4
#define FINDS_INDEX (OP == OP_ARGMIN || OP == OP_ARGMAX)

typedef STORED(TYPE) element;
typedef PACK_OF(STORED(TYPE)) element_pack;
typedef STORED(OUT) result;
typedef VALUE(WORK) work;
typedef PACK_OF(VALUE(WORK)) work_pack;

// The macros serve scalars and vectors alike. A NaN beats any number, so that it propagates.
#if OP == OP_SUM
#define IDENTITY ((work)0)
#define MERGE(a, b) ((a) + (b))
#elif OP == OP_MIN || OP == OP_ARGMIN
#define IDENTITY ((work)HIGHEST(TYPE))
#define BEATS(a, b) ((a) < (b))
#define BETTER min
#else
#define IDENTITY ((work)LOWEST(TYPE))
#define BEATS(a, b) ((a) > (b))
#define BETTER max
#endif

#if OP != OP_SUM && IS_FLOAT
#define MERGE(a, b) (BEATS(a, b) | ((a) != (a)) ? (a) : (b))
#elif OP != OP_SUM
#define MERGE(a, b) BETTER(a, b)
#endif

INLINE work merge(work a, work b)
{
    return MERGE(a, b);
}

INLINE work_pack merge_packs(work_pack a, work_pack b)
{
    return MERGE(a, b);
}

// Halves the vector until one value is left.
INLINE work merge_within(work_pack pack)
{
#define HALVE(width, from) VECTOR(VALUE(WORK), width) of_##width = MERGE((from).lo, (from).hi)
#if PACK == 16
    HALVE(8, pack);
#elif PACK == 8
    work_pack of_8 = pack;
#endif
#if PACK >= 8
    HALVE(4, of_8);
#elif PACK == 4
    work_pack of_4 = pack;
#endif
#if PACK >= 4
    HALVE(2, of_4);
#else
    work_pack of_2 = pack;
#endif
    return merge(of_2.lo, of_2.hi);
}

INLINE work load_one(const global element *from)
{
    return (work)DECODE(TYPE, , *from);
}

INLINE work_pack work_of(element_pack pack)
{
    return CONVERT(PACK_OF(VALUE(WORK)))(DECODE(TYPE, PACK, pack));
}

#if FINDS_INDEX

// It has no padding, which would be one more word to shuffle, and which rusticl 22 miscopies.
typedef struct {
    uint index_low, index_high;
    __typeof__(+(work)0) value; // at least an int
} state;

INLINE state found_at(work value, ulong index)
{
    return (state){index, index >> 32, value};
}

INLINE ulong index_of(state s)
{
    return upsample(s.index_high, s.index_low);
}

INLINE bool beats(work a, work b)
{
    return BEATS(a, b) | ((a != a) & (b == b));
}

// Index 0 is right for the identity: if nothing beats it, all elements equal it.
INLINE state state_of(work value)
{
    return found_at(value, 0);
}

INLINE state combine(state a, state b)
{
    bool is_earlier = index_of(b) < index_of(a);
    bool takes_b = beats(b.value, a.value) | (!beats(a.value, b.value) & is_earlier);
    return found_at(takes_b ? b.value : a.value, takes_b ? index_of(b) : index_of(a));
}

INLINE result result_of(state s)
{
    return index_of(s);
}

#elif OP == OP_SUM && IS_FLOAT

// The sum is high + low, which doubles the precision, so that the error does not grow with length.
typedef struct {
    work high, low;
} state;

INLINE state state_of(work value)
{
    return (state){value, 0};
}

// Knuth's two-sum recovers what the addition rounded away.
INLINE state combine(state a, state b)
{
    work sum = a.high + b.high, b_part = sum - a.high;
    work error = (a.high - (sum - b_part)) + (b.high - b_part) + (a.low + b.low);
    error = isfinite(error) ? error : 0; // an infinite sum has no error, and must not turn NaN
    work high = sum + error;
    return (state){high, error - (high - sum)};
}

INLINE work value_of(state s)
{
    return s.high;
}

INLINE result result_of(state s)
{
    return s.high;
}

#else

#if OP == OP_SUM
typedef BITS(OUT) state;
#else
typedef work state;
#endif

INLINE state state_of(work value)
{
    return value;
}

INLINE state combine(state a, state b)
{
    return MERGE(a, b);
}

INLINE work value_of(state s)
{
    return s;
}

INLINE result result_of(state s)
{
    return ENCODE(OUT, , s);
}

#endif

#define COLLECTIVE_NAME state
#define COLLECTIVE_TYPE state
#define COLLECTIVE_COMBINE combine
#define COLLECTIVE_IDENTITY state_of(IDENTITY)
#include "lib/collectives.cl"
