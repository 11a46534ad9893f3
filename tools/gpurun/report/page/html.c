#include "report/page/html.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void write_escaped(FILE *out, const char *text)
{
    for (const char *letter = text; *letter; letter++)
        if (strchr("<>&\"'", *letter))
            fprintf(out, "&#%d;", *letter);
        else
            fputc(*letter, out);
}

void html(FILE *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%')
            fputc(*at, out);
        else if (*at == 's')
            write_escaped(out, va_arg(values, const char *));
        else if (*at == 'd')
            fprintf(out, "%d", va_arg(values, int));
        else
            fprintf(out, "%.1f", va_arg(values, double));
    }
    va_end(values);
}

short_text as_figure(double value)
{
    short_text result = {"–"};
    if (value >= 999.5 && value < 1e15) {
        char digits[24], *to = result.text;
        for (int i = 0, count = snprintf(digits, sizeof digits, "%.0f", value); i < count; i++) {
            if (i > 0 && (count - i) % 3 == 0)
                *to++ = ',';
            *to++ = digits[i];
        }
        *to = '\0';
    } else if (isfinite(value)) {
        snprintf(result.text, sizeof result.text, "%.3g", value);
    }
    return result;
}

static short_text with_unit(double value, double step, const char *const *units)
{
    for (; value >= step && units[1]; units++)
        value /= step;
    short_text result;
    snprintf(result.text, sizeof result.text, "%.32s%s", as_figure(value).text,
             isfinite(value) ? *units : "");
    return result;
}

short_text as_size(double value)
{
    return with_unit(value, 1024, (const char *[]){"", "K", "M", "G", "T", NULL});
}

short_text as_extents(const char *size)
{
    short_text result = {""};
    unsigned long long extents[3];
    int rank = 0, alike = 0;
    for (const char *at = size; *at && rank < 3; at += *at == 'x') {
        extents[rank] = strtoull(at, (char **)&at, 10);
        alike += extents[rank] == extents[0];
        rank++;
    }
    bool is_cube = rank > 1 && alike == rank;
    for (int i = 0; i < (is_cube ? 1 : rank); i++) {
        double extent = (double)extents[i];
        size_t used = strlen(result.text);
        snprintf(result.text + used, sizeof result.text - used, "%s%.16s%s", i ? "×" : "",
                 rank == 1 && extents[i] % 1024 == 0 ? as_size(extent).text
                                                     : as_figure(extent).text,
                 !is_cube    ? ""
                 : rank == 2 ? "²"
                             : "³");
    }
    return result;
}

short_text as_percent(double percent)
{
    return as_figure(percent < 1 ? round(100 * percent) / 100 : round(percent));
}

short_text as_bytes(double value)
{
    return with_unit(value, 1024, (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

short_text as_time(double ms)
{
    return with_unit(ms * 1000, 1000, (const char *[]){" µs", " ms", " s", NULL});
}
