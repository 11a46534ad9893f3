// The driver's mem_fence only reaches the work-group.
INLINE void device_fence(void)
{
    __asm__ volatile("membar.gl;" : : : "memory");
}
