// NVIDIA's warps. The driver lists no sub-groups, but it passes inline PTX through.
#include "arch/native.cl"

INLINE uint member_mask(void)
{
    return ALL_LANES << first_hardware_lane();
}

INLINE uint lane_shuffle(warp lanes, uint value, uint source)
{
    // The third operand splits the warp into segments of LANES.
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, %2, %3;"
                     : "+r"(value)
                     : "r"(source), "n"((32 - LANES) << 8 | 31), "r"(member_mask()));
    return value;
}

INLINE lane_mask lane_ballot(warp lanes, bool vote)
{
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                     : "=r"(votes)
                     : "r"((uint)vote), "r"(member_mask()));
    return votes >> first_hardware_lane() & ALL_LANES;
}

INLINE void lane_sync(warp lanes)
{
    __asm__ volatile("bar.warp.sync %0;" : : "r"(member_mask()) : "memory");
}

INLINE uint hardware_lanes(void)
{
    uint width;
    __asm__("mov.u32 %0, WARP_SZ;" : "=r"(width));
    return width;
}
