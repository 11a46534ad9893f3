// The driver's mem_fence only reaches the work-group.
INLINE void device_fence(void)
{
    __asm__ volatile("membar.gl;" : : : "memory");
}

// CUB's single-pass scan stands on the same fact.
#define GROUPS_START_IN_ORDER 1

// An empty statement would hide it from the first compiler, but not from the PTX assembler.
INLINE uint opaque(uint value)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
    return value;
}

INLINE void prefetch_to_cache(const global void *address)
{
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address));
}
