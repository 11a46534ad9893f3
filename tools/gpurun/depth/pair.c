#include "depth/pair.h"

#include "depth/cost_check.h"
#include "depth/middlebury.h"
#include "depth/picture.h"
#include "depth/scene.h"
#include "report/report.h"
#include "workloads/input.h"

#include <inttypes.h>

bool pair_load(const arguments *given, host_array inputs[JOB_ARRAYS])
{
    const char *const *paths = (const char *const *)given->files;
    if (given->file_count != 2)
        return fail_input("depth takes a left and a right image, or --cameras, or nothing");
    return pictures_load(paths, 2, PICTURE_TO_MATCH, inputs) &&
           picture_require_size(&inputs[1], paths[1], picture_width(inputs), picture_height(inputs),
                                paths[0]);
}

bool pair_generate(unsigned width, unsigned height, uint64_t seed, host_array inputs[JOB_ARRAYS])
{
    for (int side = 0; side < 2; side++) {
        gpurun_camera camera = scene_pair_camera(side, width, height);
        if (!scene_render(&camera, seed, side, &inputs[side]))
            return false;
    }
    return true;
}

static bool read_calibration(const job *work, const char *path, pair_job *self)
{
    pair_calibration read;
    if (!middlebury_read_calibration(path, &read))
        return false;
    unsigned width = picture_width(work->inputs), height = picture_height(work->inputs);
    if ((read.width && read.width != width) || (read.height && read.height != height))
        return fail_input("the sizes differ: %s is for %" PRIu64 "x%" PRIu64 ", and %s is %ux%u",
                          path, read.width, read.height, work->given->files[0], width, height);
    self->most = (double)read.disparities;
    return read.disparities || option_text(work->given, "max-disparity") ||
           fail_input("%s has no ndisp; add it, or give --max-disparity", path);
}

static bool choose_range(const job *work, pair_job *self)
{
    const arguments *given = work->given;
    const char *calibration = option_text(given, "calib");
    if (given->file_count == 0) {
        gpurun_camera left =
            scene_pair_camera(0, picture_width(work->inputs), picture_height(work->inputs));
        self->most = scene_max_disparity(&left);
    } else if (!calibration && !option_text(given, "max-disparity")) {
        return fail_input("a pair needs --max-disparity, or a --calib file that gives it");
    }
    return (!calibration || read_calibration(work, calibration, self)) &&
           option_reals(given, "max-disparity", 1, &self->most) &&
           option_reals(given, "min-disparity", 1, &self->least) &&
           (self->least < self->most ||
            fail_input("--max-disparity must be above --min-disparity, which is %g", self->least));
}

bool pair_plan(job *work, uint64_t seed)
{
    const arguments *given = work->given;
    pair_job *self = work->state;
    *self = (pair_job){.seed = seed, .threshold = 1};
    if (!choose_range(work, self) || !option_reals(given, "threshold", 1, &self->threshold))
        return false;
    if (self->threshold <= 0)
        return fail_input("--threshold must be above 0");
    char range[64];
    snprintf(range, sizeof range, "%g..%g", self->least, self->most);
    job_param(work, "mode", "pair");
    job_param(work, "disparities", range);

    size_t width = picture_width(work->inputs), height = picture_height(work->inputs);
    work->shaped = (array_shape){2, {width, height}};
    work->millions = (double)(width * height) / 1e6;
    work->check_method = COST_CHECK_METHOD;
    job_add_output(work, GPURUN_F32, &(array_shape){2, {height, width}}, "output");
    job_add_output(work, GPURUN_U8, &(array_shape){2, {height, width}}, "filled-output");
    work->outputs[1].report = "filled";
    if (given->file_count == 0)
        return truth_generate(work->inputs, &self->truth);
    return !option_text(given, "truth") ||
           truth_load(given, work->inputs, self->most, &self->truth);
}

static size_t pixel_count(const job *work)
{
    return shape_count(&work->shaped);
}

bool pair_prepare_check(job *work)
{
    pair_job *self = work->state;
    return succeeded(
        gpurun_buffer_create(work->context, pixel_count(work) * sizeof(float[4]), &self->planes));
}

gpurun_status pair_run(job *work, const gpurun_chunk *chunk, gpurun_carry carry, gpurun_span *span)
{
    (void)carry;
    const pair_job *self = work->state;
    return gpurun_disparity(work->context,
                            &(gpurun_disparity_args){
                                .left = picture_on_device(&work->inputs[0], chunk->inputs[0]),
                                .right = picture_on_device(&work->inputs[1], chunk->inputs[1]),
                                .min_disparity = (float)self->least,
                                .max_disparity = (float)self->most,
                                .seed = self->seed,
                                .disparity = chunk->outputs[0],
                                .filled = chunk->outputs[1],
                                .planes = self->planes,
                                .span = span,
                            });
}

void pair_check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    const pair_job *self = work->state;
    const float *disparities = elements;
    const uint8_t *filled = elements;
    for (size_t i = 0; i < count && !work->mismatch[0]; i++) {
        if (output == 1 && filled[i] != 0 && filled[i] != UINT8_MAX)
            job_mismatch(work, "pixel %zu of the filled mask is %d", first + i, filled[i]);
        if (output == 0 &&
            !(disparities[i] >= (float)self->least && disparities[i] <= (float)self->most))
            job_mismatch(work, "pixel %zu has the disparity %g, which is out of range", first + i,
                         disparities[i]);
    }
}

// Right costs do not show that the search found anything. The generated scene's truth does.
static void check_accuracy(job *work)
{
    const pair_job *self = work->state;
    const arguments *given = work->given;
    bool fair = scene_is_detailed(picture_width(work->inputs), picture_height(work->inputs)) &&
                !option_text(given, "max-disparity") && !option_text(given, "min-disparity");
    if (given->file_count == 0 && fair && self->threshold >= 1 &&
        self->score.bad > self->score.pixels / 10)
        job_mismatch(work, "%zu of %zu disparities are wrong", self->score.bad, self->score.pixels);
}

bool pair_inspect(job *work, const gpurun_chunk *chunk, bool checked)
{
    pair_job *self = work->state;
    size_t count = pixel_count(work);
    host_array room;
    if (!array_allocate(GPURUN_F32, &(array_shape){2, {count, 4}}, &room))
        return false;
    bool done =
        succeeded(gpurun_download(work->context, chunk->outputs[1], 0, room.mapping, count));
    for (size_t i = 0; done && i < count; i++)
        self->filled += ((const uint8_t *)room.data)[i] != 0;
    if (done && self->truth.data) {
        done = succeeded(gpurun_download(work->context, chunk->outputs[0], 0, room.mapping,
                                         count * sizeof(float)));
        truth_score(self->truth.data, room.data, count, self->threshold, &self->score);
    }
    if (done && checked) {
        done = succeeded(gpurun_download(work->context, self->planes, 0, room.mapping,
                                         count * sizeof(float[4])));
        check_pair_costs(work, work->inputs, room.data);
        check_accuracy(work);
    }
    array_free(&room);
    return done;
}

void pair_describe(const job *work, cJSON *result)
{
    const pair_job *self = work->state;
    cJSON_AddItemToObject(cJSON_GetObjectItem(result, "filled"), "percent",
                          json_percent(self->filled, pixel_count(work)));
    if (self->score.pixels == 0)
        return;
    cJSON *accuracy = cJSON_AddObjectToObject(result, "accuracy");
    cJSON_AddItemToObject(accuracy, "bad_percent",
                          json_percent(self->score.bad, self->score.pixels));
    cJSON_AddNumberToObject(accuracy, "threshold", self->threshold);
    cJSON_AddItemToObject(accuracy, "mean_error",
                          json_figure(self->score.error / (double)self->score.pixels));
    cJSON_AddItemToObject(accuracy, "pixels", json_count(self->score.pixels));
}

void pair_release(pair_job *self)
{
    array_free(&self->truth);
    release_buffers(&self->planes, 1);
}
