INLINE void device_fence(void)
{
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
}

INLINE uint opaque(uint value)
{
    return value;
}

#define prefetch_to_cache(address) prefetch(address, 1)
