// output = a + b, at the speed of memory.
//
// A work-group owns one tile, and its items take turns at the tile's packs, so that a warp reads
// whole cache lines. On a CPU the group is one item, which then walks straight through its tile.
//
// Defines: TYPE, KIND, PACK, ALIGNED, GROUP_SIZE, and STEPS packs for each item.
#include "lib/packs.cl"
#include "lib/types.cl"

#define KIND_BOOL 0
#define KIND_INTEGER 1
#define KIND_FLOAT 2

#if KIND == KIND_FLOAT
#define ELEMENT STORED(TYPE)
#define ADD(width, a, b) ENCODE(TYPE, width, DECODE(TYPE, width, a) + DECODE(TYPE, width, b))
#else
#define ELEMENT BITS(TYPE) // unsigned, because signed overflow is undefined
#define ADD(width, a, b) (KIND == KIND_BOOL ? (a) | (b) : (a) + (b))
#endif

#define TILE (GROUP_SIZE * STEPS * PACK)

SIZED_KERNEL void add(const global ELEMENT *a, ulong a_offset, const global ELEMENT *b,
                      ulong b_offset, global ELEMENT *output, ulong output_offset, ulong count)
{
    ulong first = get_group_id(0) * (ulong)TILE;
    a += a_offset + first;
    b += b_offset + first;
    output += output_offset + first;
    uint size = min(count - first, (ulong)TILE), item = get_local_id(0);

    for (uint at = item * PACK; at + PACK <= size; at += GROUP_SIZE * PACK) {
        PACK_OF(ELEMENT) x = LOAD_PACK(ELEMENT, a + at), y = LOAD_PACK(ELEMENT, b + at);
        STORE_PACK(ELEMENT, output + at, ADD(PACK, x, y));
    }
    for (uint at = size - size % PACK + item; at < size; at += GROUP_SIZE)
        output[at] = ADD(, a[at], b[at]);
}
