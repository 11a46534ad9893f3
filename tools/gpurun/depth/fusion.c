// Fuses each view's map with those of its sources, and adds the points to the cloud.
#include "depth/cost_check.h"
#include "depth/picture.h"
#include "depth/scene.h"
#include "depth/views.h"
#include "workloads/input.h"

#include <math.h>

typedef struct {
    gpurun_context *context;
    gpurun_fuse_args args;
    gpurun_view views[1 + GPURUN_MAX_SOURCES];
    const cached_view *picture, *maps[1 + GPURUN_MAX_SOURCES];
} fusing;

static gpurun_status run_fusing(void *user, gpurun_span *events)
{
    fusing *self = user;
    self->args.span = events;
    return gpurun_fuse(self->context, &self->args);
}

static bool set_up_fusing(views_job *self, size_t view, size_t bytes, fusing *made)
{
    const gpurun_view_plan *plan = &self->plans[view];
    if (!view_cache_get_all(&self->pictures, view, &(gpurun_view_plan){0}, &made->picture) ||
        !view_cache_get_all(&self->maps, view, plan, made->maps))
        return false;
    for (unsigned i = 0; i <= plan->source_count; i++)
        made->views[i] = (gpurun_view){.camera = self->set.cameras[made->maps[i]->view],
                                       .map = made->maps[i]->buffer};
    made->views[0].image = picture_on_device(&made->picture->array, made->picture->buffer);
    made->args = (gpurun_fuse_args){made->views[0], made->views + 1, plan->source_count,
                                    .min_views = self->min_views};
    return succeeded(gpurun_buffer_create(made->context, bytes, &made->args.points));
}

static point3 position_of(const gpurun_point *point)
{
    return (point3){point->position[0], point->position[1], point->position[2]};
}

// Looser than fusion's own test, since the point has moved to the mean of the views.
static bool map_has_point(const gpurun_camera *camera, const float *map, point3 point)
{
    point3 seen = camera_project(camera, point);
    // Far from the world's origin, a float cannot place a point exactly.
    double slack = 0.03 * seen.z + 2e-7 * sqrt(point_dot(point, point));
    for (int i = 0; i < 9; i++) {
        point3 near = {round(seen.x) + i % 3 - 1, round(seen.y) + (i - i % 3) / 3.0 - 1, seen.z};
        if (camera_frames(camera, near) &&
            fabs(map[4 * (size_t)(near.y * camera->width + near.x) + 3] - seen.z) <= slack)
            return true;
    }
    return false;
}

static bool is_sound(const fusing *done, const gpurun_point *point, int x, int y)
{
    unsigned agreeing = 0;
    for (unsigned i = 0; i <= done->args.source_count; i++)
        agreeing +=
            map_has_point(&done->views[i].camera, done->maps[i]->array.data, position_of(point));
    int colour[3];
    picture_colour(&done->picture->array, x, y, colour);
    point3 normal = {point->normal[0], point->normal[1], point->normal[2]};
    return point->views >= 2 && agreeing >= point->views &&
           fabs(point_dot(normal, normal) - 1) < 1e-3 &&
           point_dot(normal, camera_ray(&done->views->camera, x, y)) < 0.5 &&
           point->colour[0] == colour[0] && point->colour[1] == colour[1] &&
           point->colour[2] == colour[2];
}

static void check_points(views_job *self, size_t view, const fusing *done,
                         const gpurun_point *points, size_t count)
{
    enum { TRIES = 4096 };
    unsigned width = self->set.cameras[view].width, sampled = 0, wrong = 0;
    for (unsigned i = 0; i < TRIES && i < count; i++) {
        size_t pixel = sampled_pixel(i, count);
        sampled += points[pixel].views > 0;
        wrong += points[pixel].views > 0 &&
                 !is_sound(done, &points[pixel], (int)(pixel % width), (int)(pixel / width));
    }
    if (wrong > 8 + sampled / 20) // on a surface seen edge-on, depth leaps from pixel to pixel
        job_mismatch(self->run->work, "%.80s: %u of %u sampled points do not agree with the maps",
                     dataset_name(&self->set, view), wrong, sampled);
}

static void score_points(views_job *self, const gpurun_camera *camera, const gpurun_point *points,
                         size_t count)
{
    for (const gpurun_point *point = points; point < points + count; point++) {
        if (!point->views)
            continue;
        point3 seen = camera_project(camera, position_of(point));
        self->of_cloud.scored++;
        self->of_cloud.right += views_is_right(seen.z, scene_depth(camera, seen.x, seen.y));
    }
}

static bool fuse_view(views_job *self, size_t view)
{
    const gpurun_camera *camera = &self->set.cameras[view];
    size_t count = (size_t)camera->width * camera->height;
    fusing work = {.context = self->run->work->context};
    host_array points;
    bool done =
        array_allocate(GPURUN_U8, &(array_shape){2, {count, sizeof(gpurun_point)}}, &points) &&
        set_up_fusing(self, view, points.count, &work) &&
        views_step(self, run_fusing, &work, work.args.points, &points) &&
        cloud_add(&self->cloud, points.data, count);
    if (done && self->run->checked)
        check_points(self, view, &work, points.data, count);
    if (done && dataset_is_generated(&self->set))
        score_points(self, camera, points.data, count);
    release_buffers(&work.args.points, 1);
    array_free(&points);
    return done;
}

bool views_fuse(views_job *self)
{
    size_t count = self->set.count;
    for (size_t view = 0; view < count && !self->run->work->mismatch[0]; view++) {
        progress_show(&self->run->progress, 0.9 + 0.1 * (double)view / (double)count, "fusing");
        if (self->plans[view].source_count > 0 && !fuse_view(self, view))
            return false;
    }
    return true;
}
