// Decides which format a file has, and hands it to that reader.
#include "failure.h"
#include "formats/array_format.h"
#include "formats/image.h"
#include "formats/npy.h"
#include "formats/npy_header.h"
#include "formats/text_array.h"
#include "formats/text_encoding.h"

static span contents(const spool *file)
{
    return (span){file->bytes, file->bytes + file->size};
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

static bool read_text(const spool *file, gpurun_type type, host_array *array)
{
    span text = contents(file);
    if (text_is_binary(text))
        return fail_input("%s is not UTF-8 text; raw data needs --type and a .bin or .raw name",
                          file->name);
    spool utf8 = {.name = file->name};
    bool done = text_decode(file, &utf8, &text) && text_array_read(file->name, text, type, array);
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
    if (array_encoding_is_image(named))
        return image_read(file, image ? image : named, type, array);
    if (image && named == ARRAY_UNKNOWN && !type) // with a type, it may be raw data
        return image_read(file, image, type, array);
    if (!check_not_packed(file))
        return false;
    if (named == ARRAY_NPY)
        return fail_input("%s is not a .npy file: %s", file->name,
                          file->size ? "it does not start with NumPy's magic string"
                                     : "it is empty");
    if (named == ARRAY_UNKNOWN && text_is_binary(contents(file)))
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

static bool check_picture(const spool *file, array_encoding named)
{
    return span_starts_with(contents(file), NPY_MAGIC) || image_encoding_of(contents(file)) ||
           array_encoding_is_image(named) ||
           fail_input("%s is not a PNG, JPEG, PFM or .npy file; convert it to one", file->name);
}

static bool load(const char *path, gpurun_type type, bool picture, host_array *array)
{
    *array = (host_array){0};
    spool file = {.name = strcmp(path, "-") == 0 ? "stdin" : path};
    array_encoding named = array_format_of(path).encoding;
    bool done = spool_load(&file, path) && (!picture || check_picture(&file, named)) &&
                read_any(&file, named, type, array) && check_bools(array, file.name);
    spool_free(&file);
    if (!done)
        array_free(array);
    return done;
}

bool array_load(const char *path, gpurun_type type, host_array *array)
{
    return load(path, type, false, array);
}

bool array_load_picture(const char *path, host_array *array)
{
    return load(path, 0, true, array);
}
