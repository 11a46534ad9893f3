// PLY, as text or in either byte order, with faces or triangle strips. Other elements and
// properties are passed over.
#include "formats/element.h"
#include "formats/number.h"
#include "raytrace/mesh.h"
#include "raytrace/ply_header.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    ply_header header;
    span rest, line; // of the file, and of the line of text that holds this record
    const ply_element *element;
    uint64_t record;
    spool vertices, corners, *triangles;
} reader;

static bool refuse(const reader *self, const char *fault)
{
    char line[48] = "";
    if (self->header.encoding == PLY_TEXT)
        snprintf(line, sizeof line, ", line %zu", self->header.lines);
    return fail_input("%s%s, %.*s %" PRIu64 " of %" PRIu64 ": %s", self->name, line,
                      (int)fmin(32, (double)span_length(self->element->name)),
                      self->element->name.begin, self->record + 1, self->element->count, fault);
}

static bool read_text(reader *self, double *value)
{
    span word = take_word(&self->line);
    number parsed;
    if (span_is_empty(word))
        return refuse(self, "there are fewer values than the header says");
    return (number_parse(word, &parsed) && number_store(&parsed, GPURUN_F64, value)) ||
           refuse(self, "a value is no number");
}

static bool read_value(reader *self, gpurun_type type, double *value)
{
    if (self->header.encoding == PLY_TEXT)
        return read_text(self, value);
    _Alignas(8) char bytes[8];
    size_t size = gpurun_type_size(type);
    if (span_length(self->rest) < size)
        return refuse(self, "the file is cut short");
    bool swaps =
        (self->header.encoding == PLY_BIG_ENDIAN) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    for (size_t i = 0; i < size; i++)
        bytes[i] = self->rest.begin[swaps ? size - 1 - i : i];
    self->rest.begin += size;
    *value = element_load_real(type, bytes);
    return true;
}

// Passes over blank lines. False at the end of the file.
static bool next_line(reader *self)
{
    while (!span_is_empty(self->rest)) {
        span copy = self->line = take_line(&self->rest);
        self->header.lines++;
        if (!span_is_empty(take_word(&copy)))
            return true;
    }
    return false;
}

// A strip's triangles alternate in direction, and -1 starts a new strip.
static bool add_corner(reader *self, double index, bool in_strip)
{
    spool *list = &self->corners;
    if (in_strip && index == -1) {
        list->size = 0;
        return true;
    }
    if (!(index >= 0 && index < (double)self->vertices.size / sizeof(float[3]) &&
          index == floor(index)))
        return refuse(self, "it names a vertex that the file does not have");
    if (!spool_reserve(list, sizeof(float *)))
        return false;
    const float **corners = (const float **)list->bytes;
    size_t last = list->size / sizeof *corners;
    corners[last] = (const float *)self->vertices.bytes + 3 * (size_t)index;
    list->size += sizeof *corners;
    return !in_strip || last < 2 ||
           triangles_add(self->triangles, corners[last - 2 + last % 2],
                         corners[last - 1 - last % 2], corners[last]);
}

static bool names_corners(const ply_property *property)
{
    return property->length_type &&
           (span_is(property->name, "vertex_indices") || span_is(property->name, "vertex_index"));
}

typedef enum { SKIP, VERTICES, FACES, STRIPS } purpose;

static bool read_list(reader *self, const ply_property *property, purpose use)
{
    double length = 0, value = 0;
    if (!read_value(self, property->length_type, &length))
        return false;
    if (!(length >= 0 && length == floor(length) && length <= UINT32_MAX))
        return refuse(self, "a list has an impossible length");
    bool wanted = use >= FACES && names_corners(property);
    self->corners.size = 0;
    for (uint64_t i = 0; i < (uint64_t)length; i++)
        if (!read_value(self, property->type, &value) ||
            (wanted && !add_corner(self, value, use == STRIPS)))
            return false;
    return !wanted || use == STRIPS ||
           triangles_add_polygon(self->triangles, (const float **)self->corners.bytes,
                                 (size_t)length);
}

// 0, 1 or 2 for x, y or z, and else 3.
static int axis_of(const ply_property *property)
{
    int letter = span_length(property->name) == 1 && !property->length_type
                     ? *property->name.begin | 0x20
                     : 0;
    return letter >= 'x' && letter <= 'z' ? letter - 'x' : 3;
}

static bool read_record(reader *self, purpose use)
{
    bool is_text = self->header.encoding == PLY_TEXT;
    if (is_text && !next_line(self))
        return refuse(self, "the file is cut short");
    double xyz[4] = {0};
    for (unsigned i = 0; i < self->element->property_count; i++) {
        const ply_property *property = &self->element->properties[i];
        if (!(property->length_type ? read_list(self, property, use)
                                    : read_value(self, property->type, &xyz[axis_of(property)])))
            return false;
    }
    if (is_text && !span_is_empty(take_word(&self->line)))
        return refuse(self, "there are more values than the header says");
    if (use != VERTICES)
        return true;
    if (!spool_reserve(&self->vertices, sizeof(float[3])))
        return false;
    vector_store((vector){xyz[0], xyz[1], xyz[2]},
                 (float *)(self->vertices.bytes + self->vertices.size));
    self->vertices.size += sizeof(float[3]);
    return true;
}

static purpose purpose_of(const ply_element *element)
{
    return span_is(element->name, "vertex")      ? VERTICES
           : span_is(element->name, "face")      ? FACES
           : span_is(element->name, "tristrips") ? STRIPS
                                                 : SKIP;
}

static bool check_element(const reader *self, const ply_element *element)
{
    unsigned axes = 0, lists = 0;
    for (unsigned i = 0; i < element->property_count; i++) {
        axes |= 1U << axis_of(&element->properties[i]);
        lists += names_corners(&element->properties[i]);
    }
    if (purpose_of(element) == VERTICES && (axes & 7) != 7)
        return fail_input("the vertices of %s lack x, y or z", self->name);
    if (purpose_of(element) >= FACES && element->count && lists != 1)
        return fail_input("the faces of %s need one list of vertex_indices", self->name);
    return true;
}

// Faces may come before the vertices. So the first pass takes only vertices, and stops after them.
static bool read_elements(reader *self, bool vertices_only)
{
    for (unsigned i = 0; i < self->header.element_count; i++) {
        const ply_element *element = self->element = &self->header.elements[i];
        purpose use = purpose_of(element);
        if (!check_element(self, element))
            return false;
        for (self->record = 0; element->property_count && self->record < element->count;
             self->record++)
            if (!read_record(self, (use == VERTICES) == vertices_only ? use : SKIP))
                return false;
        if (vertices_only && use == VERTICES)
            return true;
    }
    if (vertices_only)
        return fail_input("%s has no vertex element", self->name);
    // Padding is harmless. Anything else means that a count is wrong, and triangles would be lost.
    for (const char *byte = self->rest.begin; byte < self->rest.end; byte++)
        if ((unsigned char)*byte > ' ')
            return fail_input("%s holds more data than its header says", self->name);
    return true;
}

bool ply_read(const spool *file, spool *triangles)
{
    reader self = {
        .name = file->name,
        .rest = {file->bytes, file->bytes + file->size},
        .vertices.name = file->name,
        .corners.name = file->name,
        .triangles = triangles,
    };
    if (!ply_parse_header(self.name, &self.rest, &self.header))
        return false;
    span data = self.rest;
    size_t lines = self.header.lines;
    bool done = read_elements(&self, true);
    // If the vertices came first, as is usual, the second pass carries on after them.
    if (self.element == self.header.elements)
        self.header.elements[0].count = 0;
    else
        self.rest = data, self.header.lines = lines;
    done = done && read_elements(&self, false);
    spool_free(&self.vertices);
    spool_free(&self.corners);
    return done;
}
