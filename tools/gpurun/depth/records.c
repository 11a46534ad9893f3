#include "depth/records.h"

#include "failure.h"
#include "formats/number.h"
#include "formats/text_encoding.h"

#include <endian.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { QUOTED = 40 };

bool records_open(records *self, const char *path, bool binary)
{
    *self = (records){.file.name = path, .utf8.name = path, .binary = binary};
    if (!spool_load(&self->file, path))
        return false;
    self->rest = (span){self->file.bytes, self->file.bytes + self->file.size};
    if (binary)
        return true;
    return (!text_is_binary(self->rest) || fail_input("%s is not a text file", path)) &&
           text_decode(&self->file, &self->utf8, &self->rest);
}

void records_close(records *self)
{
    spool_free(&self->file);
    spool_free(&self->utf8);
}

bool records_fail(const records *self, const char *format, ...)
{
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    if (self->binary)
        return fail_input("%s, byte %td: %s", self->file.name, self->rest.begin - self->file.bytes,
                          cause);
    return fail_input("%s, line %zu: %s", self->file.name, self->line_number, cause);
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\x1a';
}

bool records_line_ended(records *self)
{
    while (!span_is_empty(self->line) && is_blank(*self->line.begin))
        self->line.begin++;
    return span_is_empty(self->line);
}

bool records_next_line(records *self)
{
    while (!span_is_empty(self->rest)) {
        self->line = take_line(&self->rest);
        self->line_number++;
        if (!records_line_ended(self) && *self->line.begin != '#')
            return true;
    }
    return false;
}

span records_word(records *self)
{
    records_line_ended(self);
    const char *begin = self->line.begin;
    while (!span_is_empty(self->line) && !is_blank(*self->line.begin))
        self->line.begin++;
    return (span){begin, self->line.begin};
}

bool records_skip(records *self, uint64_t count, size_t bytes_each)
{
    if (count > span_length(self->rest) / bytes_each)
        return records_fail(self, "the file is cut short");
    self->rest.begin += count * bytes_each;
    return true;
}

static bool take_bits(records *self, size_t bytes, uint64_t *bits)
{
    *bits = 0;
    if (!records_skip(self, 1, bytes))
        return false;
    memcpy(bits, self->rest.begin - bytes, bytes);
    *bits = le64toh(*bits);
    return true;
}

static bool take_number(records *self, const char *what, gpurun_type type, void *element)
{
    span word = records_word(self);
    number value;
    if (span_is_empty(word))
        return records_fail(self, "the line ends before %s; spaces must separate the fields", what);
    return (number_parse(word, &value) && number_store(&value, type, element)) ||
           records_fail(self, "\"%.*s\" is not a number that fits %s",
                        span_length(word) < QUOTED ? (int)span_length(word) : QUOTED, word.begin,
                        what);
}

bool records_reals(records *self, const char *what, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        if (self->binary ? !take_bits(self, sizeof bits, &bits)
                         : !take_number(self, what, GPURUN_F64, &values[i]))
            return false;
        if (self->binary)
            memcpy(&values[i], &bits, sizeof bits);
        if (!isfinite(values[i]))
            return records_fail(self, "%s is not finite", what);
    }
    return true;
}

bool records_whole(records *self, const char *what, size_t bytes, uint64_t *value)
{
    return self->binary ? take_bits(self, bytes, value)
                        : take_number(self, what, GPURUN_U64, value);
}

bool records_name(records *self, span *name)
{
    if (self->binary) {
        const char *end = span_find(self->rest, 0);
        *name = (span){self->rest.begin, end ? end : self->rest.end};
        return records_skip(self, span_length(*name) + 1, 1);
    }
    if (records_line_ended(self))
        return records_fail(self, "the line ends before the image's name");
    *name = self->line;
    while (is_blank(name->end[-1]))
        name->end--;
    return true;
}
