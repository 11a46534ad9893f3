#include "report/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 16, CELL_SIZE = 1024 };

typedef struct {
    const char *heading;
    const char *path;
    bool optional; // left out if no row has it
} column;

static const struct {
    const char *list;
    column columns[MAX_COLUMNS];
} tables[] = {
    {"devices",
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
    {"findings", {{"problem", "problem", false}, {"fix", "fix", false}}},
    {"results",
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
      {"cpu_ms", "cpu.time_ms", true},
      {"speedup", "cpu.speedup", true}}},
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

static void measure(layout *table, const cJSON *rows, const column *columns)
{
    for (const column *field = columns; field->heading; field++) {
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
}

static void print_table(layout *table, const cJSON *rows)
{
    for (int i = 0; i < table->count; i++)
        print_cell(table, i, table->columns[i].heading);
    for (int i = 0; table->format == FORMAT_MARKDOWN && i < table->count; i++)
        print_cell(table, i, "---");
    for (const cJSON *row = rows->child; row; row = row->next) {
        for (int i = 0; i < table->count; i++) {
            char text[CELL_SIZE];
            cell_text(row, &table->columns[i], text);
            print_cell(table, i, text);
        }
    }
}

void tables_print(const cJSON *report, report_format format, FILE *out)
{
    bool first = true;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        const cJSON *rows = json_at(report, tables[i].list);
        if (!rows || !rows->child)
            continue;
        if (!first)
            fputc('\n', out);
        first = false;
        layout table = {.format = format, .out = out};
        measure(&table, rows, tables[i].columns);
        print_table(&table, rows);
    }
}
