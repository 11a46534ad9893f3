#include "formats/text_rows.h"

#include <ctype.h>

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_separator(char c)
{
    return is_space(c) || c == ',' || c == ';';
}

bool text_is_formula_error(span text)
{
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
                                         "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!"};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (span_starts_with(text, errors[i]))
            return true;
    return false;
}

// A '#' that touches a value, as in "1.#INF", is part of it.
static span without_comment(span line)
{
    for (span rest = line; (rest.begin = span_find(rest, '#')); rest.begin++)
        if ((rest.begin == line.begin || is_space(rest.begin[-1])) && !text_is_formula_error(rest))
            return (span){line.begin, rest.begin};
    return line;
}

static bool is_blank(span line)
{
    while (!span_is_empty(line) && (is_separator(*line.begin) || *line.begin == '"'))
        line.begin++;
    return span_is_empty(line);
}

bool text_row_next(text_row *row)
{
    while (!span_is_empty(row->rest)) {
        row->line++;
        row->text = without_comment(take_line(&row->rest));
        if (is_blank(row->text))
            continue;
        while (is_separator(row->text.end[-1]))
            row->text.end--;
        return true;
    }
    row->text = row->rest;
    return false;
}

static span unquoted(span cell)
{
    if (span_length(cell) >= 2 && cell.begin[0] == '"' && cell.end[-1] == '"')
        return (span){cell.begin + 1, cell.end - 1};
    return cell;
}

static span trimmed(span cell)
{
    while (!span_is_empty(cell) && is_space(*cell.begin))
        cell.begin++;
    while (!span_is_empty(cell) && is_space(cell.end[-1]))
        cell.end--;
    return cell;
}

bool text_cell_next(span *cells, char separator, span *cell)
{
    span rest = separator == ' ' ? trimmed(*cells) : *cells;
    if (span_is_empty(rest))
        return false;
    int other = separator == ' ' ? '\t' : separator;
    const char *end = rest.begin;
    for (bool quoted = false; end < rest.end && (quoted || (*end != separator && *end != other));)
        quoted ^= *end++ == '"';
    *cell = trimmed(unquoted(trimmed((span){rest.begin, end})));
    cells->begin = end < rest.end ? end + 1 : cells->end;
    return true;
}

size_t text_cell_count(span cells, char separator)
{
    size_t count = 0;
    for (span cell; text_cell_next(&cells, separator, &cell);)
        count++;
    return count;
}

text_quotation text_quote(span text)
{
    text_quotation quotation = {{0}};
    size_t length = span_length(text), room = sizeof quotation.text - sizeof "...";
    if (length > room) {
        length = room;
        while (length > 0 && (text.begin[length] & 0xc0) == 0x80) // keep UTF-8 characters whole
            length--;
        memcpy(quotation.text + length, "...", sizeof "...");
    }
    memcpy(quotation.text, text.begin, length);
    for (char *c = quotation.text; c < quotation.text + length; c++)
        if (iscntrl((unsigned char)*c) && *c != '\t')
            *c = '?';
    return quotation;
}
