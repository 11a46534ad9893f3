// Reads a file of records field by field: lines of words, or little-endian binary. A failure names
// the file and the place.
#ifndef CLI_RECORDS_H
#define CLI_RECORDS_H

#include "formats/span.h"
#include "formats/spool.h"

#include <stdint.h>

typedef struct {
    spool file, utf8;
    bool binary;
    span rest; // of the file
    span line; // what is left of the current one
    size_t line_number;
} records;

// `path` must outlive the reader. Close it even if this fails.
bool records_open(records *self, const char *path, bool binary);
void records_close(records *self);

// Moves to the next line that is neither blank nor a comment. False at the end.
bool records_next_line(records *self);
bool records_line_ended(records *self);
// Empty at the line's end.
span records_word(records *self);

// `what` names the field. Reals are finite, and doubles in a binary file.
bool records_reals(records *self, const char *what, double *values, size_t count);
bool records_whole(records *self, const char *what, size_t bytes, uint64_t *value);
// The rest of the line, or up to a zero byte.
bool records_name(records *self, span *name);
// Binary only.
bool records_skip(records *self, uint64_t count, size_t bytes_each);

// Returns false.
bool records_fail(const records *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
