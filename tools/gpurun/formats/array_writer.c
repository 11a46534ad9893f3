#include "failure.h"
#include "formats/array_format.h"
#include "formats/element.h"
#include "formats/image.h"
#include "formats/npy_header.h"
#include "formats/output_file.h"

#include <stdlib.h>

struct array_writer {
    output_file file;
    array_format format;
    gpurun_type type;
    size_t count, written;
    size_t columns; // of text
    image_layout image;
    spool pixels; // an image is encoded when it is complete
};

bool array_writer_open(const char *path, gpurun_type type, const array_shape *shape,
                       array_writer **writer)
{
    *writer = NULL;
    array_format format = array_format_of(path);
    if (format.encoding == ARRAY_UNKNOWN && output_file_is_direct(path))
        format.encoding = ARRAY_NPY;
    if (format.encoding == ARRAY_UNKNOWN || format.encoding == ARRAY_JPEG)
        return fail_input("cannot write an array to %s: the name must end in .npy, .bin, .raw, "
                          ".txt, .csv or .tsv, or for an image in .png or .pfm",
                          path);
    size_t count;
    if (!array_shape_count(shape, type, &count))
        return fail_input("cannot write %s: the array is too large", path);
    array_writer *out = malloc(sizeof *out);
    if (!out)
        return fail_input("cannot write %s: out of memory", path);

    size_t columns = shape->rank >= 2 ? shape->extent[shape->rank - 1] : 1;
    *out = (array_writer){.format = format, .type = type, .count = count, .columns = columns};
    out->pixels.name = out->file.name;
    if ((array_encoding_is_image(format.encoding) &&
         !image_layout_for(path, format.encoding, type, shape, &out->image)) ||
        !output_file_open(&out->file, path)) {
        array_writer_close(out);
        return false;
    }
    if (format.encoding == ARRAY_NPY)
        npy_header_write(out->file.stream, type == GPURUN_BF16 ? GPURUN_F32 : type, shape);
    *writer = out;
    return true;
}

static void write_text(const array_writer *writer, const char *elements, size_t count)
{
    FILE *stream = writer->file.stream;
    size_t size = gpurun_type_size(writer->type);
    for (size_t i = 0; i < count && !ferror_unlocked(stream); i++) {
        char text[ELEMENT_TEXT_SIZE];
        size_t length = element_format(writer->type, elements + i * size, text);
        bool ends_row = (writer->written + i + 1) % writer->columns == 0;
        text[length] = (char)(ends_row ? '\n' : writer->format.separator);
        fwrite_unlocked(text, 1, length + 1, stream);
    }
}

// NumPy has no bf16.
static void write_widened(FILE *stream, const uint16_t *elements, size_t count)
{
    enum { BATCH = 16384 };
    float wide[BATCH];
    for (size_t done = 0; done < count && !ferror(stream); done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        for (size_t i = 0; i < batch; i++)
            wide[i] = bf16_to_float(elements[done + i]);
        fwrite(wide, sizeof *wide, batch, stream);
    }
}

static bool write_image(array_writer *writer, const void *elements, size_t count)
{
    spool *pixels = &writer->pixels;
    if (!spool_append(pixels, elements, count * gpurun_type_size(writer->type)))
        return false;
    if (writer->written + count < writer->count)
        return true;
    return image_write(writer->format.encoding, writer->image, pixels, writer->file.stream);
}

bool array_writer_append(array_writer *writer, const void *elements, size_t count)
{
    if (count > writer->count - writer->written)
        return fail_input("cannot write %s: more than the %zu elements of its shape were given",
                          writer->file.name, writer->count);
    bool written = true;
    if (writer->format.encoding == ARRAY_TEXT)
        write_text(writer, elements, count);
    else if (writer->format.encoding == ARRAY_NPY && writer->type == GPURUN_BF16)
        write_widened(writer->file.stream, elements, count);
    else if (count > 0 && array_encoding_is_image(writer->format.encoding))
        written = write_image(writer, elements, count);
    else if (count > 0)
        fwrite(elements, gpurun_type_size(writer->type), count, writer->file.stream);
    writer->written += count;
    return written && output_file_check(&writer->file);
}

bool array_writers_commit(array_writer *const *writers, size_t count)
{
    output_file *first = NULL, **link = &first;
    for (size_t i = 0; i < count; i++) {
        array_writer *writer = writers[i];
        if (!writer)
            continue;
        if (writer->written < writer->count)
            return fail_input("cannot write %s: only %zu of its %zu elements were given",
                              writer->file.name, writer->written, writer->count);
        *link = &writer->file;
        link = &writer->file.sibling;
    }
    return !first || output_file_commit(first);
}

bool array_writer_commit(array_writer *writer)
{
    return array_writers_commit(&writer, 1);
}

void array_writer_close(array_writer *writer)
{
    if (!writer)
        return;
    output_file_close(&writer->file);
    spool_free(&writer->pixels);
    free(writer);
}
