INLINE float4 load_once(const global float4 *address)
{
    float x, y, z, w;
    __asm__("ld.global.cs.v4.f32 {%0, %1, %2, %3}, [%4];"
            : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
            : "l"(address));
    return (float4)(x, y, z, w);
}

INLINE void store_once(global float4 *address, float4 value)
{
    __asm__ volatile("st.global.cs.v4.f32 [%4], {%0, %1, %2, %3};"
                     :
                     : "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w), "l"(address));
}
