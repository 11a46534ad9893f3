// A probe's measurements, and what can be read from their shape.
#ifndef CLI_PROBE_CURVE_H
#define CLI_PROBE_CURVE_H

enum { MAX_POINTS = 48 };

typedef struct {
    double x, y;
    const char *category; // in place of x, or NULL
} curve_point;

// The points are in order of x. Names and categories are not copied.
typedef struct {
    const char *name;
    curve_point points[MAX_POINTS];
    int count;
} curve;

// Where there is no such point, these give one of zeros.
curve_point curve_first(const curve *line);
curve_point curve_last(const curve *line);
curve_point curve_highest(const curve *line);
curve_point curve_lowest(const curve *line);
curve_point curve_at(const curve *line, double x);
curve_point curve_named(const curve *line, const char *category);
// The first and the last point whose y is at least `level`.
curve_point curve_first_reaching(const curve *line, double level);
curve_point curve_last_reaching(const curve *line, double level);
// From the highest point on, the last before one falls below `level`.
curve_point curve_holding_until(const curve *line, double level);

// The flat stretches of a rising staircase, each as its last x and its middle y. Returns how many.
int curve_plateaus(const curve *line, curve_point plateaus[MAX_POINTS]);

typedef struct {
    char text[24];
} short_text;

// "48 KiB", "1.5 MiB".
short_text size_text(double bytes);
// Three digits or the whole number, and never an exponent.
short_text figure_text(double value);

#endif
