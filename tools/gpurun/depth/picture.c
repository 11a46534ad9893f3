#include "depth/picture.h"

#include "depth/exposure.h"
#include "failure.h"

static bool check_form(const host_array *array, const char *path)
{
    const array_shape *shape = &array->shape;
    bool laid_out = shape->rank == 2 || (shape->rank == 3 && shape->extent[2] <= 4);
    if (!laid_out || array->count == 0 || (array->type != GPURUN_U8 && array->type != GPURUN_U16))
        return fail_input("%s is not a picture: give a PNG, a JPEG, or a .npy of u8 or u16 with "
                          "the shape (H, W) or (H, W, 3)",
                          path);
    return (shape->extent[0] <= GPURUN_MAX_IMAGE_SIDE &&
            shape->extent[1] <= GPURUN_MAX_IMAGE_SIDE) ||
           fail_input("%s is %zux%zu; a side may have at most %d pixels", path, shape->extent[1],
                      shape->extent[0], GPURUN_MAX_IMAGE_SIDE);
}

bool pictures_load(const char *const *paths, unsigned count, picture_use use, host_array *pictures)
{
    for (unsigned i = 0; i < count; i++)
        if (!array_load_picture(paths[i], &pictures[i]) || !check_form(&pictures[i], paths[i]))
            return false;
    return exposure_adjust(pictures, count, use == PICTURE_TO_MATCH);
}

static size_t nearest(int place, unsigned size)
{
    return place < 0 ? 0 : (unsigned)place < size ? (size_t)place : size - 1;
}

void picture_colour(const host_array *picture, int x, int y, int rgb[3])
{
    unsigned width = picture_width(picture), channels = picture_channels(picture);
    size_t index = nearest(y, picture_height(picture)) * width + nearest(x, width);
    for (int i = 0; i < 3; i++)
        rgb[i] = ((const uint8_t *)picture->data)[index * channels + (channels < 3 ? 0 : i)];
}

gpurun_image picture_on_device(const host_array *picture, cl_mem pixels)
{
    return (gpurun_image){pixels, 0, picture_width(picture), picture_height(picture),
                          picture_channels(picture)};
}

bool picture_require_size(const host_array *picture, const char *path, unsigned width,
                          unsigned height, const char *other)
{
    const size_t *extent = picture->shape.extent;
    if (picture->shape.rank != 2 && picture->shape.rank != 3)
        return fail_input("%s is not an image: it has %d dimensions", path, picture->shape.rank);
    return (extent[1] == width && extent[0] == height && picture->count > 0) ||
           fail_input("the sizes differ: %s is %zux%zu, and %s is %ux%u", path, extent[1],
                      extent[0], other, width, height);
}
