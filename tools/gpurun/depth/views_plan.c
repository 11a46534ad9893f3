// From the options to a job on calibrated views, and from the finished job to its result.
#include "depth/cost_check.h"
#include "depth/truth.h"
#include "depth/views.h"
#include "report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_VIEWS = 5, MOST_VIEWS = 1000, DEFAULT_SOURCES = 9 };

static bool read_options(const arguments *given, views_job *self)
{
    uint64_t sources = DEFAULT_SOURCES;
    double range[2] = {0};
    if (!option_number(given, "sources", 1, GPURUN_MAX_SOURCES, &sources) ||
        !option_number(given, "min-views", 2, sources + 1, &self->min_views) ||
        !option_reals(given, "depth-range", 2, range))
        return false;
    self->wishes =
        (gpurun_view_plan_args){.max_sources = sources, .near = range[0], .far = range[1]};
    return !option_text(given, "depth-range") || (range[0] > 0 && range[0] < range[1]) ||
           fail_input("--depth-range takes NEAR,FAR with 0 < NEAR < FAR");
}

static bool open_views(const arguments *given, views_job *self, const unsigned size[2])
{
    const char *path = option_text(given, "cameras"), *view = option_text(given, "view");
    uint64_t count = DEFAULT_VIEWS;
    bool opened = path ? dataset_open(&self->set, path, option_text(given, "images"))
                       : option_number(given, "views", 2, MOST_VIEWS, &count) &&
                             dataset_generate(&self->set, count, size[0], size[1], self->seed);
    if (!opened || (view && !dataset_find(&self->set, view, &self->first)))
        return false;
    if (self->min_views > self->set.count)
        return fail_input("--min-views is %" PRIu64 ", and there are only %zu images",
                          self->min_views, self->set.count);
    self->single = view != NULL;
    self->end = view ? self->first + 1 : self->set.count;
    return true;
}

// A missing image must not show only after hours of work, nor be overwritten by a map.
static bool check_image(const arguments *given, const views_job *self, size_t view)
{
    char path[PATH_MAX];
    if (dataset_is_generated(&self->set))
        return true;
    if (!dataset_path(&self->set, view, path))
        return false;
    for (int i = 0; i < 2; i++) {
        const char *output = option_text(given, i ? "normals-output" : "output");
        if (output &&
            (output_file_replaces(output, path) || output_file_replaces(output, self->set.source)))
            return fail_input("%s is an input; give the output another name", output);
    }
    return self->single || access(path, R_OK) == 0 ||
           fail_input("cannot open %s: %s", path, strerror(errno));
}

static bool plan_each(const arguments *given, views_job *self)
{
    for (size_t view = 0; view < self->set.count; view++)
        if (!check_image(given, self, view))
            return false;
    self->plans = calloc(self->set.count + 1, sizeof *self->plans);
    if (!self->plans)
        return fail_no_memory();
    for (size_t view = self->first; view < self->end; view++) {
        self->wishes.reference = view;
        if (!dataset_plan(&self->set, self->wishes, &self->plans[view]))
            return false;
        self->isolated += self->plans[view].source_count == 0;
    }
    return self->isolated < self->end - self->first ||
           fail_input("%s: no other camera sees what %s does from another place; check the poses, "
                      "which must map the world to the camera, and any --depth-range",
                      dataset_is_generated(&self->set) ? "the scene" : self->set.source,
                      dataset_name(&self->set, self->first));
}

static bool open_outputs(const arguments *given, views_job *self)
{
    static const char *const extensions[] = {"pfm", "npy", "png"};
    const char *output = option_text(given, "output"), *folder = option_text(given, "maps-output");
    if (self->single)
        return map_can_save(output, option_text(given, "normals-output"));
    char beside[PATH_MAX];
    if (output && !output_file_is_direct(output)) {
        if (!names_a_cloud(output))
            return fail_input("cannot write a cloud to %s: the name must end in .ply; for one "
                              "depth map, give --view",
                              output);
        if (!folder && !path_format(beside, "%.*s-maps", (int)strlen(output) - 4, output))
            return false;
        folder = folder ? folder : beside;
    }
    int format = 0;
    return option_choice(given, "maps-format", &format) &&
           (!output || cloud_open(&self->cloud, output)) &&
           map_store_open(&self->store, &self->set, folder, extensions[format]);
}

static void name_job(job *work, const views_job *self)
{
    const char *range = option_text(work->given, "depth-range");
    char word[PATH_MAX];
    job_param(work, "mode", self->single ? "view" : "views");
    if (self->single)
        job_param(work, "view", dataset_name(&self->set, self->first));
    snprintf(word, sizeof word, "%zu-images", self->set.count);
    job_param(work, "images", word);
    snprintf(word, sizeof word, "%u-sources", self->wishes.max_sources);
    job_param(work, "sources", word);
    if (range)
        job_param(work, "depth_range", range);
    const gpurun_camera *camera = &self->set.cameras[self->first];
    work->shaped = (array_shape){2, {camera->width, camera->height}};
}

bool views_plan(job *work, views_job *self, const unsigned size[2], uint64_t seed)
{
    const arguments *given = work->given;
    self->seed = seed;
    if (!read_options(given, self) || !open_views(given, self, size) || !plan_each(given, self) ||
        !open_outputs(given, self))
        return false;
    name_job(work, self);
    work->check_method = self->single ? COST_CHECK_METHOD
                                      : COST_CHECK_METHOD ", and sampled points against the maps";
    return true;
}

static void describe_file(const job *work, const char *name, const char *key, cJSON *result)
{
    const char *path = option_text(work->given, name);
    if (path && !work->mismatch[0])
        cJSON_AddItemToObject(cJSON_AddObjectToObject(result, key), "file", json_text(path));
}

static void describe_plan(const views_job *self, cJSON *result)
{
    const gpurun_view_plan *plan = &self->plans[self->first];
    cJSON *sources = cJSON_AddArrayToObject(result, "sources");
    for (unsigned i = 0; i < plan->source_count; i++)
        cJSON_AddItemToArray(sources, json_text(dataset_name(&self->set, plan->sources[i])));
    cJSON *range = cJSON_AddArrayToObject(result, "depth_range");
    cJSON_AddItemToArray(range, json_figure(plan->near));
    cJSON_AddItemToArray(range, json_figure(plan->far));
}

static void describe_accuracy(const views_job *self, cJSON *result)
{
    cJSON *accuracy = cJSON_AddObjectToObject(result, "accuracy");
    if (self->of_maps.scored)
        cJSON_AddItemToObject(accuracy, "pixels_right_percent",
                              json_percent(self->of_maps.right, self->of_maps.scored));
    if (self->of_cloud.scored)
        cJSON_AddItemToObject(accuracy, "points_right_percent",
                              json_percent(self->of_cloud.right, self->of_cloud.scored));
}

void views_describe(const job *work, const views_job *self, cJSON *result)
{
    describe_file(work, "output", "output", result);
    describe_file(work, "normals-output", "normals", result);
    if (self->pixels)
        cJSON_AddItemToObject(result, "matched_percent", json_percent(self->matched, self->pixels));
    if (self->single) {
        describe_plan(self, result);
    } else {
        cJSON_AddItemToObject(result, "points", json_count(self->cloud.count));
        cJSON *maps = cJSON_AddObjectToObject(result, "maps");
        if (self->store.folder[0])
            cJSON_AddItemToObject(maps, "folder", json_text(self->store.folder));
        cJSON_AddItemToObject(maps, "count", json_count(self->set.count));
        cJSON_AddItemToObject(maps, "reused", json_count(self->reused));
        cJSON_AddItemToObject(maps, "without_sources", json_count(self->isolated));
    }
    if (dataset_is_generated(&self->set))
        describe_accuracy(self, result);
}

void views_release(views_job *self)
{
    view_cache_empty(&self->pictures);
    view_cache_empty(&self->maps);
    cloud_close(&self->cloud);
    map_store_close(&self->store);
    dataset_close(&self->set);
    free(self->plans);
}
