// A chart's axis: a range that ends on round numbers, and its ticks.
#ifndef CLI_AXIS_H
#define CLI_AXIS_H

#include "report/page/html.h"

#include <stdbool.h>

typedef enum { AXIS_LINEAR, AXIS_LOG_2, AXIS_LOG_10 } axis_scale;

typedef struct {
    axis_scale scale;
    double from, to;  // the pixels at its ends
    double low, high; // the values there; of a logarithmic axis, their exponents
    double step;      // between ticks, likewise
} axis;

// Whether a value has a place on such an axis.
bool axis_takes(axis_scale scale, double value);

// Sets the range and the step to cover these values. A linear axis takes in zero.
void axis_fit(axis *line, double least, double most, int most_ticks);

double axis_pixel(const axis *line, double value);

// The value at a tick, counting from 0; NaN after the last.
double axis_tick(const axis *line, int index);
short_text axis_text(const axis *line, double value);

#endif
