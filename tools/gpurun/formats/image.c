#include "formats/image.h"

#include "failure.h"
#include "formats/colour_map.h"

#include <math.h>
#include <stdlib.h>

array_encoding image_encoding_of(span bytes)
{
    if (span_starts_with(bytes, "\x89PNG\r\n\x1a\n"))
        return ARRAY_PNG;
    if (span_starts_with(bytes, "\xff\xd8\xff"))
        return ARRAY_JPEG;
    return ARRAY_UNKNOWN; // a PFM starts as text does, so only its name tells
}

static bool check_size(const char *name, const image_layout *layout)
{
    return (layout->width > 0 && layout->height > 0 &&
            layout->width <= IMAGE_MAX_PIXELS / layout->height) ||
           fail_input("%s: an image of %zux%zu is not supported; it must have 1 to %d pixels", name,
                      layout->width, layout->height, IMAGE_MAX_PIXELS);
}

bool image_reserve(const image_layout *layout, spool *pixels)
{
    return check_size(pixels->name, layout) &&
           spool_reserve(pixels, layout->height * image_row_size(layout));
}

bool image_read(const spool *file, array_encoding encoding, gpurun_type type, host_array *array)
{
    span bytes = {file->bytes, file->bytes + file->size};
    spool pixels = {.name = file->name};
    image_layout layout = {0};
    bool done = encoding == ARRAY_PNG    ? image_decode_png(bytes, &layout, &pixels)
                : encoding == ARRAY_JPEG ? image_decode_jpeg(bytes, &layout, &pixels)
                                         : image_decode_pfm(bytes, &layout, &pixels);
    if (done && type && type != layout.type)
        done = fail_input("%s holds %s, not %s; an image is not converted", file->name,
                          gpurun_type_name(layout.type), gpurun_type_name(type));
    if (done) {
        array->type = layout.type;
        array->shape = (array_shape){2, {layout.height, layout.width}};
        if (layout.channels > 1)
            array->shape.extent[array->shape.rank++] = layout.channels;
        array->count = layout.height * layout.width * layout.channels;
        array_adopt(array, &pixels, 0);
    }
    spool_free(&pixels);
    return done;
}

bool image_layout_for(const char *path, array_encoding encoding, gpurun_type type,
                      const array_shape *shape, image_layout *layout)
{
    size_t channels = shape->rank == 2 ? 1 : shape->rank == 3 ? shape->extent[2] : 0;
    bool plain = channels == 1 || channels == 3;
    if (encoding == ARRAY_PNG && !HAVE_PNG)
        return fail_input("cannot write %s: this gpurun was built without libpng", path);
    if (encoding == ARRAY_PNG && !(type == GPURUN_U8 && (plain || channels == 4)) &&
        !(type == GPURUN_F32 && channels == 1))
        return fail_input(
            "cannot write %s: a PNG holds u8 of shape (H, W), (H, W, 3) or "
            "(H, W, 4), or a heat map of f32 of shape (H, W); save this array as .npy",
            path);
    if (encoding == ARRAY_PFM && !(type == GPURUN_F32 && plain))
        return fail_input("cannot write %s: a PFM holds f32 of shape (H, W) or (H, W, 3); save "
                          "this array as .npy",
                          path);
    *layout = (image_layout){type, shape->extent[1], shape->extent[0], channels};
    return check_size(path, layout);
}

static int compare_floats(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

// A few outliers must not take most of the colours, so the range is that of a sample's middle 96%.
static void find_range(const float *values, size_t count, double *low, double *high)
{
    enum { SAMPLES = 8192 };
    float sample[SAMPLES] = {0};
    size_t finite = 0, taken = 0;
    for (size_t i = 0; i < count; i++)
        finite += isfinite(values[i]) != 0;
    for (size_t i = 0, seen = 0; i < count; i++)
        if (isfinite(values[i]) && seen++ % (finite / SAMPLES + 1) == 0)
            sample[taken++] = values[i];
    qsort(sample, taken, sizeof *sample, compare_floats);
    *low = sample[taken / 50];
    *high = sample[taken ? taken - 1 - taken / 50 : 0];
}

// In place: a colour is shorter than the float that it replaces. What is not finite is black.
static void paint_heat_map(char *pixels, size_t count)
{
    double low, high;
    find_range((const float *)pixels, count, &low, &high);
    for (size_t i = 0; i < count; i++) {
        float value;
        uint8_t colour[3] = {0};
        memcpy(&value, pixels + i * sizeof value, sizeof value);
        if (isfinite(value))
            colour_map((value - low) / (high - low), colour);
        memcpy(pixels + i * sizeof colour, colour, sizeof colour);
    }
}

bool image_write(array_encoding encoding, image_layout layout, spool *pixels, FILE *stream)
{
    if (encoding == ARRAY_PFM) {
        image_encode_pfm(&layout, pixels, stream);
        return true;
    }
    if (layout.type == GPURUN_F32) {
        paint_heat_map(pixels->bytes, layout.width * layout.height);
        layout = (image_layout){GPURUN_U8, layout.width, layout.height, 3};
    }
    return image_encode_png(&layout, pixels, stream);
}
