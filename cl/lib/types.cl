// gpurun's element types, by their names: i32, f16 and so on.
//
// An element is STORED(type) in memory and VALUE(type) in arithmetic. The two differ for 16-bit
// floats, which are computed as float because few devices have them. DECODE(type, width, x) and
// ENCODE(type, width, x) go between the two; an empty width is a scalar.
#pragma once
#include "lib/base.cl"

// clang-format off
//                 stored  value   bits    lowest     highest    coding
#define bool_TRAITS uchar,  uchar,  uchar,  0,         1,         plain
#define i8_TRAITS   char,   char,   uchar,  CHAR_MIN,  CHAR_MAX,  plain
#define u8_TRAITS   uchar,  uchar,  uchar,  0,         UCHAR_MAX, plain
#define i16_TRAITS  short,  short,  ushort, SHRT_MIN,  SHRT_MAX,  plain
#define u16_TRAITS  ushort, ushort, ushort, 0,         USHRT_MAX, plain
#define i32_TRAITS  int,    int,    uint,   INT_MIN,   INT_MAX,   plain
#define u32_TRAITS  uint,   uint,   uint,   0,         UINT_MAX,  plain
#define i64_TRAITS  long,   long,   ulong,  LONG_MIN,  LONG_MAX,  plain
#define u64_TRAITS  ulong,  ulong,  ulong,  0,         ULONG_MAX, plain
#define f16_TRAITS  ushort, float,  ushort, -INFINITY, INFINITY,  f16
#define bf16_TRAITS ushort, float,  ushort, -INFINITY, INFINITY,  bf16
#define f32_TRAITS  float,  float,  uint,   -INFINITY, INFINITY,  plain
#define f64_TRAITS  double, double, ulong,  -INFINITY, INFINITY,  plain
// clang-format on

#define PICK_STORED(stored, value, bits, lowest, highest, coding) stored
#define PICK_VALUE(stored, value, bits, lowest, highest, coding) value
#define PICK_BITS(stored, value, bits, lowest, highest, coding) bits
#define PICK_LOWEST(stored, value, bits, lowest, highest, coding) ((value)(lowest))
#define PICK_HIGHEST(stored, value, bits, lowest, highest, coding) ((value)(highest))
#define PICK_CODING(stored, value, bits, lowest, highest, coding) coding
#define TRAIT(pick, traits) pick(traits)

#define STORED(type) TRAIT(PICK_STORED, JOIN(type, _TRAITS))
#define VALUE(type) TRAIT(PICK_VALUE, JOIN(type, _TRAITS))
#define BITS(type) TRAIT(PICK_BITS, JOIN(type, _TRAITS))
#define LOWEST(type) TRAIT(PICK_LOWEST, JOIN(type, _TRAITS))
#define HIGHEST(type) TRAIT(PICK_HIGHEST, JOIN(type, _TRAITS))
#define CODING(type) TRAIT(PICK_CODING, JOIN(type, _TRAITS))

#define DECODE(type, width, x) JOIN(CODING(type), _decode)(width, x)
#define ENCODE(type, width, x) JOIN(CODING(type), _encode)(width, x)

#define plain_decode(width, x) (x)
#define plain_encode(width, x) (x)
#define f16_decode(width, x) f16_to_float##width(x)
#define f16_encode(width, x) f16_from_float##width(x)
#define bf16_decode(width, x) as_float##width(convert_uint##width(x) << 16)
#define bf16_encode(width, x) bf16_from_float##width(x)

// Both encodings round to nearest even. Rounding could carry a NaN's payload into its sign.
#define DEFINE_SMALL_FLOATS(n)                                                                     \
    INLINE float##n f16_to_float##n(ushort##n bits)                                                \
    {                                                                                              \
        return vload_half##n(0, (const private half *)&bits);                                      \
    }                                                                                              \
    INLINE ushort##n f16_from_float##n(float##n value)                                             \
    {                                                                                              \
        ushort##n bits;                                                                            \
        vstore_half##n##_rte(value, 0, (private half *)&bits);                                     \
        return bits;                                                                               \
    }                                                                                              \
    INLINE ushort##n bf16_from_float##n(float##n value)                                            \
    {                                                                                              \
        uint##n bits = as_uint##n(value);                                                          \
        uint##n rounded = bits + 0x7fff + (bits >> 16 & 1);                                        \
        return convert_ushort##n((value != value ? bits | 0x400000 : rounded) >> 16);              \
    }

DEFINE_SMALL_FLOATS()
DEFINE_SMALL_FLOATS(2)
DEFINE_SMALL_FLOATS(4)
DEFINE_SMALL_FLOATS(8)
DEFINE_SMALL_FLOATS(16)
