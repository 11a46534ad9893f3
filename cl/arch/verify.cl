// The known-answer test that a path passes before it is used. The host knows the five answers.
#define GROUP_SIZE 128
#include "arch/e4m3.cl"
#include "arch/memory.cl"
#include "arch/rounding.cl"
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

#if GPURUN_CAN_CONVERT_FP8
INLINE float value_of_code(uint code)
{
    return code < 8 ? ldexp((float)code, -9) : ldexp((float)(8 + code % 8), (int)code / 8 - 10);
}

// One finite code, its negative, the tie with the next code, and a number past the largest.
INLINE bool conversions_are_right(uint code)
{
    float value = value_of_code(code), tie = (value + value_of_code(code + 1)) / 2;
    uint codes = native_e4m3_from_floats((float4)(value, -value, tie, 1000));
    float4 back = native_e4m3_to_floats(codes);
    ushort4 halves = ENCODE(bf16, 4, back + (float4)(0, 0, 0, 3));
    uint even = code + code % 2;
    return codes == (code | (code | 0x80) << 8 | even << 16 | 0x7e << 24) &&
           all(back == (float4)(value, -value, value_of_code(even), 448)) &&
           all(DECODE(bf16, 4, halves) == (float4)(back.xyz, 452));
}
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

    bool sound = true;
#if GPURUN_CAN_ORDER_ATOMICS
    sound = atomics_keep_order(lanes, words);
    group_sync();
#endif
#if GPURUN_CAN_CONVERT_FP8
    sound &= conversions_are_right(item % 0x7f);
#endif
    words[LOCAL_WORDS - 1 - item * stride] = sound ? item : ~item;
    lane_sync(lanes);
    group_sync();
    answers[4] = words[LOCAL_WORDS - 1 - (GROUP_SIZE - 1 - item) * stride];
}
