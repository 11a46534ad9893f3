// Each algorithm is judged by one case: the largest of those that the most members ran.
#include "report/page/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONTESTS = 16 };

// The timings of one case.
typedef struct {
    const timed_series *series;
    const timing *at;
    size_t count;
    size_t entrants; // with those on which it failed, so that they do not shrink it for the others
    double best_ms;
} contest;

typedef struct {
    const member *who;
    const timing *entries[MOST_CONTESTS];
    double slowness; // the geometric mean of its times over the best; infinite if it lacks a case
} standing;

typedef struct {
    contest contests[MOST_CONTESTS];
    int count;
    size_t fullest; // contests with fewer entries do not count overall
} tournament;

static double ms_of(const timing *timed)
{
    return json_number_at(timed->result, "time_ms.median");
}

static bool has_failed(const member *who, const char *name)
{
    const entry *found = entry_find(&who->about->lists[RESULTS], name);
    return found && result_failed(found->item);
}

static contest begin_contest(const page *self, const timed_series *series, const timing *first)
{
    contest begun = {series, first, .best_ms = INFINITY};
    for (size_t i = 0; i < self->member_count; i++)
        begun.entrants += has_failed(&self->members[i], first->name);
    return begun;
}

static contest fullest_contest(const page *self, const timed_series *series)
{
    contest best = {.series = series, .at = series->at}, latest = {0};
    for (const timing *each = series->at; each < series->at + series->count; each++) {
        if (!latest.at || strcmp(latest.at->name, each->name) != 0)
            latest = begin_contest(self, series, each);
        latest.count++, latest.entrants++;
        latest.best_ms = fmin(latest.best_ms, ms_of(each));
        if (latest.entrants >= best.entrants)
            best = latest;
    }
    return best;
}

static size_t algorithm_length(const timed_series *series)
{
    return strcspn(series->name, "/");
}

static void enter(tournament *all, contest found)
{
    size_t length = algorithm_length(found.series);
    int place = 0;
    while (place < all->count &&
           (algorithm_length(all->contests[place].series) != length ||
            strncmp(all->contests[place].series->name, found.series->name, length) != 0))
        place++;
    if (place == MOST_CONTESTS || found.entrants <= all->contests[place].entrants)
        return;
    all->contests[place] = found;
    all->count += place == all->count;
}

static double slowness_of(const tournament *all, const standing *row)
{
    double sum = 0, count = 0;
    for (int i = 0; i < all->count; i++)
        if (all->contests[i].count == all->fullest) {
            sum +=
                row->entries[i] ? log(ms_of(row->entries[i]) / all->contests[i].best_ms) : INFINITY;
            count++;
        }
    return exp(sum / count);
}

static int by_slowness(const void *left, const void *right)
{
    const standing *a = left, *b = right;
    return a->slowness == b->slowness  ? a->who->number - b->who->number
           : a->slowness < b->slowness ? -1
                                       : 1;
}

static standing *rank_members(const page *self, const tournament *all)
{
    standing *rows = resize(NULL, self->member_count, sizeof *rows);
    for (size_t i = 0; i < self->member_count; i++)
        rows[i] = (standing){.who = &self->members[i]};
    for (int i = 0; i < all->count; i++)
        for (size_t j = 0; j < all->contests[i].count; j++)
            rows[all->contests[i].at[j].who->number - 1].entries[i] = &all->contests[i].at[j];
    for (size_t i = 0; i < self->member_count; i++)
        rows[i].slowness = slowness_of(all, &rows[i]);
    qsort(rows, self->member_count, sizeof *rows, by_slowness);
    return rows;
}

static void write_heading(FILE *out, const contest *column)
{
    const timing *first = column->at;
    size_t length = algorithm_length(column->series);
    char algorithm[sizeof column->series->name];
    snprintf(algorithm, sizeof algorithm, "%.*s", (int)length, column->series->name);
    html(out, "<th class=figure title='%s'>%s<small>%s</small><small>%s</small><small>%s</small>",
         first->name, algorithm,
         column->series->name + length + (column->series->name[length] == '/'),
         as_extents(first->name + first->series_length + (first->rank > 0)).text,
         json_string_at(first->result, "throughput.unit"));
}

static void write_cell(FILE *out, const contest *column, const member *who, const timing *timed)
{
    if (!timed) {
        html(out, has_failed(who, column->at->name) ? "<td class='figure failed'>failed"
                                                    : "<td class='figure faint'>–");
        return;
    }
    double slowness = ms_of(timed) / column->best_ms;
    double rate = json_number_at(timed->result, "throughput.value");
    bool wins = column->count > 1 && slowness < 1.05;
    html(out, "<td class='figure%s'><b>%s</b>", wins ? " best" : "",
         rate > 0 ? as_figure(rate).text : as_time(ms_of(timed)).text);
    if (column->count > 1)
        html(out, "<small>%s×</small>", as_figure(slowness).text);
}

static void write_row(const page *self, const tournament *all, const standing *rows, size_t place)
{
    const standing *row = &rows[place];
    double slowness = row->slowness / rows[0].slowness;
    bool ranked = isfinite(slowness) && all->fullest > 1;
    html(self->out, "<tr><td class=place>%s<th>", as_figure(ranked ? (double)place + 1 : NAN).text);
    write_member(self, row->who);
    if (ranked) {
        html(self->out, "<i class=track><i class='bar c%d' style='width:%f%%'></i></i><small>",
             row->who->colour, 100 / slowness);
        html(self->out,
             place ? "%s× the time of the fastest</small>" : "the fastest overall</small>",
             as_figure(slowness).text);
    }
    for (int i = 0; i < all->count; i++)
        write_cell(self->out, &all->contests[i], row->who, row->entries[i]);
    html(self->out, "\n");
}

void write_ranking(page *self)
{
    tournament all = {0};
    for (size_t i = 0; i < self->series_count; i++)
        enter(&all, fullest_contest(self, &self->series[i]));
    for (int i = 0; i < all.count; i++)
        all.fullest = all.contests[i].count > all.fullest ? all.contests[i].count : all.fullest;
    if (all.count == 0)
        return;

    write_section(self, "ranking", "Ranking",
                  "Each algorithm at the largest size that the devices share: its throughput, and "
                  "its time as a multiple of the fastest. The order follows their geometric mean.");
    html(self->out, "<div class='card scroll'><table class=ranking><thead><tr><td><th>device");
    for (int i = 0; i < all.count; i++)
        write_heading(self->out, &all.contests[i]);
    html(self->out, "<tbody>\n");
    standing *rows = rank_members(self, &all);
    for (size_t place = 0; place < self->member_count; place++)
        write_row(self, &all, rows, place);
    free(rows);
    html(self->out, "</table></div>\n");
}
