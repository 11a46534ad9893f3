// Middlebury's files: calib.txt for a pair, and *_par.txt for many views.
#include "depth/middlebury.h"

#include "depth/dataset.h"
#include "depth/picture.h"
#include "failure.h"

#include <inttypes.h>

static bool read_setting(records *file, pair_calibration *calibration)
{
    const char *equals = span_find(file->line, '='), *end = file->line.end;
    if (!equals)
        return records_fail(file, "a calib.txt has lines of NAME=VALUE, such as ndisp=64");
    file->line.end = equals;
    span key = records_word(file);
    file->line = (span){equals + 1, end};
    uint64_t *field = span_is(key, "width")    ? &calibration->width
                      : span_is(key, "height") ? &calibration->height
                      : span_is(key, "ndisp")  ? &calibration->disparities
                                               : NULL;
    return !field || records_whole(file, "a count of pixels", 0, field);
}

bool middlebury_read_calibration(const char *path, pair_calibration *calibration)
{
    *calibration = (pair_calibration){0};
    records file;
    bool done = records_open(&file, path, false);
    while (done && records_next_line(&file))
        done = read_setting(&file, calibration);
    records_close(&file);
    return done;
}

static bool read_view(dataset *self, records *file)
{
    span name = records_word(file);
    gpurun_camera camera = {0};
    return records_reals(file, "K", camera.intrinsics, 9) &&
           records_reals(file, "R", camera.rotation, 9) &&
           records_reals(file, "t", camera.translation, 3) &&
           (records_line_ended(file) ||
            records_fail(file, "more than a name, K, R and t; if the rest is distortion, undistort "
                               "the images and leave it out")) &&
           dataset_add(self, file, name, &camera, 0);
}

static bool read_views(dataset *self, records *file)
{
    uint64_t count = 0;
    if (!records_next_line(file) || !span_starts_with_digit(file->line) ||
        !records_whole(file, "the number of images", 0, &count) || !records_line_ended(file))
        return fail_input("%s is not a Middlebury *_par.txt, which starts with the number of "
                          "images; for a COLMAP model, give the folder with its cameras and images "
                          "files",
                          self->source);
    while (records_next_line(file))
        if (!read_view(self, file))
            return false;
    return self->count == count || fail_input("%s announces %" PRIu64 " images, and lists %zu",
                                              self->source, count, self->count);
}

// The file gives no sizes, so an image that was resized shows only by differing from the others.
static bool measure_pictures(dataset *self)
{
    gpurun_camera *cameras = self->cameras;
    for (size_t i = 0; i < self->count; i++) {
        host_array picture = {0};
        bool done = dataset_load_picture(self, i, PICTURE_AS_TAKEN, &picture) &&
                    (i == 0 || picture_require_size(&picture, dataset_name(self, i), cameras->width,
                                                    cameras->height, dataset_name(self, 0)));
        cameras[i].width = picture_width(&picture);
        cameras[i].height = picture_height(&picture);
        array_free(&picture);
        if (!done)
            return false;
    }
    return true;
}

bool middlebury_read_views(dataset *self)
{
    records file;
    bool done = records_open(&file, self->source, false) && read_views(self, &file);
    records_close(&file);
    return done && dataset_sort(self) && measure_pictures(self);
}
