// Warps as sub-groups of a required size.
#include "arch/native.cl"

#define LANES_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(LANES)))

INLINE uint lane_shuffle(warp lanes, uint value, uint source)
{
#ifdef cl_intel_subgroups
    return intel_sub_group_shuffle(value, source);
#else
    return sub_group_shuffle(value, source);
#endif
}

// A sum of distinct bits, because few drivers have the ballot extension.
INLINE lane_mask lane_ballot(warp lanes, bool vote)
{
    return sub_group_reduce_add((lane_mask)vote << lane_id());
}

INLINE void lane_sync(warp lanes)
{
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint hardware_lanes(void)
{
    return get_max_sub_group_size();
}
