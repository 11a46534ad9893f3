// Cuts text into rows, and rows into cells.
#ifndef CLI_TEXT_ROWS_H
#define CLI_TEXT_ROWS_H

#include "formats/span.h"

// A place in the text. Start from (text_row){.rest = text}; a copy is a bookmark.
typedef struct {
    span text;   // the row, without its comment and trailing separators
    size_t line; // counted from 1
    span rest;   // the text after this line
} text_row;

// Moves on to the next line that holds more than separators and a comment. At the end of the text
// it returns false and leaves the row empty.
bool text_row_next(text_row *row);

// Takes the first cell off a row's text, without its padding and quotes. The separator ' ' stands
// for any run of spaces and tabs. False when none is left.
bool text_cell_next(span *cells, char separator, span *cell);

size_t text_cell_count(span cells, char separator);

// Whether the text starts with what a spreadsheet shows for a failed formula, such as #N/A.
bool text_is_formula_error(span text);

// The start of some text, made safe to print. Use as text_quote(cell).text.
typedef struct {
    char text[48];
} text_quotation;

text_quotation text_quote(span text);

#endif
