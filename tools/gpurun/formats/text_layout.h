// Works out how a table of numbers was saved: its separator, and where the numbers start.
#ifndef CLI_TEXT_LAYOUT_H
#define CLI_TEXT_LAYOUT_H

#include "formats/text_rows.h"

typedef struct {
    text_row first; // the first row of data; empty if the text has no rows
    span header;    // the row above that, if it has a label for each column
    char separator;
    bool declared; // by a "sep=" line
    char mark;     // of decimals, if --commas has settled it
    size_t columns;
} text_layout;

// Fails if the text has rows but no numbers, or has two likely readings. `name` is for messages.
bool text_layout_find(const char *name, span text, text_layout *layout);

#endif
