// From a file's bytes to UTF-8.
#ifndef CLI_TEXT_ENCODING_H
#define CLI_TEXT_ENCODING_H

#include "formats/span.h"
#include "formats/spool.h"

bool text_is_binary(span bytes);

// The file's text, with no byte order mark. UTF-16 is converted into the empty spool `utf8`.
bool text_decode(const spool *file, spool *utf8, span *text);

#endif
