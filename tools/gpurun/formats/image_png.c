// PNG, through libpng. Reading avoids its simplified interface, which applies gamma.
#include "failure.h"
#include "formats/image.h"

#if HAVE_PNG
#include <png.h>

enum { DEFLATE_MAX_RATIO = 1032 };

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    span *rest = png_get_io_ptr(png);
    if (span_length(*rest) < size)
        png_error(png, "it is cut short");
    memcpy(to, rest->begin, size);
    rest->begin += size;
}

static void on_error(png_structp png, png_const_charp message)
{
    const spool *pixels = png_get_error_ptr(png);
    failure_record(EXIT_BAD_INPUT, "%s is not a valid PNG: %s", pixels->name, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

// Indices past the palette's end are black. False if it has a colour.
static bool read_greys(png_structp png, png_infop info, uint8_t greys[PNG_MAX_PALETTE_LENGTH])
{
    png_colorp palette = NULL;
    int count = 0;
    png_get_PLTE(png, info, &palette, &count);
    for (int i = 0; i < count; i++) {
        if (palette[i].red != palette[i].green || palette[i].red != palette[i].blue)
            return false;
        greys[i] = palette[i].red;
    }
    return true;
}

static bool read_pixels(png_structp png, png_infop info, size_t file_size, image_layout *layout,
                        spool *pixels)
{
    png_read_info(png, info);
    size_t height = png_get_image_height(png, info);
    if (png_get_rowbytes(png, info) * height / DEFLATE_MAX_RATIO > file_size)
        png_error(png, "it is too short for the size in its header");

    uint8_t greys[PNG_MAX_PALETTE_LENGTH] = {0};
    bool grey_palette =
        png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE && read_greys(png, info, greys);
    if (grey_palette)
        png_set_packing(png);
    else
        png_set_expand(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    *layout = (image_layout){png_get_bit_depth(png, info) == 16 ? GPURUN_U16 : GPURUN_U8,
                             png_get_image_width(png, info), height, png_get_channels(png, info)};
    if (!image_reserve(layout, pixels))
        return false;

    uint8_t *bytes = (uint8_t *)pixels->bytes;
    for (size_t row = 0; row < passes * height; row++)
        png_read_row(png, bytes + row % height * image_row_size(layout), NULL);
    for (size_t i = 0; grey_palette && i < height * layout->width; i++)
        bytes[i] = greys[bytes[i]];
    return true;
}

static bool try_reading(png_structp png, png_infop info, span *bytes, image_layout *layout,
                        spool *pixels)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, bytes, read_bytes);
    return read_pixels(png, info, span_length(*bytes), layout, pixels);
}

bool image_decode_png(span bytes, image_layout *layout, spool *pixels)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, pixels, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool done = info ? try_reading(png, info, &bytes, layout, pixels)
                     : fail_input("cannot read %s: out of memory", pixels->name);
    png_destroy_read_struct(&png, &info, NULL);
    return done;
}

bool image_encode_png(const image_layout *layout, const spool *pixels, FILE *stream)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)layout->width,
        .height = (png_uint_32)layout->height,
        .format = layout->channels == 1   ? PNG_FORMAT_GRAY
                  : layout->channels == 3 ? PNG_FORMAT_RGB
                                          : PNG_FORMAT_RGBA,
        .flags = PNG_IMAGE_FLAG_FAST,
    };
    return png_image_write_to_stdio(&image, stream, 0, pixels->bytes, 0, NULL) || ferror(stream) ||
           fail_input("cannot write %s: %s", pixels->name, image.message);
}

#else

bool image_decode_png(span bytes, image_layout *layout, spool *pixels)
{
    (void)bytes, (void)layout;
    return fail_input("%s is a PNG, and this gpurun was built without libpng", pixels->name);
}

bool image_encode_png(const image_layout *layout, const spool *pixels, FILE *stream)
{
    (void)layout, (void)pixels, (void)stream;
    return false; // image_layout_for has refused
}

#endif
