// What all probes share. A probe's kernel starts with the same two parameters:
//
//   global uint *answers   one word for each item, which depends on all its work and which the
//                          host can predict, so that no compiler can leave the work out
//   uint rounds            how often to repeat the work
//
// A parameter named `one` is 1, but the compiler cannot know that.
#pragma once
#include "lib/base.cl"

#define PROBE kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// Word `i` of a filled buffer is (i + seed) * SCRAMBLE: its bits look random, yet any evenly spaced
// words have a sum in closed form.
#define SCRAMBLE 0x9e3779b1u

// The widest load that one item makes: 16 bytes on a GPU, and a cache line on a CPU.
#if GPURUN_CPU_SCHEDULE
#define PACK 16
#define PACK_INDICES (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#else
#define PACK 4
#define PACK_INDICES (uint4)(0, 1, 2, 3)
#endif
typedef VECTOR(uint, PACK) pack;

INLINE uint pack_sum(pack words)
{
#if PACK == 16
    uint4 four = words.s0123 + words.s4567 + words.s89ab + words.scdef;
#else
    uint4 four = words;
#endif
    return four.x + four.y + four.z + four.w;
}
