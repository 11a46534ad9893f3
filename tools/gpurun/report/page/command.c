#include "command.h"
#include "formats/file_name.h"
#include "formats/output_file.h"
#include "report/page/page.h"

#include <limits.h>

// The lines of page.css, and then NULL.
extern const char *const page_style[];

static const option options[] = {
    {"output", "FILE", "where to save the page"},
    {"title", "TEXT", "its heading (default: gpurun report)"},
    {0},
};

static void write_head(const page *self, const char *title)
{
    html(self->out,
         "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
         "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
         "<meta http-equiv=Content-Security-Policy "
         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
         "<title>%s</title>\n<style>\n",
         title);
    for (const char *const *line = page_style; *line; line++)
        fprintf(self->out, "%s\n", *line);
    html(self->out, "</style>\n");
}

// Counts the member's failed cases and probes, and finds the earliest.
static int find_failures(const member *who, const entry **first)
{
    int count = 0;
    for (int list = RESULTS; list <= PROBES; list++)
        for (const entry *each = NULL; (each = entry_next(&who->about->lists[list], each));) {
            if (!result_failed(each->item) &&
                strcmp(json_string_at(each->item, "status"), "failed") != 0)
                continue;
            if (count++ == 0 || each->order < (*first)->order)
                *first = each;
        }
    return count;
}

// One line for each member, so that a broken node hides neither the others nor the page.
static void write_failures(const page *self)
{
    enum { MOST_SHOWN = 8 };
    int members = 0;
    for (const member *who = self->members; who < self->members + self->member_count; who++) {
        const entry *first = NULL;
        int count = find_failures(who, &first);
        if (!first || members++ >= MOST_SHOWN)
            continue;
        html(self->out, "<p class=alert><b>%s", first->name);
        html(self->out, count > 1 ? " and %d more failed</b> on " : " failed</b> on ", count - 1);
        write_member(self, who);
        html(self->out, ": %s%s</p>\n", json_string_at(first->item, "check.detail"),
             json_string_at(first->item, "reason"));
    }
    if (members > MOST_SHOWN)
        html(self->out, "<p class=alert>Devices with failures, besides: %d</p>\n",
             members - MOST_SHOWN);
}

static size_t count_results(const subjects *all)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        count += all->at[i].lists[RESULTS].count;
    return count;
}

static void write_page(const subjects *all, const char *title, FILE *out)
{
    page self;
    page_open(&self, all, out);
    write_head(&self, title);
    size_t results = count_results(all);
    html(out, "<main>\n<header><h1>%s</h1><p>%d device%s, %s result%s</p></header>\n", title,
         (int)all->count, all->count == 1 ? "" : "s", as_figure((double)results).text,
         results == 1 ? "" : "s");
    write_failures(&self);
    write_ranking(&self);
    write_rooflines(&self);
    write_sizes(&self);
    write_crossovers(&self);
    write_probes(&self);
    write_details(&self);
    html(out, "<footer>Made by gpurun %s</footer>\n</main>\n", gpurun_version());
    write_contents(&self);
    page_close(&self);
}

static bool check_usage(const arguments *given, const char *path)
{
    if (given->file_count == 0 || !path)
        return fail_input("report needs reports and --output; usage: gpurun report REPORT.json.. "
                          "--output=page.html");
    for (int i = 0; i < given->file_count; i++)
        if (output_file_replaces(path, given->files[i]))
            return fail_input("the page would replace the report %s", given->files[i]);
    if (has_extension(path, ".json")) // as `--output *.json` would give
        return fail_input("the page is HTML, so --output cannot be %s", path);
    return true;
}

static bool run(const arguments *given, cJSON *report)
{
    const char *path = option_text(given, "output"), *title = option_text(given, "title");
    subjects all = {0};
    output_file file = {0};
    bool done = check_usage(given, path);
    for (int i = 0; done && i < given->file_count; i++)
        done = subjects_load(&all, given->files[i]);
    done = done && output_file_open(&file, path);
    if (done) {
        write_page(&all, title ? title : "gpurun report", file.stream);
        done = output_file_commit(&file);
        cJSON *made = json_append(cJSON_AddArrayToObject(report, "pages"));
        cJSON_AddItemToObject(made, "file", json_text(path));
        cJSON_AddItemToObject(made, "devices", json_count(all.count));
        cJSON_AddItemToObject(made, "results", json_count(count_results(&all)));
    }
    output_file_close(&file);
    subjects_free(&all);
    return done;
}

const command report_command = {
    .name = "report",
    .operands = "REPORT.json..",
    .summary = "Make one HTML page from reports: ranking, charts, roofline and probes",
    .examples = "gpurun report bench.json probe.json --output=page.html\n"
                "gpurun report nodes/*.json --title='Our cluster' --output=cluster.html\n",
    .options = {options},
    .max_files = INT_MAX,
    .run = run,
};
