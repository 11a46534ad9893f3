// One array element on the host: 16-bit floats, and the text form of any type.
#ifndef CLI_ELEMENT_H
#define CLI_ELEMENT_H

#include <gpurun/core.h>

#include <string.h>

static inline float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float bf16_to_float(uint16_t bits)
{
    return float_from_bits((uint32_t)bits << 16);
}

// Free of branches, so that loops over it vectorise.
static inline float f16_to_float(uint16_t bits)
{
    uint32_t magnitude = (uint32_t)(bits & 0x7fff) << 13;
    uint32_t subnormal = -(uint32_t)(magnitude < 0x00800000);
    uint32_t special = -(uint32_t)(magnitude >= 0x0f800000);
    uint32_t rebiased = magnitude + (112U << 23) + (subnormal & 1U << 23) + (special & 112U << 23);
    float value = float_from_bits(rebiased) - float_from_bits(subnormal & 113U << 23);
    return __builtin_copysignf(value, bf16_to_float(bits));
}

// Both round to nearest even, once.
uint16_t f16_from_double(double value);
uint16_t bf16_from_double(double value);

// For the floating-point types. Storing rounds to nearest even.
double element_load_float(gpurun_type type, const void *element);
void element_store_float(gpurun_type type, double value, void *element);
// For any type.
double element_load_real(gpurun_type type, const void *element);

static inline double element_round(gpurun_type type, double value)
{
    uint64_t element;
    element_store_float(type, value, &element);
    return element_load_float(type, &element);
}

enum { ELEMENT_TEXT_SIZE = 32 };

// The shortest text that reads back as the same element: "nan", "inf" and "-inf" for those, 0 or 1
// for a bool, and otherwise a valid JSON number, in full if it is a small whole one. Returns its
// length.
size_t element_format(gpurun_type type, const void *element, char text[ELEMENT_TEXT_SIZE]);

#endif
