// The parts that f32-split multiplies in place of floats.
#pragma once
#include "arch/rounding.cl"

// Three bf16 hold a float's 24 bits exactly. What is not finite goes in the low part, because only
// that never meets the other operand's lesser parts, which may be zero or of either sign.
INLINE void split_floats(float4 values, ushort4 parts[3])
{
    int4 finite = fabs(values) < INFINITY;
    float4 rest = finite ? values : copysign(1, values);
    parts[0] = ENCODE(bf16, 4, clamp(rest, -0x1.fep127f, 0x1.fep127f));
    rest -= DECODE(bf16, 4, parts[0]);
    parts[1] = ENCODE(bf16, 4, rest);
    rest -= DECODE(bf16, 4, parts[1]);
    parts[2] = ENCODE(bf16, 4, finite ? rest : values);
}

// To nearest even. Rounding could carry a NaN's payload into its sign, or cut it off.
INLINE float round_to_tf32(float value)
{
    uint bits = as_uint(value);
    return as_float((value != value ? bits | 0x400000 : bits + 0xfff + (bits >> 13 & 1)) & ~0x1fff);
}
