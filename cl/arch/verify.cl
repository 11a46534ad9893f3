// The known-answer test that a path passes before it is used. The host knows the five answers.
#define GROUP_SIZE 128
#include "arch/memory.cl"
#include "lib/lanes.cl"

#if GPURUN_CAN_LARGE_LOCAL
#define LOCAL_WORDS (GPURUN_LOCAL_BYTES / 4)
#else
#define LOCAL_WORDS GROUP_SIZE
#endif

GROUP_KERNEL void verify(global uint *answers)
{
    DECLARE_LANES(lanes);
    local uint words[LOCAL_WORDS];
    uint item = item_id(), stride = LOCAL_WORDS / GROUP_SIZE;
    answers += 5 * item;

    answers[0] = lane_shuffle(lanes, item * item, (5 * lane_id() + 3) % LANES);
    ulong votes = lane_ballot(lanes, item % 3 == 0);
    answers[1] = (uint)votes;
    answers[2] = votes >> 32;
    answers[3] = hardware_lanes();
    device_fence();

    words[LOCAL_WORDS - 1 - item * stride] = item;
    lane_sync(lanes);
    group_sync();
    answers[4] = words[LOCAL_WORDS - 1 - (GROUP_SIZE - 1 - item) * stride];
}
