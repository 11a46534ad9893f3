// The bytes wait in registers. A GPU stalls at a load's first use, not at the load.
typedef uint4 copy;

INLINE copy copy_start(local uint4 *to, const global uchar *from)
{
    return *(const global uint4 *)from;
}

INLINE void copy_finish(local uint4 *to, copy bytes)
{
    *to = bytes;
}

INLINE void copies_wait(void)
{
}
