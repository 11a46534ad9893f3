#include "report/page/html.h"

#include <math.h>
#include <stdarg.h>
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

short_text figure_text(double value)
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
    snprintf(result.text, sizeof result.text, "%.32s%s", figure_text(value).text,
             isfinite(value) ? *units : "");
    return result;
}

short_text size_text(double value)
{
    return with_unit(value, 1024, (const char *[]){"", "K", "M", "G", "T", NULL});
}

short_text bytes_text(double value)
{
    return with_unit(value, 1024, (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

short_text time_text(double ms)
{
    return with_unit(ms * 1000, 1000, (const char *[]){" µs", " ms", " s", NULL});
}
