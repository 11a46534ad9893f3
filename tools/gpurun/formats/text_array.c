#include "formats/text_array.h"

#include "failure.h"
#include "formats/array_format.h"
#include "formats/number.h"
#include "formats/text_layout.h"

#include <stdio.h>

typedef struct {
    char symbol;  // 0 until a number has one
    bool certain; // that it marks decimals, and not thousands
    span first;
    size_t line;
} decimal_mark;

typedef struct {
    const char *name;
    text_layout layout;
    gpurun_type type;
    bool inferred;
    spool elements;
    text_row row;
    decimal_mark mark;
} reader;

#define fail_at(in, where, format, ...)                                                            \
    fail_input("%s, line %zu: " format, (in)->name, (where).line, __VA_ARGS__)

// Faults are left to the reading that follows.
static gpurun_type infer_type(const text_layout *layout)
{
    bool negative = false, large = false;
    for (text_row row = layout->first; !span_is_empty(row.text); text_row_next(&row)) {
        for (span cells = row.text, cell; text_cell_next(&cells, layout->separator, &cell);) {
            number value;
            if (!number_parse(cell, &value) || value.form != NUMBER_INTEGER)
                return GPURUN_F64;
            negative |= value.negative && value.digits > 0;
            large |= value.digits > INT64_MAX;
        }
    }
    return layout->columns == 0 ? GPURUN_F64 : large && !negative ? GPURUN_U64 : GPURUN_I64;
}

static bool reject_cell(const reader *in, span cell, size_t column)
{
    if (span_is_empty(cell))
        return fail_at(in, in->row, "column %zu is empty; write nan for a missing value", column);
    const char *fix = in->row.line == in->layout.first.line
                          ? "; correct it, or start the line with # if it is a heading"
                          : "";
    for (const char *separator = ",. '"; *separator; separator++)
        if (number_is_grouped(cell, *separator))
            fix = "; remove the thousands separators";
    return fail_at(in, in->row, "'%s' is not a number%s", text_quote(cell).text, fix);
}

// A mark that is not the usual one for the separator may stand for thousands, as in "3;4.000",
// and so may either mark in a file that has both.
static bool note_mark(reader *in, span cell, char mark)
{
    char separator = in->layout.separator;
    if (in->layout.mark)
        return mark == in->layout.mark ||
               fail_at(in, in->row,
                       "'%s' has a '%c', but by --commas the decimal mark is '%c'; correct that, "
                       "or remove any thousands separators",
                       text_quote(cell).text, mark, in->layout.mark);
    if (mark == ',' && separator == ' ')
        return fail_at(in, in->row,
                       "'%s' has a comma, in a row separated by spaces; if it marks decimals, "
                       "give --commas=decimals",
                       text_quote(cell).text);
    if (!in->mark.symbol)
        in->mark = (decimal_mark){.symbol = mark, .first = cell, .line = in->row.line};
    if (mark != in->mark.symbol)
        return fail_at(in, in->row,
                       "'%s' and '%s' on line %zu have different decimal marks; use one kind, "
                       "and no thousands separators",
                       text_quote(cell).text, text_quote(in->mark.first).text, in->mark.line);
    if (!in->mark.certain)
        in->mark.certain = in->layout.declared || mark == (separator == ';' ? ',' : '.') ||
                           !number_is_grouped(cell, mark);
    return true;
}

static bool read_cell(reader *in, span cell, size_t column)
{
    number value;
    if (!number_parse(cell, &value))
        return reject_cell(in, cell, column);
    if (value.mark && !note_mark(in, cell, value.mark))
        return false;
    size_t size = gpurun_type_size(in->type);
    if (!spool_reserve(&in->elements, size))
        return false;
    if (!number_store(&value, in->type, in->elements.bytes + in->elements.size))
        return fail_at(in, in->row, "'%s' does not fit %s%s", text_quote(cell).text,
                       gpurun_type_name(in->type),
                       in->inferred && in->type != GPURUN_F64 ? "; --type=f64 would round it" : "");
    in->elements.size += size;
    return true;
}

static bool read_row(reader *in)
{
    const text_layout *layout = &in->layout;
    size_t count = 0;
    for (span cells = in->row.text, cell; text_cell_next(&cells, layout->separator, &cell);)
        if (!read_cell(in, cell, ++count))
            return false;
    if (count == layout->columns)
        return true;
    bool maybe_decimal = layout->separator == ',' && count + layout->columns == 3;
    return fail_at(in, in->row, "'%s' has %zu value%s, but line %zu has %zu%s",
                   text_quote(in->row.text).text, count, count == 1 ? "" : "s", layout->first.line,
                   layout->columns,
                   maybe_decimal ? "; for decimal commas, give --commas=decimals" : "");
}

static void copy_header(const text_layout *layout, char *text, size_t room)
{
    size_t length = 0;
    for (span cells = layout->header, cell;
         length < room && text_cell_next(&cells, layout->separator, &cell);)
        length += (size_t)snprintf(text + length, room - length, "%s%s", length ? "," : "",
                                   text_quote(cell).text);
}

static bool read_rows(reader *in, host_array *array)
{
    size_t rows = 0, columns = in->layout.columns;
    for (in->row = in->layout.first; !span_is_empty(in->row.text); text_row_next(&in->row), rows++)
        if (!read_row(in))
            return false;
    if (in->mark.symbol && !in->mark.certain)
        return fail_at(in, in->mark,
                       "the '%c' in '%s' may mark decimals or thousands; add the first line "
                       "'sep=%c' for decimals, or remove it",
                       in->mark.symbol, text_quote(in->mark.first).text, in->layout.separator);

    array->type = in->type;
    array->count = rows * columns;
    array->is_text = true;
    array->text_columns = columns;
    copy_header(&in->layout, array->text_header, sizeof array->text_header);
    array->shape = rows > 1 && columns > 1 ? (array_shape){2, {rows, columns}}
                                           : (array_shape){1, {array->count}};
    array_adopt(array, &in->elements, 0);
    return true;
}

bool text_array_read(const char *name, span text, gpurun_type type, host_array *array)
{
    reader in = {.name = name, .inferred = !type, .elements.name = name};
    if (!text_layout_find(name, text, &in.layout))
        return false;
    in.type = type ? type : infer_type(&in.layout);
    bool done = spool_reserve(&in.elements, 0) && read_rows(&in, array);
    spool_free(&in.elements);
    return done;
}
