#include "report/page/chart.h"

#include "report/page/axis.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 300, HEIGHT = 200, WIDE_WIDTH = 560, WIDE_HEIGHT = 290 };
enum { LEFT = 46, RIGHT = 16, TOP = 26, BOTTOM = 40, ROOF_NAMES = 76, LINE_HEIGHT = 13 };
enum { MOST_MARKS = 24 };       // a curve with more points gets smaller marks
enum { MOST_LINEAR_SPAN = 50 }; // from the least y to the greatest

enum { MOST_TAKEN = 64, LETTER_WIDTH = 6 };
enum { POINT_TIP = 2, POINT_LABEL }; // what follows x and y in a point

typedef struct {
    double x, y;
} pair;

// One line high, from its left end on the baseline.
typedef struct {
    pair start;
    double width;
} strip;

typedef struct {
    FILE *out;
    const cJSON *chart;
    int colour;
    axis x, y;
    double lowest_name;      // of the roofs so far
    strip taken[MOST_TAKEN]; // by labels and their marks
    int taken_count;
} plot;

cJSON *chart_create(const char *x_label, const char *y_label)
{
    cJSON *chart = cJSON_CreateObject();
    for (int i = 0; i < 2; i++) {
        cJSON *line = cJSON_AddObjectToObject(chart, i ? "y" : "x");
        cJSON_AddStringToObject(line, "label", i ? y_label : x_label);
        cJSON_AddStringToObject(line, "scale", "log");
    }
    cJSON_AddArrayToObject(chart, "series");
    return chart;
}

cJSON *chart_add_series(cJSON *chart, const char *name, series_style style, int colour)
{
    cJSON *series = json_append(cJSON_GetObjectItem(chart, "series"));
    cJSON_AddStringToObject(series, "name", name);
    cJSON_AddBoolToObject(series, "roof", style == ROOF);
    cJSON_AddBoolToObject(series, "marks", style == MARKS);
    cJSON_AddNumberToObject(series, "colour", colour);
    return cJSON_AddArrayToObject(series, "points");
}

void chart_add_point(cJSON *points, double x, double y, const char *tip, const char *label)
{
    cJSON *point = cJSON_CreateDoubleArray((double[]){x, y}, 2);
    if (tip)
        cJSON_AddItemToArray(point, cJSON_CreateString(tip));
    if (tip && label)
        cJSON_AddItemToArray(point, cJSON_CreateString(label));
    cJSON_AddItemToArray(points, point);
}

static pair pair_of(const cJSON *point)
{
    return (pair){cJSON_GetNumberValue(point->child), cJSON_GetNumberValue(point->child->next)};
}

static bool has_place(const plot *self, pair at)
{
    return axis_takes(self->x.scale, at.x) && axis_takes(self->y.scale, at.y);
}

static pair place_of(const plot *self, pair at)
{
    return (pair){axis_pixel(&self->x, at.x), axis_pixel(&self->y, at.y)};
}

static bool has_scale(const cJSON *line, const char *scale)
{
    return strcmp(json_string_at(line, "scale"), scale) == 0;
}

static int colour_of(const plot *self, const cJSON *series, int position)
{
    double own = json_number_at(series, "colour");
    if (own >= 0 && own < COLOURS)
        return (int)own;
    return position == 0 && !series->next ? self->colour : (position + 2) % COLOURS;
}

// False if there is no point to draw.
static bool find_range(const plot *self, pair *least, pair *most)
{
    *least = (pair){INFINITY, INFINITY};
    *most = (pair){-INFINITY, -INFINITY};
    for (const cJSON *series = json_first_at(self->chart, "series"); series; series = series->next)
        for (const cJSON *point = json_first_at(series, "points"); point; point = point->next) {
            pair at = pair_of(point);
            if (!has_place(self, at))
                continue;
            *least = (pair){fmin(least->x, at.x), fmin(least->y, at.y)};
            *most = (pair){fmax(most->x, at.x), fmax(most->y, at.y)};
        }
    return least->x <= most->x;
}

static void write_title(FILE *out, const cJSON *line)
{
    const char *label = json_string_at(line, "label"), *unit = json_string_at(line, "unit");
    html(out, "%s%s%s", label, label[0] && unit[0] ? ", " : "", unit);
}

static void write_axes(const plot *self)
{
    const axis *x = &self->x, *y = &self->y;
    double tick;
    for (int i = 0; !isnan(tick = axis_tick(y, i)); i++)
        html(self->out, "<path class=grid d='M%f %fH%f'/><text class=end x=%f y=%f>%s</text>",
             x->from, axis_pixel(y, tick), x->to, x->from - 6, axis_pixel(y, tick) + 4,
             axis_text(y, tick).text);
    for (int i = 0; !isnan(tick = axis_tick(x, i)); i++)
        html(self->out, "<path class=axis d='M%f %fv4'/><text class=middle x=%f y=%f>%s</text>",
             axis_pixel(x, tick), y->from, axis_pixel(x, tick), y->from + 17,
             axis_text(x, tick).text);
    html(self->out, "<path class=axis d='M%f %fH%f'/><text class=middle x=%f y=%f>", x->from,
         y->from, x->to, (x->from + x->to) / 2, y->from + 35);
    write_title(self->out, json_at(self->chart, "x"));
    html(self->out, "</text><text x=0 y=11>");
    write_title(self->out, json_at(self->chart, "y"));
    html(self->out, "</text>\n");
}

static void write_line(plot *self, const cJSON *series, bool is_roof)
{
    const char *pen = "M";
    pair end = {0};
    html(self->out, "<path class=%s d='", is_roof ? "roof" : "curve");
    for (const cJSON *point = json_first_at(series, "points"); point; point = point->next) {
        pair at = pair_of(point);
        if (!has_place(self, at))
            continue;
        end = place_of(self, at);
        html(self->out, "%s%f %f", pen, end.x, end.y);
        pen = "L";
    }
    html(self->out, "'/>");
    if (is_roof) { // they come highest first
        self->lowest_name = fmax(end.y + 4, self->lowest_name + LINE_HEIGHT);
        html(self->out, "<text x=%f y=%f>%s</text>", end.x + 6, self->lowest_name,
             json_string_at(series, "name"));
    }
}

static void reserve(plot *self, pair start, double width)
{
    if (self->taken_count < MOST_TAKEN)
        self->taken[self->taken_count++] = (strip){start, width};
}

// Below the mark and to its right, where there is no roof; lower still if that place is taken.
static void write_label(plot *self, pair mark, const char *text)
{
    pair start = {mark.x + 7, mark.y + 10};
    double width = LETTER_WIDTH * (double)strlen(text);
    for (int i = 0; i < self->taken_count; i++) {
        pair other = self->taken[i].start;
        if (fabs(other.y - start.y) < LINE_HEIGHT - 2 && start.x < other.x + self->taken[i].width &&
            other.x < start.x + width) {
            start.y = other.y + LINE_HEIGHT - 1;
            i = -1;
        }
    }
    if (start.y > mark.y + 2 * LINE_HEIGHT)
        return;
    reserve(self, start, width);
    html(self->out, "<text class=label x=%f y=%f>%s</text>", start.x, start.y, text);
}

static void write_marks(plot *self, const cJSON *series, double radius)
{
    for (const cJSON *point = json_first_at(series, "points"); point; point = point->next) {
        pair at = pair_of(point);
        if (!has_place(self, at))
            continue;
        pair mark = place_of(self, at);
        if (cJSON_GetArrayItem(point, POINT_LABEL))
            reserve(self, (pair){mark.x - radius, mark.y + radius / 2}, 2 * radius);
        html(self->out, "<circle cx=%f cy=%f r=%f><title>", mark.x, mark.y, radius);
        const char *tip = cJSON_GetStringValue(cJSON_GetArrayItem(point, POINT_TIP));
        if (tip)
            html(self->out, "%s", tip);
        else
            html(self->out, "%s: %s %s at %s %s", json_string_at(series, "name"),
                 as_figure(at.y).text, json_string_at(self->chart, "y.unit"),
                 axis_text(&self->x, at.x).text, json_string_at(self->chart, "x.unit"));
        html(self->out, "</title></circle>");
    }
}

static void write_labels(plot *self, const cJSON *series)
{
    for (const cJSON *point = json_first_at(series, "points"); point; point = point->next) {
        pair at = pair_of(point);
        const char *label = cJSON_GetStringValue(cJSON_GetArrayItem(point, POINT_LABEL));
        if (label && has_place(self, at))
            write_label(self, place_of(self, at), label);
    }
}

static void write_series(plot *self, const cJSON *series, int position)
{
    bool is_roof = cJSON_IsTrue(json_at(series, "roof"));
    bool only_marks = cJSON_IsTrue(json_at(series, "marks"));
    bool crowded = cJSON_GetArraySize(json_at(series, "points")) > MOST_MARKS;
    html(self->out, "<g class=c%d>", colour_of(self, series, position));
    if (!only_marks)
        write_line(self, series, is_roof);
    if (!is_roof)
        write_marks(self, series, only_marks ? 4.5 : crowded ? 2 : 3);
    write_labels(self, series);
    html(self->out, "</g>\n");
}

static void write_curves(plot *self)
{
    const cJSON *chart = self->chart, *first = json_first_at(chart, "series");
    bool wide = cJSON_IsTrue(json_at(first, "roof"));
    int width = wide ? WIDE_WIDTH : WIDTH, height = wide ? WIDE_HEIGHT : HEIGHT;
    self->x = (axis){.scale = has_scale(json_at(chart, "x"), "log") ? AXIS_LOG_2 : AXIS_LINEAR,
                     .from = LEFT,
                     .to = width - RIGHT - wide * ROOF_NAMES};
    self->y = (axis){.scale = has_scale(json_at(chart, "y"), "log") ? AXIS_LOG_10 : AXIS_LINEAR,
                     .from = height - BOTTOM,
                     .to = TOP};
    pair least, most;
    if (!find_range(self, &least, &most))
        return;
    if (axis_takes(AXIS_LOG_10, least.y) && most.y > MOST_LINEAR_SPAN * least.y)
        self->y.scale = AXIS_LOG_10;
    axis_fit(&self->x, least.x, most.x, width / 45);
    axis_fit(&self->y, least.y, most.y, height / 28);

    html(self->out, "<svg viewBox='0 0 %d %d' role=img aria-label='%s by %s'>", width, height,
         json_string_at(chart, "y.label"), json_string_at(chart, "x.label"));
    write_axes(self);
    int position = 0;
    for (const cJSON *series = first; series; series = series->next)
        write_series(self, series, position++);
    html(self->out, "</svg>\n");
}

static void write_bars(const plot *self)
{
    FILE *out = self->out;
    const cJSON *first = json_first_at(self->chart, "series");
    double most = 0;
    for (const cJSON *series = first; series; series = series->next)
        for (const cJSON *point = json_first_at(series, "points"); point; point = point->next)
            most = fmax(most, pair_of(point).y);

    html(out, "<table class=bars><caption>");
    write_title(out, json_at(self->chart, "y"));
    html(out, "</caption>\n");
    int position = 0;
    for (const cJSON *series = first; series; series = series->next, position++)
        for (const cJSON *point = json_first_at(series, "points"); point; point = point->next) {
            pair at = pair_of(point);
            const char *name = cJSON_GetStringValue(point->child);
            html(out, "<tr><th>%s<td><i class='bar c%d' style='width:%f%%'></i><td>%s\n",
                 name ? name : as_size(at.x).text, colour_of(self, series, position),
                 fmax(100 * at.y / most, 0), as_figure(at.y).text);
        }
    html(out, "</table>\n");
}

// Series that bring their own colours are explained by the page.
static void write_legend(const plot *self)
{
    FILE *out = self->out;
    const cJSON *first = json_first_at(self->chart, "series");
    if (!first || !first->next || json_at(first, "colour"))
        return;
    html(out, "<ul class=legend>");
    int position = 0;
    for (const cJSON *series = first; series; series = series->next)
        html(out, "<li><i class='dot c%d'></i>%s", colour_of(self, series, position++),
             json_string_at(series, "name"));
    html(out, "</ul>\n");
}

void chart_write(FILE *out, const cJSON *chart, int colour)
{
    plot self = {.out = out, .chart = chart, .colour = colour};
    if (has_scale(json_at(chart, "x"), "category"))
        write_bars(&self);
    else
        write_curves(&self);
    write_legend(&self);
}
