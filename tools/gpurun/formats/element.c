#include "formats/element.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Rounds to a 16-bit format that has `fraction_bits` below its exponent.
static uint16_t narrow(double value, int fraction_bits)
{
    int bias = (1 << (14 - fraction_bits)) - 1;
    int sign = signbit(value) ? 0x8000 : 0;
    int infinity = (2 * bias + 1) << fraction_bits;
    if (isnan(value))
        return (uint16_t)(sign | infinity | 1 << (fraction_bits - 1));

    int exponent = value == 0 ? -bias : ilogb(value);
    if (exponent > bias)
        return (uint16_t)(sign | infinity);
    if (exponent < 1 - bias)
        exponent = 1 - bias;
    // Adding the significand lets its leading one, and any carry from rounding, raise the exponent.
    int significand = (int)rint(ldexp(fabs(value), fraction_bits - exponent));
    return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + significand));
}

uint16_t f16_from_double(double value)
{
    return narrow(value, 10);
}

uint16_t bf16_from_double(double value)
{
    return narrow(value, 7);
}

// The element's bytes, zero-extended.
static uint64_t load_bits(const void *element, size_t size)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits;
    memcpy(&bits, element, size);
    return size == 1 ? bits.u8 : size == 2 ? bits.u16 : size == 4 ? bits.u32 : bits.u64;
}

double element_load_float(gpurun_type type, const void *element)
{
    double value;
    switch (type) {
    case GPURUN_F16:
        return f16_to_float((uint16_t)load_bits(element, 2));
    case GPURUN_BF16:
        return bf16_to_float((uint16_t)load_bits(element, 2));
    case GPURUN_F32:
        return float_from_bits((uint32_t)load_bits(element, 4));
    default:
        memcpy(&value, element, sizeof value);
        return value;
    }
}

double element_load_real(gpurun_type type, const void *element)
{
    if (gpurun_type_is_float(type))
        return element_load_float(type, element);
    size_t size = gpurun_type_size(type), unused_bits = 64 - 8 * size;
    uint64_t bits = load_bits(element, size);
    return gpurun_type_is_signed(type) ? (double)((int64_t)(bits << unused_bits) >> unused_bits)
                                       : (double)bits;
}

void element_store_float(gpurun_type type, double value, void *element)
{
    if (type == GPURUN_F16)
        memcpy(element, &(uint16_t){f16_from_double(value)}, 2);
    else if (type == GPURUN_BF16)
        memcpy(element, &(uint16_t){bf16_from_double(value)}, 2);
    else if (type == GPURUN_F32)
        memcpy(element, &(float){(float)value}, 4);
    else
        memcpy(element, &value, 8);
}

static bool reads_back(gpurun_type type, const char *text, double value)
{
    uint64_t element;
    element_store_float(type, strtod(text, NULL), &element);
    return element_load_float(type, &element) == value;
}

// Any decimal this short survives the type, so %g, which drops trailing zeros, finds it.
static int safe_digits(gpurun_type type, double value)
{
    if (type == GPURUN_F64 && fabs(value) >= 0x1p-1022)
        return 15;
    return type == GPURUN_F32 && fabs(value) >= 0x1p-126 ? 6 : 1;
}

static int format_float(gpurun_type type, double value, char *text)
{
    if (isnan(value))
        return snprintf(text, ELEMENT_TEXT_SIZE, "nan");
    if (value == 0 && signbit(value)) // "-0" would be read as an integer, and lose its sign
        return snprintf(text, ELEMENT_TEXT_SIZE, "-0.0");
    if (fabs(value) <= 0x1p24 && value == trunc(value))
        return snprintf(text, ELEMENT_TEXT_SIZE, "%d", (int)value);
    for (int digits = safe_digits(type, value);; digits++) {
        int length = snprintf(text, ELEMENT_TEXT_SIZE, "%.*g", digits, value);
        if (digits == 17 || reads_back(type, text, value))
            return length;
    }
}

size_t element_format(gpurun_type type, const void *element, char text[ELEMENT_TEXT_SIZE])
{
    if (gpurun_type_is_float(type))
        return (size_t)format_float(type, element_load_float(type, element), text);

    size_t size = gpurun_type_size(type);
    uint64_t bits = load_bits(element, size);
    if (type == GPURUN_BOOL)
        bits = bits != 0;
    if (!gpurun_type_is_signed(type))
        return (size_t)snprintf(text, ELEMENT_TEXT_SIZE, "%" PRIu64, bits);
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (size_t)snprintf(text, ELEMENT_TEXT_SIZE, "%" PRId64, (int64_t)((bits ^ sign) - sign));
}
