// The known-answer test that a path passes before it is used. The host knows the five answers.
#define GROUP_SIZE 128
#include "arch/memory.cl"
#include "lib/lanes.cl"

#if GPURUN_CAN_LARGE_LOCAL
#define LOCAL_WORDS (GPURUN_LOCAL_BYTES / 4)
#elif GPURUN_CAN_ORDER_ATOMICS
#define LOCAL_WORDS (GROUP_SIZE + 64 * WARPS)
#else
#define LOCAL_WORDS GROUP_SIZE
#endif

// Lanes collide on a word, or only in a bank, in thousands of patterns, while the other warps do
// the same. Each lane must get the number of lower lanes that chose its word.
INLINE bool atomics_keep_order(warp lanes, local uint *words)
{
    enum { WORDS = 64, ROUNDS = GPURUN_IS_CPU ? 16 : 2048 };
    local uint *choices = words + warp_id() * (WORDS + LANES), *counters = choices + LANES;
    bool in_order = true;
    for (uint round = 0; round < ROUNDS; round++) {
        uint hash = (round * GROUP_SIZE + item_id()) * 0x9e3779b9;
        uint choice = (hash ^ hash >> 15) * 0x85ebca6b >> 26 & round * 37;
        choices[lane_id()] = choice;
        for (uint word = lane_id(); word < WORDS; word += LANES)
            counters[word] = 0;
        lane_sync(lanes);
        uint place = atomic_inc(&counters[choice]);
        lane_sync(lanes);
        for (uint lane = 0; lane < lane_id(); lane++)
            place -= choices[lane] == choice;
        in_order &= place == 0;
        lane_sync(lanes);
    }
    return in_order;
}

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

    bool sound = true;
#if GPURUN_CAN_ORDER_ATOMICS
    sound = atomics_keep_order(lanes, words);
    group_sync();
#endif
    words[LOCAL_WORDS - 1 - item * stride] = sound ? item : ~item;
    lane_sync(lanes);
    group_sync();
    answers[4] = words[LOCAL_WORDS - 1 - (GROUP_SIZE - 1 - item) * stride];
}
