// Writing HTML in which a report's text stays text.
#ifndef CLI_HTML_H
#define CLI_HTML_H

#include <stdio.h>

// Like fprintf, for a format of markup with only these conversions: %s for text, which is escaped,
// %d for an int, and %f for a coordinate.
void html(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct {
    char text[64];
} short_text;

// Three digits, or a whole number with commas: 0.0123, 45.6, 7,890. A dash for NaN.
short_text as_figure(double value);
// With binary prefixes, as --size takes them: 512, 64K, 1.5M.
short_text as_size(double value);
// A name's size, briefly: 16M, 640×480, 1,024³.
short_text as_extents(const char *size);
// 0.42, 7, 93.
short_text as_percent(double percent);
// 512 B, 64 KiB, 1.5 MiB.
short_text as_bytes(double value);
// 12.3 µs, 4.56 ms, 7.89 s.
short_text as_time(double ms);

#endif
