// The sections that are made of tables.
#include "report/page/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_crossover(FILE *out, const entry *found)
{
    static const char *const fields[][2] = {{"from", "speedup"},
                                            {"from_with_transfers", "speedup_with_transfers"}};
    for (int i = 0; i < 2; i++) {
        const cJSON *item = found ? found->item : NULL;
        const char *from = json_string_at(item, fields[i][0]);
        html(out, "<td class='figure%s'>", from[0] ? "" : " faint");
        if (item)
            html(out, "<b>%s</b><small>%s× at %s</small>",
                 from[0] ? as_extents(from).text : "never",
                 as_figure(json_number_at(item, fields[i][1])).text,
                 as_extents(json_string_at(item, "largest")).text);
    }
}

static void write_crossover_table(const page *self, const entries *names)
{
    const member *end = self->members + self->member_count;
    html(self->out, "<div class='card scroll'><table><thead><tr><td>");
    for (const member *who = self->members; who < end; who++)
        if (who->featured[CROSSOVERS]) {
            html(self->out, "<th class=figure colspan=2>");
            write_member(self, who);
        }
    html(self->out, "<tr><th>work");
    for (int i = featured_count(self, CROSSOVERS); i > 0; i--)
        html(self->out, "<th class=figure>data on the device<th class=figure>with transfers");
    html(self->out, "<tbody class=compact>\n");
    for (size_t i = 0; i < names->count; i++) {
        html(self->out, "<tr><th>%s", names->at[i].name);
        for (const member *who = self->members; who < end; who++)
            if (who->featured[CROSSOVERS])
                write_crossover(self->out,
                                entry_find(&who->about->lists[CROSSOVERS], names->at[i].name));
        html(self->out, "\n");
    }
    html(self->out, "</table></div>\n");
}

void write_crossovers(page *self)
{
    entries names = featured_names(self, CROSSOVERS);
    if (names.count) {
        write_section(
            self, "cpu", "Against one CPU core",
            "The size from which a device stays ahead of plain C on one core of its host, "
            "and its speed-up at the largest size that both ran.");
        write_crossover_table(self, &names);
    }
    free(names.at);
}

static void write_fact(FILE *out, const char *label, const cJSON *item,
                       short_text (*format)(double))
{
    if (!item || cJSON_IsNull(item))
        return;
    html(out, "<div><dt>%s<dd>", label);
    for (const cJSON *each = cJSON_IsArray(item) ? item->child : item; each;
         each = each == item ? NULL : each->next)
        html(out, "%s ",
             cJSON_IsString(each) ? each->valuestring
             : cJSON_IsBool(each) ? (cJSON_IsTrue(each) ? "yes" : "no")
                                  : format(json_number(each)).text);
    html(out, "</div>");
}

static void write_facts(FILE *out, const subject *about)
{
    static const struct {
        const char *label, *path;
        bool of_report, bytes;
    } facts[] = {
        {"type", "type", false, false},
        {"generation", "generation", false, false},
        {"platform", "platform", false, false},
        {"driver", "driver", false, false},
        {"OpenCL", "opencl", false, false},
        {"compute units", "compute_units", false, false},
        {"clock, MHz", "clock_mhz", false, false},
        {"lanes", "lanes", false, false},
        {"memory", "memory.global_bytes", false, true},
        {"local memory", "memory.local_bytes", false, true},
        {"measured cache", "roofline.cache_bytes", false, true},
        {"measured GB/s", "roofline.bandwidth_gb_s", false, false},
        {"measured f32 GFLOP/s", "roofline.gflops.f32", false, false},
        {"matrix cores", "matrix_cores", false, false},
        {"paths", "paths", false, false},
        {"host", "host.name", true, false},
        {"host's cores", "host.cores", true, false},
        {"share used by others", "host.load", true, false},
        {"gpurun", "version", true, false},
        {"command", "command", true, false},
    };
    html(out, "<dl>");
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        write_fact(out, facts[i].label,
                   json_at(facts[i].of_report ? about->report : about->device, facts[i].path),
                   facts[i].bytes ? as_bytes : as_figure);
    html(out, "<div><dt>report<dd>%s</div></dl>\n", about->file);
}

static void write_result(FILE *out, const cJSON *result)
{
    html(out, "<td>%s", json_string_at(result, "path"));
    if (result_failed(result)) {
        html(out, "<td colspan=5 class='prose failed'>failed: %s",
             json_string_at(result, "check.detail"));
        return;
    }
    html(out, "<td>%s<td class=figure>%s<td class=figure>%s %s",
         json_string_at(result, "check.status"),
         as_time(json_number_at(result, "time_ms.median")).text,
         as_figure(json_number_at(result, "throughput.value")).text,
         json_string_at(result, "throughput.unit"));
    if (json_at(result, "roofline"))
        html(out, "<td class=figure>%s%% of %s<td>%s",
             as_percent(100 * json_number_at(result, "roofline.share")).text,
             json_string_at(result, "roofline.bound"),
             cJSON_IsTrue(json_at(result, "roofline.in_cache")) ? "yes" : "no");
    else
        html(out, "<td><td>");
}

static void write_list(FILE *out, const subject *about, subject_list list, const char *title)
{
    entries rows = entries_in_order(&about->lists[list]);
    if (rows.count)
        html(out, "<details><summary>%s (%d)</summary><div class=scroll><table class=compact>\n",
             title, (int)rows.count);
    if (rows.count && list == RESULTS)
        html(out, "<thead><tr><th>case<th>path<th>check<th class=figure>time<th class=figure>"
                  "throughput<th class=figure>roofline<th>in cache<tbody>\n");
    for (size_t i = 0; i < rows.count; i++) {
        html(out, "<tr><th>%s", rows.at[i].name);
        if (list == RESULTS)
            write_result(out, rows.at[i].item);
        else
            html(out, "<td class=prose>%s",
                 json_string_at(rows.at[i].item, list == PROBES ? "finding" : "reason"));
        html(out, "\n");
    }
    html(out, rows.count ? "</table></div></details>\n" : "");
    free(rows.at);
}

void write_details(page *self)
{
    write_section(self, "devices", "Devices", "Each device, its host, and all its results.");
    for (const member *who = self->members; who < self->members + self->member_count; who++) {
        html(self->out, "<div class='card device' id=device-%d><h3>", who->number);
        write_member(self, who);
        html(self->out, "</h3>\n");
        write_facts(self->out, who->about);
        write_list(self->out, who->about, RESULTS, "Results");
        write_list(self->out, who->about, SKIPPED, "Skipped cases");
        write_list(self->out, who->about, PROBES, "Findings of the probes");
        html(self->out, "</div>\n");
    }
}
