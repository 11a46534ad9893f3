#include "probe/curve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const curve_point nowhere;

curve_point curve_first(const curve *line)
{
    return line->count ? line->points[0] : nowhere;
}

curve_point curve_last(const curve *line)
{
    return line->count ? line->points[line->count - 1] : nowhere;
}

static curve_point furthest(const curve *line, double direction)
{
    curve_point best = curve_first(line);
    for (int i = 1; i < line->count; i++)
        if (direction * line->points[i].y > direction * best.y)
            best = line->points[i];
    return best;
}

curve_point curve_highest(const curve *line)
{
    return furthest(line, 1);
}

curve_point curve_lowest(const curve *line)
{
    return furthest(line, -1);
}

curve_point curve_at(const curve *line, double x)
{
    for (int i = 0; i < line->count; i++)
        if (line->points[i].x == x)
            return line->points[i];
    return nowhere;
}

curve_point curve_named(const curve *line, const char *category)
{
    for (int i = 0; i < line->count; i++)
        if (strcmp(line->points[i].category, category) == 0)
            return line->points[i];
    return nowhere;
}

curve_point curve_first_reaching(const curve *line, double level)
{
    for (int i = 0; i < line->count; i++)
        if (line->points[i].y >= level)
            return line->points[i];
    return nowhere;
}

curve_point curve_last_reaching(const curve *line, double level)
{
    for (int i = line->count - 1; i >= 0; i--)
        if (line->points[i].y >= level)
            return line->points[i];
    return nowhere;
}

curve_point curve_holding_until(const curve *line, double level)
{
    curve_point top = curve_highest(line), last = nowhere;
    for (int i = 0; i < line->count && (line->points[i].x < top.x || line->points[i].y >= level);
         i++)
        last = line->points[i];
    return top.y >= level ? last : nowhere;
}

int curve_plateaus(const curve *line, curve_point plateaus[MAX_POINTS])
{
    const double flat = 1.2, step = 1.3;
    // Noise only ever adds time, so a point is no higher than any after it.
    double y[MAX_POINTS];
    for (int i = line->count - 1; i >= 0; i--)
        y[i] = i + 1 < line->count ? fmin(line->points[i].y, y[i + 1]) : line->points[i].y;

    int count = 0, start = 0;
    for (int first = 0, last; first < line->count; first++) {
        for (last = first; last + 1 < line->count && y[last + 1] <= flat * y[first];)
            last++;
        if (last - first < 2 && last + 1 < line->count)
            continue; // on a slope
        if (count == 0 || y[(first + last) / 2] >= step * plateaus[count - 1].y) {
            start = first;
            count++;
        }
        plateaus[count - 1] = (curve_point){.x = line->points[last].x, .y = y[(start + last) / 2]};
        first = last;
    }
    return count;
}

short_text size_text(double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit < 3; unit++)
        bytes /= 1024;
    short_text size;
    snprintf(size.text, sizeof size.text, "%.4g %s", bytes, units[unit]);
    return size;
}

short_text figure_text(double value)
{
    short_text figure;
    snprintf(figure.text, sizeof figure.text, value >= 100 ? "%.0f" : "%.3g", value);
    return figure;
}
