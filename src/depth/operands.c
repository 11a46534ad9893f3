#include "depth/operands.h"

#include "matrix/extent.h"

static gpurun_status check_size(unsigned width, unsigned height, const char *name)
{
    if (width < 1 || height < 1 || larger(width, height) > GPURUN_MAX_IMAGE_SIDE)
        return INVALID("the %s is %ux%u; each side must have 1 to %d pixels", name, width, height,
                       GPURUN_MAX_IMAGE_SIDE);
    return GPURUN_OK;
}

gpurun_status gpurun_image_check(const gpurun_image *image, const char *name, operand *pixels)
{
    TRY(check_size(image->width, image->height, name));
    if (image->channels < 1 || image->channels > 4)
        return INVALID("the %s has %u channels, not 1 to 4", name, image->channels);
    *pixels = (operand){name, image->pixels, image->offset,
                        (size_t)image->width * image->height * image->channels, .type = GPURUN_U8};
    return gpurun_operand_check(pixels);
}

gpurun_status gpurun_view_check_image(const gpurun_view *view, const char *name, operand *pixels)
{
    const gpurun_camera *camera = &view->camera;
    TRY(gpurun_camera_check(camera));
    TRY(gpurun_image_check(&view->image, name, pixels));
    if (camera->width != view->image.width || camera->height != view->image.height)
        return INVALID("the %s is %ux%u, but its camera is for %ux%u", name, view->image.width,
                       view->image.height, camera->width, camera->height);
    return GPURUN_OK;
}

gpurun_status gpurun_view_check_map(const gpurun_view *view, const char *name, operand *map)
{
    const gpurun_camera *camera = &view->camera;
    TRY(gpurun_camera_check(camera));
    TRY(check_size(camera->width, camera->height, name));
    *map = (operand){name, view->map, view->map_offset, (size_t)4 * camera->width * camera->height,
                     .type = GPURUN_F32};
    return gpurun_operand_check(map);
}

gpurun_status gpurun_sources_check(const gpurun_view *sources, unsigned count)
{
    if (!sources || count < 1 || count > GPURUN_MAX_SOURCES)
        return INVALID("a view needs 1 to %d sources, not %u", GPURUN_MAX_SOURCES,
                       sources ? count : 0);
    return GPURUN_OK;
}

gpurun_status gpurun_outputs_check(operand *arrays, unsigned outputs, unsigned count)
{
    for (unsigned i = outputs; i-- > 0;) {
        TRY(gpurun_operand_check(&arrays[i]));
        for (unsigned j = i + 1; j < count; j++)
            TRY(gpurun_operands_check_apart(&arrays[j], &arrays[i]));
    }
    return GPURUN_OK;
}
