// Images as arrays of shape (height, width) or (height, width, channels), top row first.
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include "formats/array_format.h"
#include "formats/span.h"

#include <stdio.h>

enum { IMAGE_MAX_PIXELS = 1 << 28 };

typedef struct {
    gpurun_type type;
    size_t width, height, channels;
} image_layout;

// The image format that a file starts as, or ARRAY_UNKNOWN.
array_encoding image_encoding_of(span bytes);

// `type` is the user's --type, or 0.
bool image_read(const spool *file, array_encoding encoding, gpurun_type type, host_array *array);

// Fails if the format cannot hold such an array.
bool image_layout_for(const char *path, array_encoding encoding, gpurun_type type,
                      const array_shape *shape, image_layout *layout);

// A PNG of floats is a heat map of them. This uses `pixels` up.
bool image_write(array_encoding encoding, image_layout layout, spool *pixels, FILE *stream);

// For the decoders: refuses an absurd layout, or makes room for it in `pixels`.
bool image_reserve(const image_layout *layout, spool *pixels);

static inline size_t image_row_size(const image_layout *layout)
{
    return layout->width * layout->channels * gpurun_type_size(layout->type);
}

// Each decoder fills `layout` and the empty spool, whose name is the file's.
bool image_decode_png(span bytes, image_layout *layout, spool *pixels);
bool image_decode_jpeg(span bytes, image_layout *layout, spool *pixels);
bool image_decode_pfm(span bytes, image_layout *layout, spool *pixels);

// A failed write shows in the stream's error flag.
bool image_encode_png(const image_layout *layout, const spool *pixels, FILE *stream);
void image_encode_pfm(const image_layout *layout, const spool *pixels, FILE *stream);

#endif
