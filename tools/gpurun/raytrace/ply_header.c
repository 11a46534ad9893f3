#include "raytrace/ply_header.h"

#include "command.h"
#include "formats/number.h"

static gpurun_type type_named(span word)
{
    static const struct {
        const char *name, *sized_name;
        gpurun_type type;
    } types[] = {
        {"char", "int8", GPURUN_I8},      {"uchar", "uint8", GPURUN_U8},
        {"short", "int16", GPURUN_I16},   {"ushort", "uint16", GPURUN_U16},
        {"int", "int32", GPURUN_I32},     {"uint", "uint32", GPURUN_U32},
        {"long", "int64", GPURUN_I64},    {"ulong", "uint64", GPURUN_U64},
        {"float", "float32", GPURUN_F32}, {"double", "float64", GPURUN_F64},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (span_is(word, types[i].name) || span_is(word, types[i].sized_name))
            return types[i].type;
    return 0;
}

// These give what is wrong with the rest of the line, or NULL.
static const char *parse_format(span line, ply_header *header)
{
    span word = take_word(&line);
    header->encoding = span_is(word, "ascii")                  ? PLY_TEXT
                       : span_is(word, "binary_little_endian") ? PLY_LITTLE_ENDIAN
                       : span_is(word, "binary_big_endian")    ? PLY_BIG_ENDIAN
                                                               : 0;
    return header->encoding ? NULL : "the format is unknown";
}

static const char *parse_element(span line, ply_header *header)
{
    if (header->element_count == PLY_MAX_ELEMENTS)
        return "there are more than 32 kinds of element";
    ply_element *element = &header->elements[header->element_count++];
    *element =
        (ply_element){take_word(&line), .properties = header->properties + header->property_count};
    number count;
    bool valid =
        number_parse(take_word(&line), &count) && number_store(&count, GPURUN_U64, &element->count);
    return valid ? NULL : "an element needs a name and a count";
}

static const char *parse_property(span line, ply_header *header)
{
    if (header->element_count == 0)
        return "a property comes before any element";
    if (header->property_count == PLY_MAX_PROPERTIES)
        return "there are more than 512 properties";
    ply_property *property = &header->properties[header->property_count++];
    header->elements[header->element_count - 1].property_count++;
    span word = take_word(&line);
    bool is_list = span_is(word, "list");
    property->length_type = is_list ? type_named(take_word(&line)) : 0;
    property->type = type_named(is_list ? take_word(&line) : word);
    property->name = take_word(&line);
    bool valid =
        property->type && (property->length_type || !is_list) && !span_is_empty(property->name);
    return valid ? NULL : "a property needs a known type and a name";
}

bool ply_parse_header(const char *name, span *file, ply_header *header)
{
    span_take(file, "\xef\xbb\xbf");
    span line = take_line(file);
    if (!span_is(take_word(&line), "ply"))
        return fail_input(
            "%s is no mesh that gpurun reads: give PLY, .obj, .stl, .gltf, .glb or .npy", name);
    for (*header = (ply_header){.lines = 2}; !span_is_empty(*file); header->lines++) {
        line = take_line(file);
        span word = take_word(&line);
        if (span_is(word, "end_header"))
            return header->encoding || fail_input("%s has no format line", name);
        const char *fault = span_is(word, "format")     ? parse_format(line, header)
                            : span_is(word, "element")  ? parse_element(line, header)
                            : span_is(word, "property") ? parse_property(line, header)
                                                        : NULL; // comments, and lines like them
        if (fault)
            return fail_input("%s, line %zu: %s", name, header->lines, fault);
    }
    return fail_input("%s has no end_header line", name);
}
