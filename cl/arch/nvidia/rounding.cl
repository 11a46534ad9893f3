// From Ampere on.
INLINE ushort4 round_to_bf16(float4 values)
{
    uint low, high;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(low) : "f"(values.y), "f"(values.x));
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(high) : "f"(values.w), "f"(values.z));
    return as_ushort4((uint2)(low, high));
}
