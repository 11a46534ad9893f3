// Lines and words, taken from the front of a mesh's text.
#ifndef CLI_RAYTRACE_WORDS_H
#define CLI_RAYTRACE_WORDS_H

#include "formats/span.h"

#include <ctype.h>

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
