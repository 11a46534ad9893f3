#include "depth/truth.h"

#include "depth/picture.h"
#include "depth/scene.h"
#include "formats/element.h"
#include "parallel.h"
#include "report/report.h"
#include "workloads/input.h"

#include <math.h>

// Of the pixel's first channel.
static double value_at(const host_array *image, size_t pixel)
{
    const char *element =
        (const char *)image->data + pixel * picture_channels(image) * gpurun_type_size(image->type);
    if (gpurun_type_is_float(image->type))
        return element_load_float(image->type, element);
    return image->type == GPURUN_U16 ? *(const uint16_t *)element : *(const uint8_t *)element;
}

static bool load_like(const char *path, const host_array *left, host_array *image)
{
    return array_load_picture(path, image) &&
           picture_require_size(image, path, picture_width(left), picture_height(left),
                                "the left image") &&
           (gpurun_type_is_float(image->type) || image->type == GPURUN_U16 ||
            gpurun_type_size(image->type) == 1 ||
            fail_input("%s holds %s; give floats, u8 or u16", path, gpurun_type_name(image->type)));
}

static bool allocate_like(const host_array *left, host_array *truth)
{
    return array_allocate(GPURUN_F32,
                          &(array_shape){2, {picture_height(left), picture_width(left)}}, truth);
}

// Middlebury's masks have 128 where a pixel is occluded.
static bool apply_mask(const char *path, const host_array *left, host_array *truth)
{
    host_array mask = {0};
    bool done = load_like(path, left, &mask);
    double brightest = 1;
    for (size_t i = 0; done && i < truth->count; i++)
        brightest = fmax(brightest, value_at(&mask, i));
    for (size_t i = 0; done && i < truth->count; i++)
        if (value_at(&mask, i) != brightest)
            ((float *)truth->mapping)[i] = NAN;
    array_free(&mask);
    return done;
}

static bool check_plausible(const char *path, const host_array *truth, double max_disparity)
{
    size_t known = 0, beyond = 0;
    for (const float *each = truth->data; each < (const float *)truth->data + truth->count; each++)
        known += !isnan(*each), beyond += *each > max_disparity;
    if (known == 0)
        return fail_input("%s has no known disparity at any pixel that counts", path);
    return beyond <= known / 2 ||
           fail_input("most of %s is above the largest disparity, %g; if its values are scaled, "
                      "set --truth-scale to their factor",
                      path, max_disparity);
}

bool truth_load(const arguments *given, const host_array *left, double max_disparity,
                host_array *truth)
{
    const char *path = option_text(given, "truth"), *mask = option_text(given, "mask");
    double scale = 1;
    host_array stored = {0};
    bool done = option_reals(given, "truth-scale", 1, &scale) &&
                (scale > 0 || fail_input("--truth-scale must be above 0")) &&
                load_like(path, left, &stored) && allocate_like(left, truth);
    for (size_t i = 0; done && i < truth->count; i++) {
        double value = value_at(&stored, i);
        bool known = gpurun_type_is_float(stored.type) ? isfinite(value) : value != 0;
        ((float *)truth->mapping)[i] = known ? (float)(value / scale) : NAN;
    }
    array_free(&stored);
    return done && (!mask || apply_mask(mask, left, truth)) &&
           check_plausible(path, truth, max_disparity);
}

static void trace_part(void *user, part mine)
{
    const host_array *truth = user;
    unsigned width = picture_width(truth), height = picture_height(truth);
    gpurun_camera left = scene_pair_camera(0, width, height);
    gpurun_camera right = scene_pair_camera(1, width, height);
    for (size_t i = mine.first; i < mine.end; i++) {
        unsigned x = i % width, y = i / width;
        double depth = scene_depth(&left, x, y);
        ((float *)truth->mapping)[i] =
            scene_is_seen(&left, x, y, depth, &right) ? (float)scene_disparity(&left, depth) : NAN;
    }
}

bool truth_generate(const host_array *left, host_array *truth)
{
    if (!allocate_like(left, truth))
        return false;
    parallel_for(truth->count, trace_part, truth);
    return true;
}

void truth_score(const float *truth, const float *disparities, size_t count, double threshold,
                 disparity_score *score)
{
    for (size_t i = 0; i < count; i++) {
        if (isnan(truth[i]))
            continue;
        double error = fabs((double)disparities[i] - truth[i]);
        score->pixels++;
        score->bad += !(error <= threshold);
        score->error += error;
    }
}

cJSON *json_percent(size_t some, size_t all)
{
    return json_figure(all ? 100.0 * (double)some / (double)all : 0);
}
