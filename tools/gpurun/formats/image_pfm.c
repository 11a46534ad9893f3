// Portable float maps: "Pf" (grey) or "PF" (RGB), the width, the height, a scale whose sign gives
// the byte order, one more byte, and the rows from the bottom up.
#include "failure.h"
#include "formats/image.h"
#include "formats/number.h"
#include "formats/reorder.h"

static const bool little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

static bool take_number(span *rest, gpurun_type type, void *element)
{
    number value;
    return number_parse(take_word(rest), &value) && number_store(&value, type, element);
}

bool image_decode_pfm(span bytes, image_layout *layout, spool *pixels)
{
    size_t channels = span_take(&bytes, "Pf") ? 1 : span_take(&bytes, "PF") ? 3 : 0;
    uint32_t width, height;
    double scale;
    if (!channels || !take_number(&bytes, GPURUN_U32, &width) ||
        !take_number(&bytes, GPURUN_U32, &height) || !take_number(&bytes, GPURUN_F64, &scale) ||
        span_is_empty(bytes))
        return fail_input("%s is not a PFM: it must start with Pf or PF, the width, the height and "
                          "the scale",
                          pixels->name);
    *layout = (image_layout){GPURUN_F32, width, height, channels};
    size_t row = image_row_size(layout);
    bytes.begin++;
    if (height > 0 && span_length(bytes) / height < row)
        return fail_input("%s is cut short: it has %zu bytes for %ux%u pixels", pixels->name,
                          span_length(bytes), width, height);
    if (!image_reserve(layout, pixels))
        return false;
    if (span_length(bytes) > row * height && bytes.begin[-1] == '\r')
        span_take(&bytes, "\n");
    for (size_t y = 0; y < height; y++)
        memcpy(pixels->bytes + y * row, bytes.begin + (height - 1 - y) * row, row);
    if ((scale < 0) != little_endian)
        reorder_bytes(pixels->bytes, channels * width * height, sizeof(float));
    return true;
}

void image_encode_pfm(const image_layout *layout, const spool *pixels, FILE *stream)
{
    fprintf(stream, "%s\n%zu %zu\n%s\n", layout->channels == 1 ? "Pf" : "PF", layout->width,
            layout->height, little_endian ? "-1.0" : "1.0");
    size_t row = image_row_size(layout);
    for (size_t y = layout->height; y-- > 0;)
        fwrite(pixels->bytes + y * row, 1, row, stream);
}
