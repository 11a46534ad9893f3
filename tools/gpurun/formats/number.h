// One number written as text.
#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include "formats/span.h"

#include <gpurun/core.h>

typedef enum { NUMBER_INTEGER, NUMBER_REAL, NUMBER_INFINITY, NUMBER_NAN } number_form;

// The magnitude is digits * 10^exponent, exactly unless `truncated`.
typedef struct {
    number_form form; // as it is spelled: "1.0" and "1e3" are real
    bool negative;
    bool truncated;
    char mark; // the decimal mark: '.', ',' or 0
    uint64_t digits;
    int64_t exponent;
    span text; // without the sign
} number;

// Whether all of `text` is a decimal number, with either decimal mark, or nan or inf.
bool number_parse(span text, number *value);

// Stores an aligned element. False if the value is out of range, or is no whole number and the
// type is an integer.
bool number_store(const number *value, gpurun_type type, void *element);

// Whether `text` reads as a number with `separator` between its thousands, as in "-12,345.6".
bool number_is_grouped(span text, char separator);

#endif
