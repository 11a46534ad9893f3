// The driver's mem_fence only reaches the work-group.
INLINE void device_fence(void)
{
    __asm__ volatile("membar.gl;" : : : "memory");
}

// An empty statement would hide it from the first compiler, but not from the PTX assembler.
INLINE uint opaque(uint value)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
    return value;
}

#define prefetch_to_cache(address) prefetch(address, 1)

// CUB's single-pass scan stands on the same fact.
#define GROUPS_START_IN_ORDER 1
