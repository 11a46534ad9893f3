// A CPU reads a cache line before it overwrites it, unless the store bypasses the cache. Define
// BYPASS_CACHE as 1 for output that would not stay in the cache anyway.
#if BYPASS_CACHE && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define STORE_STREAMING(pointer, value) __builtin_nontemporal_store(value, pointer)
#endif
#endif

// On this path only CPUs have GPURUN_CAN_PROGRESS, and all their work-groups share coherent memory.
INLINE void device_fence(void)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

INLINE uint opaque(uint value)
{
    return value;
}

INLINE void prefetch_to_cache(const global void *address)
{
#if defined(__x86_64__) && defined(__has_builtin) // a compiler that goes through SPIR has none
#if __has_builtin(__builtin_prefetch)
    __builtin_prefetch((const void *)(size_t)address, 0, 2);
#endif
#endif
}
