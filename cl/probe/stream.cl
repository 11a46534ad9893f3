// Streams through global memory. Each group takes one tile, in which neighbouring items touch
// neighbouring packs, and gives one answer. Groups past the last of `tiles` start over, so the same
// traffic can be aimed at a working set of any size.
#include "arch/memory.cl"
#include "probe/common.cl"

#define COLLECTIVE_NAME sum
#define COLLECTIVE_TYPE uint
#define COLLECTIVE_COMBINE(a, b) a + b
#define COLLECTIVE_IDENTITY 0
#include "lib/collectives.cl"

#define TILE_PACKS (TILE_WORDS / PACK)
#define STEPS (TILE_PACKS / GROUP_SIZE)
#define BATCH 4 // loads that an item has under way at once

INLINE uint first_pack(uint tiles)
{
    return (uint)get_group_id(0) % tiles * TILE_PACKS + item_id();
}

INLINE void answer_for_group(warp lanes, local uint *totals, global uint *answers, uint sum)
{
    sum = sum_group_reduce(lanes, totals, sum);
    if (item_id() == 0)
        answers[get_group_id(0)] = sum;
}

GROUP_KERNEL void stream_read(global uint *answers, uint rounds, const global pack *data,
                              uint tiles)
{
    DECLARE_LANES(lanes);
    local uint totals[WARPS];
    data += first_pack(tiles);
    pack sums = 0;
    for (uint step = 0; step < STEPS; step += BATCH) {
        UNROLLED
        for (uint i = step; i < step + BATCH; i++)
            sums += data[i * GROUP_SIZE];
    }
    answer_for_group(lanes, totals, answers, pack_sum(sums));
}

// These two give no answers: the host reads back what they wrote, with stream_read.
PROBE void stream_write(global uint *answers, uint rounds, global pack *data, uint tiles, uint seed)
{
    for (uint step = 0, at = first_pack(tiles); step < STEPS; step++, at += GROUP_SIZE)
        STORE_STREAMING(data + at, (at * PACK + PACK_INDICES + seed) * SCRAMBLE);
}

// From the first `shares` to as many after them. A share is `rounds` packs for each item. A GPU
// copies fastest with one.
PROBE void stream_copy(global uint *answers, uint rounds, global pack *data, uint shares)
{
    uint share = rounds * GROUP_SIZE;
    global pack *from = data + (uint)get_group_id(0) % shares * share, *to = from + shares * share;
    for (uint at = item_id(); at < share; at += GROUP_SIZE)
        STORE_STREAMING(to + at, from[at]);
}

// Reads `rounds` words for each item, `stride` words apart. Memory delivers whole lines or sectors,
// so the words in between are paid for too.
GROUP_KERNEL void strided_read(global uint *answers, uint rounds, const global uint *data,
                               uint stride)
{
    DECLARE_LANES(lanes);
    local uint totals[WARPS];
    data += (get_group_id(0) * GROUP_SIZE * rounds + item_id()) * stride;
    uint sum = 0;
    for (uint round = 0; round < rounds; round += 16) {
        UNROLLED
        for (uint i = 0; i < 16; i++, data += GROUP_SIZE * stride)
            sum += *data;
    }
    answer_for_group(lanes, totals, answers, sum);
}

// Each item waits for `loads` loads before it asks for more, so only other items can fill the wait.
INLINE uint read_share(const global pack *data, uint rounds, uint loads)
{
    data += get_group_id(0) * GROUP_SIZE * rounds + item_id();
    pack sums = 0;
    NOT_UNROLLED
    for (uint round = 0; round < rounds; round += loads) {
        UNROLLED
        for (uint i = 0; i < loads; i++, data += GROUP_SIZE)
            sums += *data;
    }
    return pack_sum(sums);
}

PROBE void one_load(global uint *answers, uint rounds, const global pack *data)
{
    answers[get_global_id(0)] = read_share(data, rounds, 1);
}

PROBE void four_loads(global uint *answers, uint rounds, const global pack *data)
{
    answers[get_global_id(0)] = read_share(data, rounds, 4);
}
