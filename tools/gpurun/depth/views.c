#include "depth/views.h"

#include "depth/cost_check.h"
#include "depth/picture.h"
#include "depth/scene.h"
#include "report/report.h"
#include "workloads/input.h"

#include <math.h>

typedef struct {
    gpurun_context *context;
    timed_run timed;
    void *user;
    cl_mem buffer;
    size_t bytes;
} step;

static gpurun_status run_step(void *user, gpurun_span *events)
{
    const step *self = user;
    return self->timed(self->user, events);
}

static gpurun_status poison(void *user)
{
    const step *self = user;
    return gpurun_fill(self->context, self->buffer, 0, self->bytes, 0xa5);
}

static bool fetch(views_job *self, cl_mem buffer, host_array *array)
{
    double start = gpurun_clock_ms();
    bool done = succeeded(gpurun_download(self->run->work->context, buffer, 0, array->mapping,
                                          array->count * gpurun_type_size(array->type)));
    self->run->transfers.download_ms += gpurun_clock_ms() - start;
    return done;
}

bool views_step(views_job *self, timed_run timed, void *user, cl_mem buffer, host_array *result)
{
    execution *run = self->run;
    step whole = {run->work->context, timed, user, buffer,
                  result->count * gpurun_type_size(result->type)};
    return succeeded(stopwatch_run(&run->watch, 1 / (double)(self->end - self->first), run_step,
                                   run->checked ? poison : NULL, &whole)) &&
           succeeded(stopwatch_collect(&run->watch)) && fetch(self, buffer, result);
}

bool views_is_right(double depth, double truth)
{
    return fabs(depth - truth) <= 0.01 * truth;
}

// Scores the pixels that the view and two of its sources see.
static void score_map(views_job *self, size_t view, const float *map)
{
    const gpurun_camera *cameras = self->set.cameras, *own = &cameras[view];
    const gpurun_view_plan *plan = &self->plans[view];
    for (unsigned y = 0; y < own->height; y++)
        for (unsigned x = 0; x < own->width; x++, map += 4) {
            double truth = scene_depth(own, x, y);
            unsigned seen = 0;
            for (unsigned i = 0; i < plan->source_count && seen < 2; i++)
                seen += scene_is_seen(own, x, y, truth, &cameras[plan->sources[i]]);
            self->of_maps.scored += seen == 2;
            self->of_maps.right += seen == 2 && views_is_right(map[3], truth);
        }
}

typedef struct {
    gpurun_context *context;
    gpurun_depth_map_args args;
    gpurun_view views[1 + GPURUN_MAX_SOURCES];
    pictured_view pictured[1 + GPURUN_MAX_SOURCES];
} matching;

static gpurun_status run_matching(void *user, gpurun_span *events)
{
    matching *self = user;
    self->args.span = events;
    return gpurun_depth_map(self->context, &self->args);
}

static bool set_up_matching(views_job *self, size_t view, size_t pixels, matching *made)
{
    const gpurun_view_plan *plan = &self->plans[view];
    const cached_view *found[1 + GPURUN_MAX_SOURCES];
    if (!view_cache_get_all(&self->pictures, view, plan, found))
        return false;
    for (unsigned i = 0; i <= plan->source_count; i++) {
        const gpurun_camera *camera = &self->set.cameras[found[i]->view];
        made->views[i] = (gpurun_view){
            .camera = *camera, .image = picture_on_device(&found[i]->array, found[i]->buffer)};
        made->pictured[i] = (pictured_view){camera, &found[i]->array};
    }
    gpurun_depth_map_args *args = &made->args;
    *args = (gpurun_depth_map_args){made->views[0], made->views + 1, plan->source_count,
                                    plan->near,     plan->far,       .seed = self->seed};
    return succeeded(gpurun_buffer_create(made->context, pixels * sizeof(float[4]),
                                          &args->reference.map)) &&
           (!self->run->checked ||
            succeeded(gpurun_buffer_create(made->context, pixels * sizeof(float), &args->costs)));
}

static bool check_map(views_job *self, size_t view, const matching *done, const host_array *map)
{
    host_array costs;
    bool fetched = array_allocate(GPURUN_F32, &(array_shape){1, {map->count / 4}}, &costs) &&
                   fetch(self, done->args.costs, &costs);
    if (fetched)
        check_view_costs(self->run->work, dataset_name(&self->set, view), done->pictured,
                         1 + done->args.source_count, map->data, costs.data);
    array_free(&costs);
    return fetched;
}

// Leaves the map empty if the view has no sources.
static bool match_view(views_job *self, size_t view, host_array *map)
{
    if (self->plans[view].source_count == 0)
        return true;
    size_t pixels = map->count / 4;
    matching work = {.context = self->run->work->context};
    bool done = set_up_matching(self, view, pixels, &work) &&
                views_step(self, run_matching, &work, work.args.reference.map, map) &&
                (!self->run->checked || check_map(self, view, &work, map));
    release_buffers((cl_mem[]){work.args.reference.map, work.args.costs}, 2);
    self->run->transfers.chunks++;
    self->pixels += pixels;
    for (size_t i = 0; done && i < pixels; i++)
        self->matched += ((const float *)map->data)[4 * i + 3] > 0;
    if (done && dataset_is_generated(&self->set))
        score_map(self, view, map->data);
    return done;
}

// Right costs do not show that the search found anything. The generated scene's truth does.
static void check_accuracy(views_job *self, size_t view)
{
    const gpurun_camera *camera = &self->set.cameras[view];
    bool fair = scene_is_detailed(camera->width, camera->height) && self->wishes.far == 0;
    if (self->run->checked && fair && self->of_maps.right < self->of_maps.scored / 2)
        job_mismatch(self->run->work, "only %zu of %zu depths are right", self->of_maps.right,
                     self->of_maps.scored);
}

static bool make_map(views_job *self, size_t view)
{
    const job *work = self->run->work;
    uint64_t stamp = map_stamp(&self->set, view, &self->plans[view], self->seed);
    bool measuring = self->run->watch.warm_up;
    if (!self->single && !measuring && map_store_has(&self->store, view, stamp)) {
        self->reused++;
        return true;
    }
    host_array map;
    bool done = map_allocate(&self->set.cameras[view], &map) && match_view(self, view, &map);
    check_accuracy(self, view);
    if (done && !work->mismatch[0])
        done = self->single ? map_save(&map, option_text(work->given, "output"),
                                       option_text(work->given, "normals-output"))
                            : map_store_put(&self->store, view, stamp, &map);
    array_free(&map);
    return done;
}

static bool load_to_match(void *user, size_t view, host_array *picture)
{
    return dataset_load_picture(&((const views_job *)user)->set, view, PICTURE_TO_MATCH, picture);
}

static bool load_colours(void *user, size_t view, host_array *picture)
{
    return dataset_load_picture(&((const views_job *)user)->set, view, PICTURE_AS_TAKEN, picture);
}

static bool load_map(void *user, size_t view, host_array *map)
{
    return map_store_get(&((const views_job *)user)->store, view, map);
}

// An empty result passes every check, and is seldom what the user meant.
static void explain_emptiness(const views_job *self)
{
    if (self->reused == 0 && self->matched == 0)
        fputs("gpurun: no pixel matched; the images are blank, or the poses or --depth-range are "
              "wrong\n",
              stderr);
    else if (!self->single && self->cloud.count == 0)
        fputs("gpurun: the views agree on no point; check the poses, which must map the world to "
              "the camera, or lower --min-views\n",
              stderr);
}

static bool fuse_and_save(views_job *self)
{
    execution *run = self->run;
    self->pictures.capacity = 1;
    self->pictures.load = load_colours;
    double matching_ms = median_of(run->watch.samples, run->watch.count);
    bool done = views_fuse(self);
    cJSON_AddItemToObject(
        run->work->times, "fusion",
        json_figure(median_of(run->watch.samples, run->watch.count) - matching_ms));
    return done && (run->work->mismatch[0] || cloud_commit(&self->cloud));
}

bool views_conduct(execution *run, views_job *self)
{
    job *work = run->work;
    self->run = run;
    if (!dataset_is_generated(&self->set) &&
        !option_text(work->given, "repeat")) // files are done once
        run->watch.warm_up = false, run->watch.count = 1;
    self->pictures = (view_cache){work->context, 1 + self->wishes.max_sources + SPARE_SLOTS,
                                  load_to_match, self, .upload_ms = &run->transfers.upload_ms};
    self->maps = self->pictures;
    self->maps.load = load_map;

    for (size_t view = self->first; view < self->end && !work->mismatch[0]; view++) {
        progress_show(&run->progress, 0.9 * (double)(view - self->first) / (double)self->set.count,
                      dataset_name(&self->set, view));
        if (!make_map(self, view))
            return false;
    }
    work->millions = (double)self->pixels / 1e6;
    view_cache_empty(&self->pictures);
    if (!self->single && !work->mismatch[0] && !fuse_and_save(self))
        return false;
    progress_end(&run->progress);
    if (!work->mismatch[0])
        explain_emptiness(self);
    return true;
}
