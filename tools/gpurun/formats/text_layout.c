#include "formats/text_layout.h"

#include "failure.h"
#include "formats/array_file.h"
#include "formats/number.h"

#include <ctype.h>
#include <stdio.h>

// In order of precedence: beside semicolons or tabs, a comma is a decimal mark.
static const char *const separators[] = {
    [COMMAS_UNSTATED] = ";\t, ",
    [COMMAS_COLUMNS] = ",;\t ",
    [COMMAS_DECIMALS] = ";\t ",
};
static comma_use commas;

void array_text_commas(comma_use use)
{
    commas = use;
}

// Steps over Excel's "sep=;" line, and returns its separator or 0.
static char take_declaration(text_row *row)
{
    span text = row->text;
    span_take(&text, "\"");
    if (!span_take(&text, "sep=") && !span_take(&text, "SEP="))
        return 0;
    text.end = row->rest.begin; // the row has lost its trailing separator
    if (span_is_empty(text) || !(isprint((unsigned char)*text.begin) || *text.begin == '\t'))
        return 0;
    text_row_next(row);
    return *text.begin;
}

// Empty cells and thousands count too: the reader names those faults, where trying the next
// separator would misread them.
static bool splits_into_numbers(span cells, char separator)
{
    size_t count = 0, numbers = 0;
    number value;
    for (span cell; text_cell_next(&cells, separator, &cell); count++) {
        if (number_parse(cell, &value) || number_is_grouped(cell, ' '))
            numbers++;
        else if (!span_is_empty(cell))
            return false;
    }
    return count > 1 && numbers > 0;
}

// The separator that makes a row all numbers, or 0.
static char separator_of_numbers(span row, const char *candidates)
{
    for (const char *each = candidates; *each; each++)
        if (splits_into_numbers(row, *each))
            return *each;
    // A lone number says nothing. With ',', a later "2,5" is an error rather than a guess.
    char separator = (char)(strchr(candidates, ',') ? ',' : *candidates);
    span cell;
    number value;
    bool lone = text_cell_next(&row, separator, &cell) && span_is_empty(row);
    return (char)(lone && number_parse(cell, &value) ? separator : 0);
}

// The first row of numbers sets the separator and the width. With no such row the last row does,
// so that the message names the right cell.
static void measure(text_row row, const char *candidates, text_layout *layout)
{
    span model;
    do {
        model = row.text;
        layout->separator = separator_of_numbers(model, candidates);
        if (layout->separator) {
            layout->columns = text_cell_count(model, layout->separator);
            return;
        }
    } while (text_row_next(&row));

    for (const char *each = candidates; *each && layout->columns < 2; each++) {
        layout->separator = *each;
        layout->columns = text_cell_count(model, *each);
    }
}

static size_t count_of(span text, int (*is_wanted)(int))
{
    size_t count = 0;
    for (const char *c = text.begin; c < text.end; c++)
        count += is_wanted((unsigned char)*c) != 0;
    return count;
}

// U+FF10 to U+FF19, which East Asian keyboards type.
static bool starts_with_wide_digit(span text)
{
    return span_take(&text, "\xef\xbc") && !span_is_empty(text) && (uint8_t)*text.begin >= 0x90 &&
           (uint8_t)*text.begin <= 0x99;
}

// A number, a damaged one such as "12O" or "$5", or a mark for a missing one.
static bool resembles_value(span cell)
{
    static const char *const words[] = {"na", "n/a", "null", "none", "true", "false", "-", "?"};
    number value;
    if (number_parse(cell, &value) || text_is_formula_error(cell) || starts_with_wide_digit(cell))
        return true;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (span_is(cell, words[i]))
            return true;
    if (count_of(cell, isdigit) == 0)
        return false;
    // "x1" is a name, but "O.5" and "l2" are slips for 0.5 and 12.
    return !isalpha((unsigned char)*cell.begin) ||
           (strchr("OoIl", *cell.begin) && count_of(cell, isalpha) == 1);
}

static bool ends_in_number(span words)
{
    bool found = false;
    number value;
    for (span word; text_cell_next(&words, ' ', &word);)
        found = number_parse(word, &value);
    return found;
}

// Titles and headers are dropped, so a row that may be damaged data must not pass for one.
static bool is_heading(span row, const text_layout *layout, bool below_heading)
{
    if (below_heading && layout->columns == 1 && ends_in_number(row)) // "about 5"
        return false;
    size_t count = 0, values = 0;
    for (span cells = row, cell; text_cell_next(&cells, layout->separator, &cell); count++)
        values += resembles_value(cell);
    if (values == 0)
        return true;
    return count != layout->columns && 2 * values <= count + 1 &&
           count_of(row, isalpha) > count_of(row, isdigit);
}

// Whether a cell after the first starts with a zero that no plain number would have: "1,05".
static bool has_padded_cell(span cells, char separator)
{
    span cell;
    text_cell_next(&cells, separator, &cell);
    while (text_cell_next(&cells, separator, &cell))
        if (span_take(&cell, "0") && span_starts_with_digit(cell))
            return true;
    return false;
}

// "1,5" and "1,500" may each be one number or two. If every row could be one, a header of one label
// or a spelling that is odd for two makes that an error. Otherwise it may be plain CSV of integers,
// which is read as such, with a warning.
static bool check_unambiguous(const char *name, const text_layout *layout, size_t labels)
{
    char separator = layout->separator;
    if (layout->columns < 2)
        return true;
    bool suggested = labels == 1;
    text_row row = layout->first;
    do {
        number value;
        if (!number_parse(row.text, &value) && !number_is_grouped(row.text, separator))
            return true;
        suggested |= has_padded_cell(row.text, separator) || span_starts_with(row.text, "-0,") ||
                     span_starts_with((span){row.text.end, row.rest.end}, ";");
    } while (text_row_next(&row));

    text_quotation first = text_quote(layout->first.text);
    const char *fix = separator == ','
                          ? "give --commas=columns or --commas=decimals, or remove any thousands "
                            "separators"
                          : "add the first line 'sep= ' for columns, or remove the thousands "
                            "separators";
    if (suggested)
        return fail_input("%s, line %zu: '%s' may be one number or several; %s", name,
                          layout->first.line, first.text, fix);
    if ((separator == ',' || layout->mark == ',') && labels != layout->columns)
        fprintf(stderr,
                "gpurun: warning: %s is read as %zu columns, but each row, such as '%s', may be "
                "one number; %s\n",
                name, layout->columns, first.text, fix);
    return true;
}

// Above a single column, "Run 2" is a title and "about 2" a damaged value.
static void mention_heading(const char *name, const text_row *heading, const text_layout *layout)
{
    if (layout->columns == 1 && ends_in_number(heading->text))
        fprintf(stderr,
                "gpurun: warning: %s, line %zu: '%s' is skipped as a heading; correct it if it is "
                "a value, or start it with #\n",
                name, heading->line, text_quote(heading->text).text);
}

bool text_layout_find(const char *name, span text, text_layout *layout)
{
    text_row row = {.rest = text};
    text_row_next(&row);
    const char declared[] = {take_declaration(&row), '\0'};
    *layout = (text_layout){.first = row, .declared = *declared != 0};
    if (!layout->declared && commas != COMMAS_UNSTATED)
        layout->mark = commas == COMMAS_DECIMALS ? ',' : '.';
    if (span_is_empty(row.text))
        return true;

    measure(row, layout->declared ? declared : separators[commas], layout);
    text_row heading = {0};
    while (is_heading(layout->first.text, layout, heading.line > 0)) {
        heading = layout->first;
        if (!text_row_next(&layout->first))
            return fail_input("%s holds no numbers: line %zu is '%s'", name, row.line,
                              text_quote(row.text).text);
    }
    layout->columns = text_cell_count(layout->first.text, layout->separator);
    bool has_header = heading.line > 0 && heading.line + 1 == layout->first.line;
    if (has_header)
        mention_heading(name, &heading, layout);
    size_t labels = has_header ? text_cell_count(heading.text, layout->separator) : 0;
    if (labels == layout->columns)
        layout->header = heading.text;
    bool stated = layout->declared || (layout->mark && layout->separator == ',');
    return stated || check_unambiguous(name, layout, labels);
}
