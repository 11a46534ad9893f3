// Lesson 3: the lanes of a warp can read each other's registers, with no memory and no barrier.
// lib/lanes.cl gives that shuffle on every device: by the vendor's instruction where there is one,
// and else through local memory. It needs GROUP_SIZE, which the job file defines.
//
//   gpurun run 3_reduce_shuffle.json --lanes=32     a CPU has one lane unless you ask for more
#include "lib/lanes.cl"

// A butterfly: at each step, lanes swap sums with the lane whose number differs in one bit. All end
// up with the total. lib/collectives.cl has this ready-made, for any type and operation.
INLINE uint sum_of_warp(warp lanes, uint mine)
{
    for (uint bit = 1; bit < LANES; bit *= 2)
        mine += lane_shuffle(lanes, mine, lane_id() ^ bit);
    return mine;
}

GROUP_KERNEL void sum(global const uint *values, uint count, global uint *total)
{
    DECLARE_LANES(lanes);
    uint mine = 0;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        mine += values[i];

    // One atomic for each warp saves the second launch. Floats would be added in a different order
    // each time, and so round differently.
    uint ours = sum_of_warp(lanes, mine);
    if (lane_id() == 0)
        atomic_add(total, ours);
}
