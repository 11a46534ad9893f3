// From Ampere on, the bytes go straight to local memory and take no registers.
#include "arch/nvidia/ptx.cl"

typedef bool copy;

INLINE copy copy_start(local uint4 *to, const global uchar *from)
{
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     :
                     : "r"(local_address(to)), "l"((ulong)from)
                     : "memory");
    return true;
}

INLINE void copy_finish(local uint4 *to, copy started)
{
}

INLINE void copies_wait(void)
{
    __asm__ volatile("cp.async.wait_all;" : : : "memory");
}
