// A run of bytes inside a mapped file, which has no terminating zero.
#ifndef CLI_SPAN_H
#define CLI_SPAN_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *begin, *end;
} span;

static inline size_t span_length(span text)
{
    return (size_t)(text.end - text.begin);
}

static inline bool span_is_empty(span text)
{
    return text.begin == text.end;
}

static inline const char *span_find(span text, char wanted)
{
    return memchr(text.begin, wanted, span_length(text));
}

static inline bool span_starts_with(span text, const char *prefix)
{
    return span_length(text) >= strlen(prefix) && memcmp(text.begin, prefix, strlen(prefix)) == 0;
}

// Compares in any letter case.
static inline bool span_is(span text, const char *word)
{
    return span_length(text) == strlen(word) && strncasecmp(text.begin, word, strlen(word)) == 0;
}

// Steps over `prefix` if the text starts with it.
static inline bool span_take(span *text, const char *prefix)
{
    bool found = span_starts_with(*text, prefix);
    if (found)
        text->begin += strlen(prefix);
    return found;
}

static inline bool span_starts_with_digit(span text)
{
    return !span_is_empty(text) && *text.begin >= '0' && *text.begin <= '9';
}

// Without its LF, CRLF or CR.
static inline span take_line(span *text)
{
    span line = {text->begin, text->begin};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->begin = line.end;
    span_take(text, "\r");
    span_take(text, "\n");
    return line;
}

// Empty if only white space is left.
static inline span take_word(span *line)
{
    while (!span_is_empty(*line) && isspace((unsigned char)*line->begin))
        line->begin++;
    span word = {line->begin, line->begin};
    while (word.end < line->end && !isspace((unsigned char)*word.end))
        word.end++;
    line->begin = word.end;
    return word;
}

#endif
