#include "formats/number.h"

#include "formats/element.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_LENGTH = 1100,      // any double fits, written out in full
    MAX_EXPONENT = 1000000, // as good as any larger one
};

#define MINUS_SIGN "\u2212" // as some locales write it

// Returns whether the sign was a minus.
static bool take_sign(span *text)
{
    return !span_take(text, "+") && (span_take(text, "-") || span_take(text, MINUS_SIGN));
}

static size_t skip_digits(span *text)
{
    size_t count = 0;
    for (; span_starts_with_digit(*text); text->begin++)
        count++;
    return count;
}

// Appends digits to the value while they fit; the others only scale it. Returns their number.
static size_t take_digits(span *text, number *value)
{
    span rest = *text;
    uint64_t digits = value->digits;
    for (; span_starts_with_digit(rest); rest.begin++) {
        unsigned digit = (unsigned)(*rest.begin - '0');
        bool fits = digits < UINT64_MAX / 10 || (digits == UINT64_MAX / 10 && digit <= 5);
        if (fits && !value->truncated) {
            digits = digits * 10 + digit;
        } else {
            value->truncated |= digit != 0;
            value->exponent++;
        }
    }
    size_t count = (size_t)(rest.begin - text->begin);
    value->digits = digits;
    *text = rest;
    return count;
}

static bool take_exponent(span *text, number *value)
{
    bool negative = take_sign(text);
    number power = {0};
    if (take_digits(text, &power) == 0)
        return false;
    int64_t magnitude = power.digits < MAX_EXPONENT ? (int64_t)power.digits : MAX_EXPONENT;
    value->exponent += negative ? -magnitude : magnitude;
    value->form = NUMBER_REAL;
    return true;
}

static bool parse_word(span text, number *value)
{
    value->form = span_is(text, "nan") ? NUMBER_NAN : NUMBER_INFINITY;
    return value->form == NUMBER_NAN || span_is(text, "inf") || span_is(text, "infinity");
}

bool number_parse(span text, number *value)
{
    bool negative = take_sign(&text);
    *value = (number){.negative = negative, .text = text};
    size_t whole = take_digits(&text, value), fraction = 0;
    if (span_take(&text, ".") || span_take(&text, ",")) {
        value->form = NUMBER_REAL;
        value->mark = text.begin[-1];
        fraction = take_digits(&text, value);
        value->exponent -= (int64_t)fraction;
    }
    if (whole + fraction == 0)
        return parse_word(value->text, value);
    if (value->mark == ',' && (whole == 0 || fraction == 0)) // that comma is a separator
        return false;
    if ((span_take(&text, "e") || span_take(&text, "E")) && !take_exponent(&text, value))
        return false;
    return span_is_empty(text) && span_length(value->text) <= MAX_LENGTH;
}

// strtod would stop at a decimal comma, and at an exponent's MINUS_SIGN.
static double read_with_strtod(span text)
{
    char plain[MAX_LENGTH + 1], *to = plain;
    while (!span_is_empty(text)) {
        if (span_take(&text, ","))
            *to++ = '.';
        else if (span_take(&text, MINUS_SIGN))
            *to++ = '-';
        else
            *to++ = *text.begin++;
    }
    *to = '\0';
    return strtod(plain, NULL);
}

static double magnitude_as_double(const number *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (value->form == NUMBER_NAN || value->form == NUMBER_INFINITY)
        return value->form == NUMBER_NAN ? NAN : INFINITY;
    // Both operands are exact doubles here, so the one operation rounds correctly.
    if (value->digits <= UINT64_C(1) << 53 && llabs(value->exponent) <= 22)
        return value->exponent < 0 ? (double)value->digits / powers[-value->exponent]
                                   : (double)value->digits * powers[value->exponent];

    return read_with_strtod(value->text);
}

static bool store_float(const number *value, gpurun_type type, void *element)
{
    double magnitude = magnitude_as_double(value);
    element_store_float(type, value->negative ? -magnitude : magnitude, element);
    return value->form == NUMBER_INFINITY || !isinf(element_load_float(type, element));
}

static bool magnitude_as_integer(const number *value, uint64_t *magnitude)
{
    if (value->truncated || value->form == NUMBER_NAN || value->form == NUMBER_INFINITY)
        return false;
    *magnitude = value->digits;
    for (int64_t power = value->exponent; power > 0 && *magnitude; power--)
        if (__builtin_mul_overflow(*magnitude, 10, magnitude))
            return false;
    for (int64_t power = value->exponent; power < 0 && *magnitude; power++, *magnitude /= 10)
        if (*magnitude % 10 != 0)
            return false;
    return true;
}

static bool store_integer(const number *value, gpurun_type type, void *element)
{
    size_t size = gpurun_type_size(type);
    uint64_t limit = type == GPURUN_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size);
    if (gpurun_type_is_signed(type))
        limit = limit / 2 + value->negative;
    else if (value->negative)
        limit = 0;
    uint64_t magnitude;
    if (!magnitude_as_integer(value, &magnitude) || magnitude > limit)
        return false;

    uint64_t bits = value->negative ? -magnitude : magnitude;
    if (size == 8)
        *(uint64_t *)element = bits;
    else if (size == 4)
        *(uint32_t *)element = (uint32_t)bits;
    else if (size == 2)
        *(uint16_t *)element = (uint16_t)bits;
    else
        *(uint8_t *)element = (uint8_t)bits;
    return true;
}

bool number_store(const number *value, gpurun_type type, void *element)
{
    return gpurun_type_is_float(type) ? store_float(value, type, element)
                                      : store_integer(value, type, element);
}

bool number_is_grouped(span text, char separator)
{
    take_sign(&text);
    if (span_starts_with(text, "0"))
        return false;
    size_t leading = skip_digits(&text), groups = 0;
    for (; span_take(&text, (char[]){separator, '\0'}); groups++)
        if (skip_digits(&text) != 3)
            return false;
    if (span_take(&text, ".") || span_take(&text, ","))
        skip_digits(&text);
    return leading >= 1 && leading <= 3 && groups > 0 && span_is_empty(text);
}
