#include "report/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 20, CELL_SIZE = 1024 };

typedef struct {
    const char *heading;
    const char *path;
    bool optional; // left out if no row has it
} column;

static const struct {
    const char *list;
    bool aside; // left out of CSV that has results, so that a benchmark's is one table
    column columns[MAX_COLUMNS];
} tables[] = {
    {"devices",
     true,
     {{"index", "index", false},
      {"name", "name", false},
      {"type", "type", false},
      {"vendor", "vendor", false},
      {"generation", "generation", false},
      {"units", "compute_units", false},
      {"lanes", "lanes", false},
      {"memory_bytes", "memory.global_bytes", false},
      {"platform", "platform", false},
      {"paths", "paths", false}}},
    {"findings", false, {{"problem", "problem", false}, {"fix", "fix", false}}},
    {"results",
     false,
     {{"name", "name", false},
      {"device", "device.name", false},
      {"path", "path", false},
      {"value", "value", true},
      {"first", "output.first", true},
      {"last", "output.last", true},
      {"check", "check.status", false},
      {"median_ms", "time_ms.median", false},
      {"throughput", "throughput.value", false},
      {"unit", "throughput.unit", false},
      {"roofline", "roofline.share", true},
      {"bound", "roofline.bound", true},
      {"in_cache", "roofline.in_cache", true},
      {"cpu_ms", "cpu.time_ms", true},
      {"speedup", "cpu.speedup", true},
      {"detail", "check.detail", true}}},
    {"skipped",
     true,
     {{"skipped", "name", false}, {"device", "device.name", false}, {"reason", "reason", false}}},
    {"best",
     true,
     {{"best", "point", false},
      {"name", "name", false},
      {"device", "device.name", false},
      {"median_ms", "median_ms", false}}},
    {"crossovers",
     true,
     {{"against_one_core", "name", false},
      {"device", "device.name", false},
      {"faster_from", "from", false},
      {"with_transfers_from", "from_with_transfers", false},
      {"timed_up_to", "largest", false}}},
    {"probes",
     false,
     {{"name", "name", false}, {"device", "device.name", false}, {"finding", "finding", false}}},
    {"cases",
     false,
     {{"name", "name", false}, {"suite", "suite", false}, {"command", "command", false}}},
    {"comparisons",
     false,
     {{"name", "name", false},
      {"verdict", "verdict", false},
      {"ratio", "ratio", false},
      {"base_ms", "base_ms", false},
      {"new_ms", "new_ms", false},
      {"noise_%", "noise_percent", false},
      {"drift", "drift", true},
      {"base_device", "base_device", false},
      {"new_device", "new_device", false},
      {"index", "device_index", true},
      {"detail", "detail", true}}},
    {"tuning",
     false,
     {{"name", "name", false},
      {"device", "device.name", false},
      {"outcome", "outcome", false},
      {"parameters", "parameters", true},
      {"default_ms", "default_ms", false},
      {"tuned_ms", "tuned_ms", true},
      {"speedup", "speedup", true},
      {"reason", "reason", true}}},
    {"files",
     false,
     {{"file", "file", false}, {"state", "state", false}, {"parameters", "parameters", false}}},
    {"profile",
     false,
     {{"kernel", "kernel", false},
      {"device", "device.name", false},
      {"local", "local", false},
      {"launches", "launches", false},
      {"total_ms", "total_ms", false},
      {"registers", "registers", true},
      {"spill_bytes", "spill_bytes", true},
      {"private_bytes", "private_bytes", true},
      {"local_bytes", "local_bytes", true},
      {"occupancy", "occupancy", true},
      {"limited_by", "limited_by", true}}},
    {"pages",
     false,
     {{"file", "file", false}, {"devices", "devices", false}, {"results", "results", false}}},
};

typedef struct {
    report_format format;
    FILE *out;
    column columns[MAX_COLUMNS];
    int widths[MAX_COLUMNS];
    int count;
} layout;

// A list becomes its items, separated by spaces.
static void append_text(const cJSON *item, char text[CELL_SIZE])
{
    size_t used = strlen(text);
    const char *space = used ? " " : "";
    if (cJSON_IsArray(item))
        for (const cJSON *each = item->child; each; each = each->next)
            append_text(each, text);
    else if (cJSON_IsNumber(item))
        snprintf(text + used, CELL_SIZE - used, "%s%.15g", space, item->valuedouble);
    else if (cJSON_IsBool(item))
        snprintf(text + used, CELL_SIZE - used, "%s%s", space, cJSON_IsTrue(item) ? "yes" : "no");
    else if (item && item->valuestring)
        snprintf(text + used, CELL_SIZE - used, "%s%s", space, item->valuestring);
}

static void cell_text(const cJSON *row, const column *field, char text[CELL_SIZE])
{
    text[0] = '\0';
    append_text(json_at(row, field->path), text);
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
}

static void print_csv_cell(const char *text, FILE *out)
{
    char *end;
    strtod(text, &end);
    bool formula = *end && strchr("=+-@", text[0]); // a spreadsheet would evaluate it
    bool quoted = formula || strpbrk(text, ",;\"");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", out);
}

static void print_markdown_cell(const char *text, FILE *out)
{
    for (const char *letter = text; *letter; letter++) {
        bool inside_word = letter > text && isalnum((unsigned char)letter[-1]) &&
                           isalnum((unsigned char)letter[1]);
        if (strchr("\\|`*<>[]&~", *letter) || (*letter == '_' && !inside_word))
            fputc('\\', out);
        fputc(*letter, out);
    }
}

static void print_cell(const layout *table, int index, const char *text)
{
    bool last = index + 1 == table->count;
    if (table->format == FORMAT_CSV) {
        print_csv_cell(text, table->out);
        fputs(last ? "\n" : ",", table->out);
    } else if (table->format == FORMAT_MARKDOWN) {
        fputs("| ", table->out);
        print_markdown_cell(text, table->out);
        fputs(last ? " |\n" : " ", table->out);
    } else {
        fprintf(table->out, last ? "%*s\n" : "%-*s  ", last ? 0 : table->widths[index], text);
    }
}

static void add_column(layout *table, const cJSON *rows, const column *field)
{
    bool present = !field->optional;
    size_t width = strlen(field->heading);
    for (const cJSON *row = rows->child; row; row = row->next) {
        char text[CELL_SIZE];
        cell_text(row, field, text);
        present = present || text[0];
        width = strlen(text) > width ? strlen(text) : width;
    }
    table->columns[table->count] = *field;
    table->widths[table->count] = (int)width;
    table->count += present;
}

// Devices of one model have neighbouring indices, and so neighbouring rows.
static bool has_namesakes(const cJSON *rows)
{
    for (const cJSON *row = rows->child; row->next; row = row->next)
        if (json_same_string(row, row->next, "device.name") &&
            json_number_at(row, "device.index") < json_number_at(row->next, "device.index"))
            return true;
    return false;
}

static void choose_columns(layout *table, const cJSON *rows, const column *columns)
{
    for (const column *field = columns; field->heading; field++) {
        add_column(table, rows, field);
        if (strcmp(field->path, "device.name") == 0 && has_namesakes(rows))
            add_column(table, rows, &(column){"index", "device.index", false});
    }
}

static void print_headings(const layout *table)
{
    for (int i = 0; i < table->count; i++)
        print_cell(table, i, table->columns[i].heading);
    for (int i = 0; table->format == FORMAT_MARKDOWN && i < table->count; i++)
        print_cell(table, i, "---");
}

// In a pull request, the cases that stayed the same would bury the rest. They come last but for
// the new ones, so the table is folded from there.
static bool starts_fold(const layout *table, const cJSON *row)
{
    return table->format == FORMAT_MARKDOWN && strcmp(json_string_at(row, "verdict"), "same") == 0;
}

static void print_table(const layout *table, const cJSON *rows)
{
    bool folded = false;
    for (const cJSON *row = rows->child; row; row = row->next) {
        bool folds = !folded && starts_fold(table, row);
        if (folds)
            fprintf(table->out, "%s<details><summary>Unchanged and new cases</summary>\n\n",
                    row == rows->child ? "" : "\n");
        if (folds || row == rows->child)
            print_headings(table);
        folded = folded || folds;
        for (int i = 0; i < table->count; i++) {
            char text[CELL_SIZE];
            cell_text(row, &table->columns[i], text);
            print_cell(table, i, text);
        }
    }
    fputs(folded ? "\n</details>\n" : "", table->out);
}

void tables_print(const cJSON *report, report_format format, FILE *out)
{
    const char *summary = json_string_at(report, "summary.text");
    bool first = !summary[0] || format == FORMAT_CSV;
    if (!first)
        fprintf(out, format == FORMAT_MARKDOWN ? "**%s**\n" : "%s\n", summary);
    bool one_table = format == FORMAT_CSV && json_at(report, "results");
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        const cJSON *rows = json_at(report, tables[i].list);
        if (!rows || !rows->child || (one_table && tables[i].aside))
            continue;
        if (!first)
            fputc('\n', out);
        first = false;
        layout table = {.format = format, .out = out};
        choose_columns(&table, rows, tables[i].columns);
        print_table(&table, rows);
    }
}
