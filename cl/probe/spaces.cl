// The same reads from a small table in each address space. Every word holds the index of the word
// HOP further on, so a read needs no arithmetic, and items stay the same distance apart: `stride`
// words from each to its neighbour, in runs of 32.
#include "probe/common.cl"

#define WALK(read)                                                                                 \
    uint at[WALKS], sum = 0;                                                                       \
    UNROLLED                                                                                       \
    for (uint i = 0; i < WALKS; i++)                                                               \
        at[i] = (get_global_id(0) % 32 * stride + i * HOP) % WORDS;                                \
    for (uint round = 0; round < rounds; round++) {                                                \
        UNROLLED                                                                                   \
        for (uint i = 0; i < WALKS; i++)                                                           \
            at[i] = read(at[i]);                                                                   \
    }                                                                                              \
    UNROLLED                                                                                       \
    for (uint i = 0; i < WALKS; i++)                                                               \
        sum += at[i] << i;                                                                         \
    answers[get_global_id(0)] = sum

#define FROM_TABLE(index) table[index]

PROBE void walk_global(global uint *answers, uint rounds, const global uint *table, uint stride)
{
    WALK(FROM_TABLE);
}

PROBE void walk_constant(global uint *answers, uint rounds, constant uint *table, uint stride)
{
    WALK(FROM_TABLE);
}

PROBE void walk_local(global uint *answers, uint rounds, const global uint *words, uint stride)
{
    local uint table[WORDS];
    for (uint i = get_local_id(0); i < WORDS; i += GROUP_SIZE)
        table[i] = words[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    WALK(FROM_TABLE);
}

#if IMAGES
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#define FROM_IMAGE(index) read_imageui(image, nearest, (int2)(index % HOP, index / HOP)).x

PROBE void walk_texture(global uint *answers, uint rounds, read_only image2d_t image, uint stride)
{
    WALK(FROM_IMAGE);
}
#endif
