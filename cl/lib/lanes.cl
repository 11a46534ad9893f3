// Warps: LANES neighbouring work-items that exchange values without a trip through memory.
//
// Define GROUP_SIZE, a multiple of LANES, before including this. Declare the kernel with
// GROUP_KERNEL, start it with DECLARE_LANES(lanes), and pass `lanes` on. All items of the
// work-group must make the same calls, because the portable path stands on barriers.
//
//   uint lane_shuffle(lanes, uint value, uint source)   the value of lane `source`
//   lane_mask lane_ballot(lanes, bool vote)             bit i is the vote of lane i
//   void lane_sync(lanes)                               orders local memory within the warp
#pragma once
#include "lib/base.cl"

#define LANES GPURUN_LANES
#define WARPS (GROUP_SIZE / LANES)

#if !defined(GROUP_SIZE) || GROUP_SIZE % LANES != 0
#error "define GROUP_SIZE, a multiple of GPURUN_LANES, before including lib/lanes.cl"
#endif

#if LANES > 32
typedef ulong lane_mask;
#else
typedef uint lane_mask;
#endif
#define ALL_LANES ((lane_mask)(ULONG_MAX >> (64 - LANES)))

INLINE uint item_id(void)
{
    return GROUP_SIZE == 1 ? 0 : get_local_id(0);
}

INLINE uint lane_id(void)
{
    return item_id() % LANES;
}

INLINE uint warp_id(void)
{
    return item_id() / LANES;
}

// A lone work-item waits for nobody, and a CPU's compiler does far better without barriers.
INLINE void group_sync(void)
{
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// The same where global memory is at stake too.
INLINE void group_sync_global(void)
{
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

#if GPURUN_CAN_PTX
#include "arch/nvidia/lanes.cl"
#elif GPURUN_CAN_AMDGCN
#include "arch/amd/lanes.cl"
#elif GPURUN_CAN_SUBGROUPS
#include "arch/subgroups/lanes.cl"
#else
#include "arch/portable/lanes.cl"
#endif

#ifndef LANES_ATTRIBUTE
#define LANES_ATTRIBUTE
#endif
#define GROUP_KERNEL SIZED_KERNEL LANES_ATTRIBUTE

// The lanes before this one.
INLINE lane_mask lanes_below(void)
{
    return ((lane_mask)1 << lane_id()) - 1;
}

INLINE float lane_shuffle_float(warp lanes, float value, uint source)
{
    return as_float(lane_shuffle(lanes, as_uint(value), source));
}
