// Three ways for the lanes of a warp to pass values round in a ring, adding 1 at each step. Each
// item keeps several values under way, so this measures throughput.
#include "lib/lanes.cl"

INLINE uint next_lane(void)
{
    return (lane_id() + 1) % LANES;
}

INLINE uint4 starting_values(void)
{
    return (uint)get_global_id(0) * (uint4)(1, 2, 3, 4);
}

INLINE void answer_with(global uint *answers, uint4 values)
{
    answers[get_global_id(0)] = values.x + values.y + values.z + values.w;
}

GROUP_KERNEL void by_shuffle(global uint *answers, uint rounds)
{
    DECLARE_LANES(lanes);
    uint4 values = starting_values();
    for (uint round = 0; round < rounds; round++) {
        values.x = lane_shuffle(lanes, values.x, next_lane()) + 1;
        values.y = lane_shuffle(lanes, values.y, next_lane()) + 1;
        values.z = lane_shuffle(lanes, values.z, next_lane()) + 1;
        values.w = lane_shuffle(lanes, values.w, next_lane()) + 1;
    }
    answer_with(answers, values);
}

#define THROUGH_LOCAL_MEMORY(sync)                                                                 \
    volatile local uint4 slots[GROUP_SIZE];                                                        \
    uint4 values = starting_values();                                                              \
    for (uint round = 0; round < rounds; round++) {                                                \
        slots[item_id()] = values;                                                                 \
        sync;                                                                                      \
        values = slots[warp_id() * LANES + next_lane()] + 1;                                       \
        sync;                                                                                      \
    }                                                                                              \
    answer_with(answers, values)

GROUP_KERNEL void by_local_in_warp(global uint *answers, uint rounds)
{
    DECLARE_LANES(lanes);
    THROUGH_LOCAL_MEMORY(lane_sync(lanes));
}

GROUP_KERNEL void by_local_in_group(global uint *answers, uint rounds)
{
    THROUGH_LOCAL_MEMORY(group_sync());
}
