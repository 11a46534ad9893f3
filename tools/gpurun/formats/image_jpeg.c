// JPEG, through libjpeg.
#include "failure.h"
#include "formats/image.h"

#if HAVE_JPEG
#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

// Huffman codes take at least a bit for each block of 8x8, which subsampling may stretch fourfold.
enum { MOST_PIXELS_A_BYTE = 8 * 64 * 4 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    const char *name;
} decoder;

static void on_error(j_common_ptr jpeg)
{
    decoder *self = (decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    failure_record(EXIT_BAD_INPUT, "cannot read %s as JPEG: %s", self->name, message);
    longjmp(self->escape, 1);
}

// libjpeg only warns of damaged or missing data, and makes the pixels up.
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_NOT_SEQUENTIAL && code != JWRN_ADOBE_XFORM)
        on_error(jpeg);
}

static bool try_reading(decoder *self, span bytes, image_layout *layout, spool *pixels)
{
    j_decompress_ptr jpeg = &self->jpeg;
    if (setjmp(self->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, (const unsigned char *)bytes.begin, span_length(bytes));
    jpeg_read_header(jpeg, TRUE);
    bool grey = jpeg->num_components == 1;
    jpeg->out_color_space = grey ? JCS_GRAYSCALE : JCS_RGB;
    *layout = (image_layout){GPURUN_U8, jpeg->image_width, jpeg->image_height, grey ? 1 : 3};
    if (!jpeg->arith_code &&
        layout->width * layout->height / MOST_PIXELS_A_BYTE > span_length(bytes))
        return fail_input("%s is too short for the %zux%zu pixels in its header", self->name,
                          layout->width, layout->height);
    if (!image_reserve(layout, pixels))
        return false;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)pixels->bytes + jpeg->output_scanline * image_row_size(layout);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return true;
}

bool image_decode_jpeg(span bytes, image_layout *layout, spool *pixels)
{
    decoder self = {.name = pixels->name};
    self.jpeg.err = jpeg_std_error(&self.errors);
    self.errors.error_exit = on_error;
    self.errors.emit_message = on_message;
    bool done = try_reading(&self, bytes, layout, pixels);
    jpeg_destroy_decompress(&self.jpeg);
    return done;
}

#else

bool image_decode_jpeg(span bytes, image_layout *layout, spool *pixels)
{
    (void)bytes, (void)layout;
    return fail_input("%s is a JPEG, and this gpurun was built without libjpeg", pixels->name);
}

#endif
