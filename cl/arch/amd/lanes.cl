// AMD's wavefronts, of 32 or 64 lanes. Its OpenCL has no shuffle or ballot, but its compiler does.
#include "arch/native.cl"

INLINE uint lane_shuffle(warp lanes, uint value, uint source)
{
    return __builtin_amdgcn_ds_bpermute((first_hardware_lane() + source) * 4, value); // by bytes
}

INLINE lane_mask lane_ballot(warp lanes, bool vote)
{
#if !__has_builtin(__builtin_amdgcn_ballot_w64)
    ulong votes = __builtin_amdgcn_uicmp(vote, 0, 33); // 33 is "not equal"
#elif GPURUN_HARDWARE_LANES == 64
    ulong votes = __builtin_amdgcn_ballot_w64(vote);
#else
    uint votes = __builtin_amdgcn_ballot_w32(vote);
#endif
    return votes >> first_hardware_lane() & ALL_LANES;
}

// A wavefront runs in lockstep, so this only holds the compiler back.
INLINE void lane_sync(warp lanes)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

INLINE uint hardware_lanes(void)
{
    return popcount((ulong)__builtin_amdgcn_uicmp(1, 0, 33)); // every lane votes
}
