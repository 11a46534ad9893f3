// From Ada on. The first of each pair of operands goes in the upper byte.
INLINE uint native_e4m3_from_floats(float4 values)
{
    ushort low, high;
    __asm__("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(low) : "f"(values.y), "f"(values.x));
    __asm__("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(high) : "f"(values.w), "f"(values.z));
    return upsample(high, low);
}

INLINE float2 pair_to_floats(ushort codes)
{
    float first, second;
    __asm__("{ .reg .b32 both; .reg .b16 low, high; cvt.rn.f16x2.e4m3x2 both, %2;"
            "mov.b32 {low, high}, both; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
            : "=f"(first), "=f"(second)
            : "h"(codes));
    return (float2)(first, second);
}

INLINE float4 native_e4m3_to_floats(uint codes)
{
    return (float4)(pair_to_floats(codes), pair_to_floats(codes >> 16));
}
