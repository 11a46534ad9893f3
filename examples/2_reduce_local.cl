// Lesson 2: the items of a work-group share local memory, and meet at barriers. Groups cannot wait
// for each other, so each writes a sum of its own, and a second launch adds those up.
//
//   gpurun run 2_reduce_local.json
//   gpurun run 2_reduce_local.json --sanitize     finds the race, if you take a barrier away
kernel void sum(global const uint *values, uint count, global uint *sums, local uint *shared)
{
    uint item = get_local_id(0);

    // Each item first sums its share alone. Neighbours read neighbouring words, which a GPU joins
    // into few transactions.
    uint mine = 0;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        mine += values[i];
    shared[item] = mine;

    // Then the upper half is folded onto the lower, until one word is left. The group's size must
    // be a power of two. Every item must reach the barrier, so it stands outside the `if`.
    for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach)
            shared[item] += shared[item + reach];
    }
    if (item == 0)
        sums[get_group_id(0)] = shared[0];
}
