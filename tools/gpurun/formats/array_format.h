// What the array readers and the writer share.
#ifndef CLI_ARRAY_FORMAT_H
#define CLI_ARRAY_FORMAT_H

#include "formats/array_file.h"
#include "formats/spool.h"

typedef enum {
    ARRAY_UNKNOWN,
    ARRAY_NPY,
    ARRAY_RAW,
    ARRAY_TEXT,
    ARRAY_PNG,
    ARRAY_JPEG,
    ARRAY_PFM,
} array_encoding;

static inline bool array_encoding_is_image(array_encoding encoding)
{
    return encoding == ARRAY_PNG || encoding == ARRAY_JPEG || encoding == ARRAY_PFM;
}

typedef struct {
    array_encoding encoding;
    char separator; // between the columns of text that is written
} array_format;

// The format that a name's extension stands for, in any letter case.
array_format array_format_of(const char *path);

// The number of elements. False if no address space could hold them.
bool array_shape_count(const array_shape *shape, gpurun_type type, size_t *count);

// Gives the spool's mapping to `array`, whose elements start `offset` bytes into it.
void array_adopt(host_array *array, spool *elements, size_t offset);

#endif
