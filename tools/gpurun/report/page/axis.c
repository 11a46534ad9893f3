#include "report/page/axis.h"

#include <float.h>
#include <math.h>

static double position_of(const axis *line, double value)
{
    return line->scale == AXIS_LOG_2    ? log2(value)
           : line->scale == AXIS_LOG_10 ? log10(value)
                                        : value;
}

bool axis_takes(axis_scale scale, double value)
{
    return fabs(value) <= FLT_MAX && (scale == AXIS_LINEAR || value >= FLT_MIN);
}

// The first of 1, 2, 5, 10, 20 and so on that is large enough.
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void axis_fit(axis *line, double least, double most, int most_ticks)
{
    if (line->scale == AXIS_LINEAR) {
        least = fmin(least, 0);
        most = most - least >= FLT_MIN ? most : least + 1;
        line->step = round_step((most - least) / (most_ticks - 1));
        line->low = floor(least / line->step) * line->step;
        line->high = ceil(most / line->step) * line->step;
    } else {
        line->low = floor(position_of(line, least));
        line->high = fmax(ceil(position_of(line, most)), line->low + 1);
        line->step = ceil((line->high - line->low + 1) / most_ticks);
    }
}

double axis_pixel(const axis *line, double value)
{
    double share = (position_of(line, value) - line->low) / (line->high - line->low);
    return line->from + share * (line->to - line->from);
}

double axis_tick(const axis *line, int index)
{
    const double slack = 1e-6;
    double position = (ceil(line->low / line->step - slack) + index) * line->step;
    if (position > line->high + slack * line->step)
        return NAN;
    return line->scale == AXIS_LOG_2    ? exp2(position)
           : line->scale == AXIS_LOG_10 ? pow(10, position)
                                        : position;
}

short_text axis_text(const axis *line, double value)
{
    short_text result = line->scale == AXIS_LOG_2 ? as_size(value) : as_figure(value);
    if (line->scale != AXIS_LOG_2 && value >= 1e6) // would not fit the margin
        snprintf(result.text, sizeof result.text, "%gM", value / 1e6);
    if (line->scale == AXIS_LOG_2 && value < 1 && 1 / value == round(1 / value))
        snprintf(result.text, sizeof result.text, "1/%g", 1 / value);
    return result;
}
