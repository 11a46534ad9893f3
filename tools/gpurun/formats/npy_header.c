#include "formats/npy_header.h"

#include "failure.h"

#include <ctype.h>

enum {
    MAGIC_SIZE = sizeof NPY_MAGIC - 1,
    ALIGNMENT = 64,
    NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>',
};

static const char *const type_codes[] = {
    [GPURUN_BOOL] = "b1", [GPURUN_I8] = "i1",  [GPURUN_U8] = "u1",  [GPURUN_I16] = "i2",
    [GPURUN_U16] = "u2",  [GPURUN_I32] = "i4", [GPURUN_U32] = "u4", [GPURUN_I64] = "i8",
    [GPURUN_U64] = "u8",  [GPURUN_F16] = "f2", [GPURUN_F32] = "f4", [GPURUN_F64] = "f8",
};

typedef struct {
    const char *name;
    span rest;
    npy_header *header;
} parser;

static bool damaged(const parser *in, const char *expected)
{
    return fail_input("%s: the .npy header is damaged: expected %s", in->name, expected);
}

// Skips white space, then `token` if that is next.
static bool take(parser *in, const char *token)
{
    while (!span_is_empty(in->rest) && isspace((unsigned char)*in->rest.begin))
        in->rest.begin++;
    return span_take(&in->rest, token);
}

static bool take_string(parser *in, span *string)
{
    if (!take(in, "'") && !take(in, "\"") && !take(in, "u'"))
        return false;
    *string = (span){in->rest.begin, span_find(in->rest, in->rest.begin[-1])};
    if (!string->end)
        return false;
    in->rest.begin = string->end + 1;
    return true;
}

static const char *unsupported_kind(span code)
{
    switch (span_is_empty(code) ? 0 : *code.begin) {
    case 'c':
        return "complex numbers";
    case 'V':
        return "records";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates and times";
    default:
        return "elements of this type";
    }
}

static bool parse_type(parser *in)
{
    if (take(in, "["))
        return fail_input("%s: record (structured) arrays are not supported; save one field",
                          in->name);
    span descr;
    if (!take_string(in, &descr))
        return damaged(in, "a type after 'descr'");

    span code = descr;
    if (span_take(&code, "<") || span_take(&code, ">"))
        in->header->swapped = *descr.begin != NATIVE_ORDER;
    else if (!span_take(&code, "|"))
        span_take(&code, "=");
    for (gpurun_type type = GPURUN_BOOL; type <= GPURUN_F64; type++) {
        if (type_codes[type] && span_length(code) == 2 && span_take(&code, type_codes[type])) {
            in->header->type = type;
            return true;
        }
    }
    return fail_input("%s: %s ('%.*s') are not supported, only bool, integers and floats of up to "
                      "64 bits",
                      in->name, unsupported_kind(code), (int)span_length(descr), descr.begin);
}

static bool parse_order(parser *in)
{
    in->header->fortran_order = take(in, "True");
    return in->header->fortran_order || take(in, "False") ||
           damaged(in, "True or False after 'fortran_order'");
}

static bool parse_extent(parser *in, size_t *extent)
{
    if (take(in, "-"))
        return fail_input("%s: impossible shape: an extent is negative", in->name);
    if (!span_starts_with_digit(in->rest))
        return damaged(in, "a whole number in the shape");
    for (*extent = 0; span_starts_with_digit(in->rest); in->rest.begin++)
        if (__builtin_mul_overflow(*extent, 10, extent) ||
            __builtin_add_overflow(*extent, *in->rest.begin - '0', extent))
            return fail_input("%s: impossible shape: an extent is too large", in->name);
    take(in, "L"); // Python 2's long integers
    return true;
}

static bool parse_shape(parser *in)
{
    array_shape *shape = &in->header->shape;
    if (!take(in, "("))
        return damaged(in, "a tuple after 'shape'");
    for (shape->rank = 0; !take(in, ")");) {
        if (shape->rank == ARRAY_MAX_RANK)
            return fail_input("%s: impossible shape: more than %d dimensions", in->name,
                              ARRAY_MAX_RANK);
        if (!parse_extent(in, &shape->extent[shape->rank++]))
            return false;
        if (!take(in, ","))
            return take(in, ")") || damaged(in, "',' or ')' in the shape");
    }
    return true;
}

static const struct {
    const char *key;
    bool (*parse)(parser *);
} fields[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

enum { FIELD_COUNT = sizeof fields / sizeof *fields };

static bool parse_field(parser *in, bool seen[FIELD_COUNT])
{
    span key;
    if (take_string(in, &key) && take(in, ":")) {
        for (int i = 0; i < FIELD_COUNT; i++) {
            if (span_is(key, fields[i].key) && !seen[i]) {
                seen[i] = true;
                return fields[i].parse(in);
            }
        }
    }
    return damaged(in, "'descr', 'fortran_order' and 'shape', once each");
}

static bool parse_dictionary(parser *in)
{
    bool seen[FIELD_COUNT] = {false};
    if (!take(in, "{"))
        return damaged(in, "'{'");
    for (int i = 0; i < FIELD_COUNT; i++) {
        if (!parse_field(in, seen))
            return false;
        take(in, ",");
    }
    if (!take(in, "}"))
        return damaged(in, "'}'");
    // Anything else here would mean that the header's length, and so the data's start, is wrong.
    take(in, "");
    return span_is_empty(in->rest) || damaged(in, "only padding after '}'");
}

static bool cut_short(const char *name, span file)
{
    return fail_input("%s is cut short: it ends inside the .npy header, after %zu bytes", name,
                      span_length(file));
}

bool npy_header_parse(const char *name, span file, npy_header *header)
{
    if (span_length(file) < MAGIC_SIZE + 2 + sizeof(uint32_t))
        return cut_short(name, file);
    const uint8_t *version = (const uint8_t *)file.begin + MAGIC_SIZE;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return fail_input("%s: .npy version %d.%d is not supported, only 1.0, 2.0 and 3.0", name,
                          version[0], version[1]);

    size_t length_size = version[0] == 1 ? 2 : 4;
    size_t start = MAGIC_SIZE + 2 + length_size;
    size_t length = 0;
    for (size_t i = 0; i < length_size; i++)
        length |= (size_t)version[2 + i] << 8 * i;
    if (length > span_length(file) - start)
        return cut_short(name, file);

    *header = (npy_header){.size = start + length};
    return parse_dictionary(
        &(parser){name, {file.begin + start, file.begin + header->size}, header});
}

void npy_header_write(FILE *stream, gpurun_type type, const array_shape *shape)
{
    // Even the highest rank stays far below the 64 KiB that version 1 allows.
    char text[ARRAY_MAX_RANK * sizeof "18446744073709551615, " + 64];
    int length = snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                          gpurun_type_size(type) == 1 ? '|' : NATIVE_ORDER, type_codes[type]);
    for (int axis = 0; axis < shape->rank; axis++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%s%zu", axis ? ", " : "",
                           shape->extent[axis]);
    length += snprintf(text + length, sizeof text - (size_t)length, "%s), }",
                       shape->rank == 1 ? "," : "");

    int start = MAGIC_SIZE + 2 + 2;
    int padded = (start + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start;
    fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
}
