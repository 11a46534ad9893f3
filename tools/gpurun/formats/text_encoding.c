#include "formats/text_encoding.h"

#include "failure.h"

#include <errno.h>
#include <iconv.h>

enum { SNIFF_SIZE = 4096, ICONV_CHUNK = 1 << 20 };

static bool is_utf16(span bytes)
{
    return span_starts_with(bytes, "\xff\xfe") || span_starts_with(bytes, "\xfe\xff");
}

// Text has no control characters but white space, and DOS's end-of-file mark or a terminal's
// escapes at worst.
bool text_is_binary(span bytes)
{
    for (size_t i = 0; i < span_length(bytes) && i < SNIFF_SIZE; i++) {
        unsigned char c = (unsigned char)bytes.begin[i];
        if (c < '\t' || (c > '\r' && c < ' ' && c != '\x1a' && c != '\x1b'))
            return !is_utf16(bytes);
    }
    return false;
}

static bool decode_utf16(const spool *file, spool *utf8)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return fail_input("%s is UTF-16; save it as UTF-8", file->name);
    char *from = file->bytes;
    size_t left = file->size;
    bool valid = true;
    while (valid && left > 0 && spool_reserve(utf8, ICONV_CHUNK)) {
        char *to = utf8->bytes + utf8->size;
        size_t room = ICONV_CHUNK;
        valid = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == E2BIG;
        utf8->size += ICONV_CHUNK - room;
    }
    iconv_close(converter);
    if (!valid)
        return fail_input("%s starts as UTF-16 text, but byte %zu is not", file->name,
                          file->size - left);
    return left == 0;
}

bool text_decode(const spool *file, spool *utf8, span *text)
{
    *text = (span){file->bytes, file->bytes + file->size};
    if (is_utf16(*text)) {
        if (!decode_utf16(file, utf8))
            return false;
        *text = (span){utf8->bytes, utf8->bytes + utf8->size};
    }
    span_take(text, "\xef\xbb\xbf");
    return true;
}
