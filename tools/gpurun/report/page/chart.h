// Charts, as inline SVG. A chart is described as a probe is in a report:
//
//   {"x": {"label", "unit", "scale"}, "y": {"label", "unit"}, "series": [{"name", "points"}]}
//
// A point is [x, y], and may add a tooltip and a label. An x "scale" of "category" gives bars.
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "report/json.h"

#include <stdio.h>

enum { COLOURS = 8 }; // the style sheet's classes c0 to c7

// A lone series takes `colour`, that of its device. Several that bring none take other colours.
void chart_write(FILE *out, const cJSON *chart, int colour);

// For charts that are not probes. Both axes are logarithmic, and there is no legend.
cJSON *chart_create(const char *x_label, const char *y_label);

typedef enum {
    CURVE,
    ROOF,  // a line without marks, named at its end
    MARKS, // no line
} series_style;

// Returns the series' list of points.
cJSON *chart_add_series(cJSON *chart, const char *name, series_style style, int colour);
// `tip` may be NULL, and so may `label`, which is shown where there is room.
void chart_add_point(cJSON *points, double x, double y, const char *tip, const char *label);

#endif
