// OCP's E4M3: a sign, four bits of exponent with a bias of 7, and three of fraction. It has no
// infinity, 0x7f is NaN, and 448 is the largest value.
#pragma once
#include "lib/base.cl"

#define E4M3_LARGEST 448.0f
#define E4M3_NAN 0x7fu

#define DEFINE_E4M3_TO_FLOAT(n)                                                                    \
    INLINE float##n e4m3_to_float##n(uint##n code)                                                 \
    {                                                                                              \
        uint##n rest = code & 0x7f, normal = (rest << 20) + (120 << 23);                           \
        float##n small = 2 * as_float##n(normal) - 0x1p-6f; /* which has no leading one */         \
        uint##n bits = as_uint##n(fmin(as_float##n(normal), small)) | code >> 7 << 31;             \
        return rest == E4M3_NAN ? NAN : as_float##n(bits);                                         \
    }

DEFINE_E4M3_TO_FLOAT()
DEFINE_E4M3_TO_FLOAT(4)
DEFINE_E4M3_TO_FLOAT(8)
DEFINE_E4M3_TO_FLOAT(16)
