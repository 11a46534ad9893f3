#include "report/page/page.h"

#include "report/page/chart.h"

#include <stdlib.h>
#include <string.h>

static void extend_note(member *who, const char *text)
{
    size_t used = strlen(who->note);
    snprintf(who->note + used, sizeof who->note - used, "%s%s", used && text[0] ? ", " : "", text);
}

// Names the host, the index and the file, as far as namesakes need them.
static void tell_apart(member *who, const subjects *all)
{
    const subject *own = who->about;
    bool host = false, index = false, file = false;
    for (const subject *other = all->at; other < all->at + all->count; other++) {
        if (other == own || !json_same_string(own->device, other->device, "name"))
            continue;
        if (!json_same_string(own->report, other->report, "host.name"))
            host = true;
        else if (json_number_at(own->device, "index") != json_number_at(other->device, "index"))
            index = true;
        else
            file = true;
    }
    const char *host_name = json_string_at(own->report, "host.name");
    char number[32];
    snprintf(number, sizeof number, "device %g", json_number_at(own->device, "index"));
    extend_note(who, host ? host_name : "");
    extend_note(who, index ? number : "");
    extend_note(who, file || (host && !host_name[0]) ? own->file : "");
}

static bool has_figures(const subject *about, subject_list list)
{
    return list == RESULTS ? json_at(about->device, "roofline") != NULL : about->lists[list].count;
}

// With more members than colours, each model has one, so that a slow node stands out from its like.
static void choose_role(const page *self, member *who, int *colours_used)
{
    who->in_legend = true;
    for (int list = 0; list < SUBJECT_LISTS; list++)
        who->featured[list] = has_figures(who->about, list);
    for (const member *earlier = self->members; self->member_count > COLOURS && earlier < who;
         earlier++) {
        if (!json_same_string(earlier->about->device, who->about->device, "name"))
            continue;
        who->colour = earlier->colour;
        who->in_legend = false;
        for (int list = 0; list < SUBJECT_LISTS; list++)
            who->featured[list] &= !earlier->featured[list];
    }
    if (who->in_legend)
        who->colour = (*colours_used)++ % COLOURS;
}

static timing timing_of(const member *who, const entry *timed)
{
    timing made = {who, timed->name, timed->item, (int)strlen(timed->name), 0, 1, timed->order};
    const char *slash = strrchr(timed->name, '/');
    if (!slash || !slash[1] || slash[1 + strspn(slash + 1, "0123456789x")])
        return made; // a name with no size
    made.series_length = (int)(slash - timed->name);
    for (const char *before = slash; *before; made.rank++)
        made.size *= (double)strtoull(before + 1, (char **)&before, 10);
    return made;
}

static int by_series(const timing *a, const timing *b)
{
    if (a->series_length != b->series_length)
        return a->series_length - b->series_length;
    return strncmp(a->name, b->name, a->series_length);
}

static int by_series_and_size(const void *left, const void *right)
{
    const timing *a = left, *b = right;
    if (by_series(a, b))
        return by_series(a, b);
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return strcmp(a->name, b->name) ? strcmp(a->name, b->name) : a->who->number - b->who->number;
}

static int by_order(const void *left, const void *right)
{
    return ((const timed_series *)left)->order < ((const timed_series *)right)->order ? -1 : 1;
}

static size_t gather_timings(page *self, size_t room)
{
    size_t count = 0;
    self->timings = resize(NULL, room, sizeof *self->timings);
    for (const member *who = self->members; who < self->members + self->member_count; who++)
        for (const entry *each = NULL; (each = entry_next(&who->about->lists[RESULTS], each));)
            if (!result_failed(each->item) && json_number_at(each->item, "time_ms.median") > 0)
                self->timings[count++] = timing_of(who, each);
    qsort(self->timings, count, sizeof *self->timings, by_series_and_size);
    return count;
}

static void gather_series(page *self, size_t timing_count)
{
    self->series = resize(NULL, timing_count, sizeof *self->series);
    timed_series *latest = NULL;
    for (const timing *each = self->timings; each < self->timings + timing_count; each++) {
        if (!latest || by_series(latest->at, each)) {
            latest = &self->series[self->series_count++];
            *latest = (timed_series){.at = each, .order = each->order};
            snprintf(latest->name, sizeof latest->name, "%.*s", each->series_length, each->name);
        }
        latest->count++;
        latest->order = each->order < latest->order ? each->order : latest->order;
    }
    qsort(self->series, self->series_count, sizeof *self->series, by_order);
}

void page_open(page *self, const subjects *all, FILE *out)
{
    *self = (page){out, resize(NULL, all->count, sizeof(member)), .member_count = all->count};
    int colours_used = 0;
    for (size_t i = 0; i < all->count; i++) {
        self->members[i] = (member){.about = &all->at[i], .number = (int)i + 1};
        tell_apart(&self->members[i], all);
        choose_role(self, &self->members[i], &colours_used);
    }
    gather_series(self, gather_timings(self, all->entries_read));
}

void page_close(page *self)
{
    free(self->members);
    free(self->timings);
    free(self->series);
}

void write_member(const page *self, const member *who)
{
    html(self->out, "<a class=member href=#device-%d><i class='dot c%d'></i>%s", who->number,
         who->colour, json_string_at(who->about->device, "name"));
    html(self->out, who->note[0] ? " <small>%s</small></a>" : "%s</a>", who->note);
}

void write_section(page *self, const char *id, const char *title, const char *lead)
{
    self->sections[self->section_count].id = id;
    self->sections[self->section_count++].title = title;
    html(self->out, "<h2 id=%s>%s</h2>\n<p class=lead>%s</p>\n", id, title, lead);
}

void write_contents(const page *self)
{
    html(self->out, "<nav><b>gpurun</b>");
    for (int i = 0; i < self->section_count; i++)
        html(self->out, "<a href=#%s>%s</a>", self->sections[i].id, self->sections[i].title);
    html(self->out, "</nav>\n");
}

entries featured_names(const page *self, subject_list list)
{
    entries all = {0};
    for (const member *who = self->members; who < self->members + self->member_count; who++)
        if (who->featured[list])
            entries_merge(&all, &who->about->lists[list]);
    entries names = entries_in_order(&all);
    free(all.at);
    return names;
}

int featured_count(const page *self, subject_list list)
{
    int count = 0;
    for (const member *who = self->members; who < self->members + self->member_count; who++)
        count += who->featured[list];
    return count;
}
