INLINE void device_fence(void)
{
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
}

INLINE uint opaque(uint value)
{
    return value;
}

INLINE void prefetch_to_cache(const global void *address)
{
}
