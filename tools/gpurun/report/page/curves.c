// The sections that are made of charts.
#include "report/page/page.h"

#include "report/page/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIP_SIZE = 768 };
#define LEAST_INTENSITY (1.0 / 16)
#define MOST_INTENSITY 8192.0

static const char *describe_point(const timing *timed, char tip[TIP_SIZE])
{
    const cJSON *result = timed->result;
    snprintf(tip, TIP_SIZE, "%.256s\n%.256s %.64s\n%.24s %.16s in %.24s", timed->name,
             json_string_at(result, "device.name"), timed->who->note,
             as_figure(json_number_at(result, "throughput.value")).text,
             json_string_at(result, "throughput.unit"),
             as_time(json_number_at(result, "time_ms.median")).text);
    return tip;
}

static void write_legend(const page *self)
{
    html(self->out, "<ul class=legend>");
    for (const member *who = self->members; who < self->members + self->member_count; who++)
        if (who->in_legend)
            html(self->out, "<li><i class='dot c%d'></i>%s <small>%s</small>", who->colour,
                 json_string_at(who->about->device, "name"),
                 self->member_count > COLOURS ? "" : who->note);
    html(self->out, "</ul>\n");
}

static void write_size_chart(const page *self, const timed_series *series)
{
    const char *unit = json_string_at(series->at->result, "throughput.unit");
    int rank = series->at->rank;
    cJSON *chart = chart_create(rank > 1 ? "side" : "size", unit[0] ? unit : "runs/s");
    cJSON **curves = memset(resize(NULL, self->member_count, sizeof *curves), 0,
                            self->member_count * sizeof *curves);
    for (const timing *each = series->at; each < series->at + series->count; each++) {
        cJSON **points = &curves[each->who->number - 1];
        if (!*points)
            *points = chart_add_series(chart, "", CURVE, each->who->colour);
        double rate = unit[0] ? json_number_at(each->result, "throughput.value")
                              : 1000 / json_number_at(each->result, "time_ms.median");
        char tip[TIP_SIZE];
        chart_add_point(*points, rank > 1 ? round(pow(each->size, 1.0 / rank)) : each->size, rate,
                        describe_point(each, tip), NULL);
    }
    html(self->out, "<figure class=card><figcaption>%s</figcaption>\n", series->name);
    chart_write(self->out, chart, 0);
    html(self->out, "</figure>\n");
    free(curves);
    cJSON_Delete(chart);
}

void write_sizes(page *self)
{
    if (self->series_count == 0)
        return;
    write_section(self, "sizes", "Throughput by size",
                  "With the data already on the device. Small sizes measure a launch, and the next "
                  "ones the caches. A matrix's side is the geometric mean of its extents.");
    write_legend(self);
    html(self->out, "<div class=charts>\n");
    for (size_t i = 0; i < self->series_count; i++)
        write_size_chart(self, &self->series[i]);
    html(self->out, "</div>\n");
}

// Highest first. Peaks that would be drawn on top of each other share a roof.
static void add_roofs(cJSON *chart, const cJSON *peaks, double unit)
{
    const cJSON *gflops = json_at(peaks, "gflops"), *first = gflops ? gflops->child : NULL;
    double bandwidth = json_number_at(peaks, "bandwidth_gb_s"), ceiling = INFINITY;
    for (int roofs = 0; roofs < COLOURS; roofs++) {
        double peak = 0;
        for (const cJSON *each = first; each; each = each->next)
            peak = json_number(each) < ceiling ? fmax(peak, json_number(each)) : peak;
        if (peak == 0)
            return;
        char name[32] = "";
        for (const cJSON *each = first; each; each = each->next)
            if (each->string && json_number(each) < ceiling && json_number(each) >= 0.9 * peak)
                snprintf(name + strlen(name), sizeof name - strlen(name), "%s%s",
                         name[0] ? ", " : "", each->string);
        cJSON *points = chart_add_series(chart, name, ROOF, 0);
        double corners[] = {LEAST_INTENSITY,
                            fmin(fmax(peak / bandwidth, LEAST_INTENSITY), MOST_INTENSITY),
                            MOST_INTENSITY};
        for (int i = 0; i < 3; i++)
            chart_add_point(points, corners[i], fmin(corners[i] * bandwidth, peak) / unit, NULL,
                            NULL);
        ceiling = 0.9 * peak;
    }
}

// The member's largest case of the series, if its arithmetic was counted.
static const timing *largest_with_flops(const timed_series *series, const member *who)
{
    for (size_t i = series->count; i-- > 0;)
        if (series->at[i].who == who && json_number_at(series->at[i].result, "work.flops") > 0)
            return &series->at[i];
    return NULL;
}

static void write_roofline(const page *self, const member *who, const cJSON *peaks)
{
    double unit = json_number_at(peaks, "gflops.f32") > 1000 ? 1000 : 1; // in GFLOP/s
    cJSON *chart = chart_create("FLOP for each byte", unit > 1 ? "TFLOP/s" : "GFLOP/s");
    add_roofs(chart, peaks, unit);
    cJSON *points = chart_add_series(chart, "", MARKS, who->colour);
    for (size_t i = 0; i < self->series_count; i++) {
        const timing *timed = largest_with_flops(&self->series[i], who);
        if (!timed)
            continue;
        char tip[TIP_SIZE];
        const char *label = json_string_at(timed->result, "params.precision");
        double flops = json_number_at(timed->result, "work.flops");
        chart_add_point(points, flops / json_number_at(timed->result, "work.bytes"),
                        flops / json_number_at(timed->result, "time_ms.median") / 1e6 / unit,
                        describe_point(timed, tip),
                        label[0] ? label : json_string_at(timed->result, "algorithm"));
    }
    chart_write(self->out, chart, 0);
    cJSON_Delete(chart);
}

static void write_shares(const page *self, const member *who)
{
    html(self->out, "<details><summary>Shares at the largest size</summary><table class=bars>\n");
    for (const timed_series *series = self->series; series < self->series + self->series_count;
         series++) {
        const timing *largest = NULL;
        for (const timing *each = series->at; each < series->at + series->count; each++)
            largest = each->who == who && json_at(each->result, "roofline") ? each : largest;
        if (!largest)
            continue;
        double percent = 100 * json_number_at(largest->result, "roofline.share");
        bool cached = cJSON_IsTrue(json_at(largest->result, "roofline.in_cache"));
        html(self->out, "<tr><th>%s <small>%s</small><td><i class=track>", series->name,
             cached ? "in cache" : "");
        html(self->out, "<i class='bar c%d' style='width:%f%%'></i></i><td>%s%%\n", who->colour,
             fmin(fmax(percent, 0), 100), as_percent(percent).text);
    }
    html(self->out, "</table></details>\n");
}

void write_rooflines(page *self)
{
    bool begun = false;
    for (const member *who = self->members; who < self->members + self->member_count; who++) {
        const cJSON *peaks = json_at(who->about->device, "roofline");
        if (!who->featured[RESULTS])
            continue;
        if (!begun) {
            write_section(
                self, "roofline", "Roofline",
                "The slope is the measured bandwidth, and the levels are the peaks of arithmetic. "
                "A share counts each byte once, so work of several passes stays far below.");
            html(self->out, "<div class='charts wide'>\n");
        }
        begun = true;
        html(self->out, "<figure class=card><figcaption>");
        write_member(self, who);
        html(self->out, "<small class=aside>%s GB/s</small></figcaption>\n",
             as_figure(json_number_at(peaks, "bandwidth_gb_s")).text);
        write_roofline(self, who, peaks);
        write_shares(self, who);
        html(self->out, "</figure>\n");
    }
    html(self->out, begun ? "</div>\n" : "");
}

static void write_probe(const page *self, const entry *first)
{
    const char *title = json_string_at(first->item, "title");
    html(self->out, "<div class='card probe'><h3>%s</h3><div class=charts>\n",
         title[0] ? title : first->name);
    for (const member *who = self->members; who < self->members + self->member_count; who++) {
        const entry *own = entry_find(&who->about->lists[PROBES], first->name);
        if (!who->featured[PROBES] || !own)
            continue;
        const char *finding = json_string_at(own->item, "finding");
        html(self->out, "<figure><figcaption>");
        write_member(self, who);
        html(self->out, "</figcaption><p class=finding>%s</p>\n",
             finding[0] ? finding : json_string_at(own->item, "reason"));
        if (json_first_at(own->item, "series"))
            chart_write(self->out, own->item, who->colour);
        html(self->out, "</figure>\n");
    }
    html(self->out, "</div></div>\n");
}

void write_probes(page *self)
{
    entries probes = featured_names(self, PROBES);
    if (probes.count) {
        write_section(self, "probes", "Probes",
                      "Small kernels that each measure one cause of a device's speed.");
        html(self->out, "<div class='probes of-%d'>\n", featured_count(self, PROBES));
        for (size_t i = 0; i < probes.count; i++)
            write_probe(self, &probes.at[i]);
        html(self->out, "</div>\n");
    }
    free(probes.at);
}
