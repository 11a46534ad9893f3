// Decides which format a file has, and hands it to that reader.
#include "failure.h"
#include "formats/array_format.h"
#include "formats/image.h"
#include "formats/npy.h"
#include "formats/npy_header.h"
#include "formats/text_array.h"

#include <errno.h>
#include <iconv.h>

enum { SNIFF_SIZE = 4096, ICONV_CHUNK = 1 << 20 };

static span contents(const spool *file)
{
    return (span){file->bytes, file->bytes + file->size};
}

static bool is_utf16(span bytes)
{
    return span_starts_with(bytes, "\xff\xfe") || span_starts_with(bytes, "\xfe\xff");
}

// Text has no control characters but white space, and DOS's end-of-file mark or a terminal's
// escapes at worst.
static bool is_binary(span bytes)
{
    for (size_t i = 0; i < span_length(bytes) && i < SNIFF_SIZE; i++) {
        unsigned char c = (unsigned char)bytes.begin[i];
        if (c < '\t' || (c > '\r' && c < ' ' && c != '\x1a' && c != '\x1b'))
            return !is_utf16(bytes);
    }
    return false;
}

static bool check_not_packed(const spool *file)
{
    if (span_starts_with(contents(file), "PK\x03\x04"))
        return fail_input("%s is a zip archive, such as .npz or .xlsx; unzip it, or save the array "
                          "as .npy or CSV",
                          file->name);
    if (span_starts_with(contents(file), "\x1f\x8b\x08"))
        return fail_input("%s is compressed with gzip; unpack it, or pipe it through zcat",
                          file->name);
    return true;
}

static bool read_raw(spool *file, gpurun_type type, host_array *array)
{
    if (!type)
        return fail_input("%s is binary with no .npy header; give the type of raw data with --type",
                          file->name);
    size_t size = gpurun_type_size(type);
    if (file->size % size != 0)
        return fail_input("%s has %zu bytes, not a multiple of the %zu that one %s takes",
                          file->name, file->size, size, gpurun_type_name(type));
    array->type = type;
    array->count = file->size / size;
    array->shape = (array_shape){1, {array->count}};
    array_adopt(array, file, 0);
    return true;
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

static bool read_text(const spool *file, gpurun_type type, host_array *array)
{
    span text = contents(file);
    if (is_binary(text))
        return fail_input("%s is not UTF-8 text; raw data needs --type and a .bin or .raw name",
                          file->name);
    if (!is_utf16(text)) {
        span_take(&text, "\xef\xbb\xbf");
        return text_array_read(file->name, text, type, array);
    }
    spool utf8 = {.name = file->name};
    bool done =
        decode_utf16(file, &utf8) && text_array_read(file->name, contents(&utf8), type, array);
    spool_free(&utf8);
    return done;
}

static bool read_any(spool *file, array_encoding named, gpurun_type type, host_array *array)
{
    if (span_starts_with(contents(file), NPY_MAGIC))
        return npy_read(file, type, array);
    if (named == ARRAY_RAW) // any other first bytes may be data
        return read_raw(file, type, array);
    array_encoding image = image_encoding_of(contents(file));
    if (named == ARRAY_PNG || named == ARRAY_JPEG || named == ARRAY_PFM)
        return image_read(file, image ? image : named, type, array);
    if (image && named == ARRAY_UNKNOWN && !type) // with a type, it may be raw data
        return image_read(file, image, type, array);
    if (!check_not_packed(file))
        return false;
    if (named == ARRAY_NPY)
        return fail_input("%s is not a .npy file: %s", file->name,
                          file->size ? "it does not start with NumPy's magic string"
                                     : "it is empty");
    if (named == ARRAY_UNKNOWN && is_binary(contents(file)))
        return read_raw(file, type, array);
    return read_text(file, type, array);
}

// Other bytes would be added up as the numbers that they are.
static bool check_bools(const host_array *array, const char *name)
{
    uint8_t bits = 0;
    for (size_t i = 0; array->type == GPURUN_BOOL && i < array->count; i++)
        bits |= ((const uint8_t *)array->data)[i];
    return bits <= 1 || fail_input("%s is of type bool, but holds bytes other than 0 and 1", name);
}

bool array_load(const char *path, gpurun_type type, host_array *array)
{
    *array = (host_array){0};
    spool file = {.name = strcmp(path, "-") == 0 ? "stdin" : path};
    bool done = spool_load(&file, path) &&
                read_any(&file, array_format_of(path).encoding, type, array) &&
                check_bools(array, file.name);
    spool_free(&file);
    if (!done)
        array_free(array);
    return done;
}
