// Two-dimensional images. No device has three channels, and some lack two, so those are padded to
// four on the way there, and cut down again on the way back.
#include "run/buffer.h"

#include "formats/spool.h"
#include "workloads/input.h"

#include <string.h>

static const struct {
    cl_channel_type normalized, integer;
    const char *opaque;
} channel_types[GPURUN_F64 + 1] = {
    [GPURUN_I8] = {CL_SNORM_INT8, CL_SIGNED_INT8, "127"},
    [GPURUN_U8] = {CL_UNORM_INT8, CL_UNSIGNED_INT8, "255"},
    [GPURUN_I16] = {CL_SNORM_INT16, CL_SIGNED_INT16, "32767"},
    [GPURUN_U16] = {CL_UNORM_INT16, CL_UNSIGNED_INT16, "65535"},
    [GPURUN_I32] = {CL_SIGNED_INT32, CL_SIGNED_INT32, "1"},
    [GPURUN_U32] = {CL_UNSIGNED_INT32, CL_UNSIGNED_INT32, "1"},
    [GPURUN_F16] = {CL_HALF_FLOAT, CL_HALF_FLOAT, "1"},
    [GPURUN_F32] = {CL_FLOAT, CL_FLOAT, "1"},
};

static bool mentions(const spool *source, const char *word)
{
    return memmem(source->bytes, source->size, word, strlen(word));
}

bool pixels_choose(const setting *sources, const char **text, bool *integers, bool *mixed)
{
    const char *colon = strchr(*text, ':');
    *integers = strncmp(*text, "integer:", 8) == 0;
    if (colon && (*integers || strncmp(*text, "normalized:", 11) == 0)) {
        *text = colon + 1;
        return true;
    }
    bool read = true, as_floats = false;
    for (const setting *file = sources; read && file; file = file->next) {
        spool source = {.name = file->name};
        read = spool_load(&source, source.name);
        as_floats = as_floats || (read && mentions(&source, "_imagef"));
        *integers =
            *integers || (read && (mentions(&source, "_imageui") || mentions(&source, "_imagei")));
        spool_free(&source);
    }
    *mixed = *integers && as_floats;
    *integers = *integers && !as_floats;
    return read;
}

static size_t channels_of(const buffer *self)
{
    return self->initial.shape.rank == 3 ? self->initial.shape.extent[2] : 1;
}

static bool is_padded(const buffer *self)
{
    return channels_of(self) == 2 || channels_of(self) == 3;
}

bool pixels_create(gpurun_context *context, buffer *self)
{
    const gpurun_context_info *info = gpurun_context_about(context);
    const host_array *pixels = &self->initial;
    const size_t *extent = pixels->shape.extent, *most = info->device->max_image_extent;
    size_t channels = channels_of(self);
    if (pixels->shape.rank < 2 || pixels->shape.rank > 3 || channels > 4 || pixels->count == 0)
        return fail_input("the image %s must be ROWS x COLUMNS, or that x 1 to 4 channels",
                          self->name);
    if (!channel_types[pixels->type].opaque)
        return fail_input("the image %s cannot hold %s; use f16, f32, or integers of up to 32 bits",
                          self->name, gpurun_type_name(pixels->type));
    if (extent[1] > most[0] || extent[0] > most[1])
        return fail_input("the image %s is %zu wide and %zu high, past the limit of %s, %zu by %zu",
                          self->name, extent[1], extent[0], info->device->name, most[0], most[1]);

    cl_image_format format = {
        .image_channel_order = channels == 1 ? CL_R : CL_RGBA,
        .image_channel_data_type = self->integer_pixels ? channel_types[pixels->type].integer
                                                        : channel_types[pixels->type].normalized,
    };
    cl_image_desc layout = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = extent[1], .image_height = extent[0]};
    cl_int code;
    self->memory = clCreateImage(info->context, CL_MEM_READ_WRITE, &format, &layout, NULL, &code);
    if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
        return fail_input("%s has no images with %zu channels of %s, which %s needs",
                          info->device->name, channels, gpurun_type_name(pixels->type), self->name);
    return cl_succeeded(code, "creating the image", self->name);
}

static bool transfer(gpurun_context *context, const buffer *self, bool reads, const void *pixels)
{
    cl_command_queue queue = gpurun_context_about(context)->queue;
    const size_t *extent = self->initial.shape.extent;
    size_t origin[3] = {0}, region[3] = {extent[1], extent[0], 1};
    cl_event event;
    cl_int code = reads ? clEnqueueReadImage(queue, self->memory, CL_TRUE, origin, region, 0, 0,
                                             (void *)pixels, 0, NULL, &event)
                        : clEnqueueWriteImage(queue, self->memory, CL_TRUE, origin, region, 0, 0,
                                              pixels, 0, NULL, &event);
    if (code == CL_SUCCESS) {
        gpurun_observe_transfer(context, reads ? GPURUN_ACTIVITY_DOWNLOAD : GPURUN_ACTIVITY_UPLOAD,
                                array_bytes(&self->initial), event);
        clReleaseEvent(event);
    }
    return cl_succeeded(code, "transferring the image", self->name);
}

static bool allocate_padded(const buffer *self, host_array *padded)
{
    array_shape shape = self->initial.shape;
    shape.extent[2] = 4;
    gpurun_type type = self->initial.type;
    if (!array_allocate(type, &shape, padded) ||
        !value_numbers(keep_text("0,0,0,%s", channel_types[type].opaque), NULL, type, 4,
                       padded->mapping))
        return false;
    repeat_bytes(padded->mapping, 4 * gpurun_type_size(type), array_bytes(padded));
    return true;
}

static void copy_colours(const host_array *from, const host_array *to)
{
    size_t from_step = from->shape.extent[2], to_step = to->shape.extent[2];
    size_t size = gpurun_type_size(to->type), shared = from_step < to_step ? from_step : to_step;
    for (size_t pixel = 0; pixel < to->count / to_step; pixel++)
        memcpy((char *)to->mapping + pixel * to_step * size,
               (const char *)from->data + pixel * from_step * size, shared * size);
}

bool pixels_restore(gpurun_context *context, const buffer *self)
{
    if (!is_padded(self))
        return transfer(context, self, false, self->initial.data);
    host_array padded;
    bool done = allocate_padded(self, &padded);
    if (done)
        copy_colours(&self->initial, &padded);
    done = done && transfer(context, self, false, padded.data);
    array_free(&padded);
    return done;
}

bool pixels_fetch(gpurun_context *context, const buffer *self)
{
    if (!is_padded(self))
        return transfer(context, self, true, self->result.mapping);
    host_array padded;
    bool done = allocate_padded(self, &padded) && transfer(context, self, true, padded.mapping);
    if (done)
        copy_colours(&padded, &self->result);
    array_free(&padded);
    return done;
}
