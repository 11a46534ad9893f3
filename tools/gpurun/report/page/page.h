// The page that `gpurun report` writes: HTML, CSS and SVG in one file, with no script.
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "report/page/html.h"
#include "report/subject.h"

enum { MOST_SECTIONS = 6 };

// A subject, as the page shows it.
typedef struct {
    const subject *about;
    int number; // from 1
    int colour;
    bool in_legend; // is the first of its colour
    // Is shown in the section on that list; for RESULTS, the roofline. Among many members, the
    // first of each model that has such figures stands for the others.
    bool featured[SUBJECT_LISTS];
    char note[256]; // tells it from others of its name
} member;

// A case that a member timed. Its name is SERIES/SIZE, and begins with the algorithm.
typedef struct {
    const member *who;
    const char *name;
    const cJSON *result;
    int series_length;
    int rank;    // of the size
    double size; // the product of its extents
    size_t order;
} timing;

// Neighbouring timings of one series, by size and then by member.
typedef struct {
    const timing *at;
    size_t count, order;
    char name[256];
} timed_series;

typedef struct {
    FILE *out;
    member *members;
    size_t member_count;
    timing *timings;
    timed_series *series; // in the reports' order
    size_t series_count;
    struct {
        const char *id, *title;
    } sections[MOST_SECTIONS];
    int section_count;
} page;

void page_open(page *self, const subjects *all, FILE *out);
void page_close(page *self);

// Its colour, name and note, linked to its details.
void write_member(const page *self, const member *who);

// Starts a section. `id` and `title` must outlive the page.
void write_section(page *self, const char *id, const char *title, const char *lead);
// Links to the sections so far.
void write_contents(const page *self);

// One entry for each name that a featured member has in that list, in the reports' order. Free
// `at`.
entries featured_names(const page *self, subject_list list);
// How many members are featured for that list.
int featured_count(const page *self, subject_list list);

// The sections. Each writes nothing if the reports have nothing for it.
void write_ranking(page *self);
void write_rooflines(page *self);
void write_sizes(page *self);
void write_crossovers(page *self);
void write_probes(page *self);
void write_details(page *self);

#endif
