// A picture is a host array of u8, of shape (height, width) or (height, width, 1 to 4).
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "formats/array_file.h"

#include <gpurun/depth.h>

// A dark picture is brightened for matching, but gives a cloud its own colours.
typedef enum { PICTURE_AS_TAKEN, PICTURE_TO_MATCH } picture_use;

// Pictures that are loaded together get the same exposure.
bool pictures_load(const char *const *paths, unsigned count, picture_use use, host_array *pictures);

static inline unsigned picture_width(const host_array *picture)
{
    return (unsigned)picture->shape.extent[1];
}

static inline unsigned picture_height(const host_array *picture)
{
    return (unsigned)picture->shape.extent[0];
}

static inline unsigned picture_channels(const host_array *picture)
{
    return picture->shape.rank == 3 ? (unsigned)picture->shape.extent[2] : 1;
}

// Outside the picture, the nearest pixel.
void picture_colour(const host_array *picture, int x, int y, int rgb[3]);

gpurun_image picture_on_device(const host_array *picture, cl_mem pixels);

// Works for any array that is laid out as a picture.
bool picture_require_size(const host_array *picture, const char *path, unsigned width,
                          unsigned height, const char *other);

#endif
