#include "depth/dataset.h"

#include "depth/scene.h"
#include "failure.h"
#include "formats/file_name.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(path, PATH_MAX, format, values);
    va_end(values);
    return length < PATH_MAX || fail_input("this path is too long: %.200s..", path);
}

static dataset_view *views_of(const dataset *self)
{
    return (dataset_view *)self->views.bytes;
}

bool dataset_add(dataset *self, const records *from, span name, const gpurun_camera *camera,
                 uint64_t id)
{
    if (gpurun_camera_check(camera) != GPURUN_OK)
        return records_fail(from, "%.*s: %s", (int)span_length(name), name.begin,
                            gpurun_last_error());
    dataset_view view = {*camera, strndup(name.begin, span_length(name)), id};
    bool added = view.name ? spool_append(&self->views, &view, sizeof view) : fail_no_memory();
    if (!added)
        free(view.name);
    self->count += added;
    return added;
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(((const dataset_view *)left)->name, ((const dataset_view *)right)->name);
}

bool dataset_sort(dataset *self)
{
    if (self->count < 2)
        return fail_input("%s: depth needs at least two views, and it has %zu", self->source,
                          self->count);
    dataset_view *views = views_of(self);
    qsort(views, self->count, sizeof *views, compare_names);
    self->cameras = calloc(self->count, sizeof *self->cameras);
    for (size_t i = 0; self->cameras && i < self->count; i++) {
        if (i > 0 && compare_names(&views[i - 1], &views[i]) == 0)
            return fail_input("%s lists %s twice", self->source, views[i].name);
        self->cameras[i] = views[i].camera;
    }
    return self->cameras || fail_no_memory();
}

bool dataset_group_sightings(dataset *self)
{
    const sighting *all = (const sighting *)self->sightings.bytes;
    size_t count = self->sightings.size / sizeof *all;
    self->by_view = calloc(count + 1, sizeof *self->by_view);
    size_t *next = self->view_ends = calloc(self->count + 1, sizeof *self->view_ends);
    if (!self->by_view || !next)
        return fail_no_memory();
    for (size_t i = 0; i < count; i++)
        next[all[i].view + 1]++;
    for (size_t view = 1; view < self->count; view++)
        next[view] += next[view - 1];
    for (size_t i = 0; i < count; i++)
        self->by_view[next[all[i].view]++] = i;
    return true;
}

bool dataset_generate(dataset *self, size_t count, unsigned width, unsigned height, uint64_t seed)
{
    self->seed = seed;
    self->views.name = "the scene";
    for (size_t i = 0; i < count; i++) {
        char name[32];
        span text = {name, name + snprintf(name, sizeof name, "view%zu", i)};
        gpurun_camera camera = scene_view_camera(i, count, width, height);
        if (!dataset_add(self, NULL, text, &camera, i))
            return false;
    }
    return dataset_sort(self);
}

void dataset_close(dataset *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(views_of(self)[i].name);
    spool_free(&self->views);
    spool_free(&self->points);
    spool_free(&self->sightings);
    free(self->cameras);
    free(self->by_view);
    free(self->view_ends);
}

static bool answers_to(const char *name, const char *wanted)
{
    const char *end = extension_of(name), *digits = end;
    if (span_is((span){name, end}, wanted))
        return true;
    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    char *rest;
    unsigned long number = strtoul(wanted, &rest, 10);
    return digits < end && rest > wanted && !*rest && strtoul(digits, NULL, 10) == number;
}

bool dataset_find(const dataset *self, const char *wanted, size_t *view)
{
    size_t found = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (strcmp(dataset_name(self, i), wanted) == 0) {
            *view = i;
            return true;
        }
        if (answers_to(dataset_name(self, i), wanted))
            *view = i, found++;
    }
    return found == 1 ||
           fail_input("--view=%s fits %zu images; give a name, from %s to %s", wanted, found,
                      dataset_name(self, 0), dataset_name(self, self->count - 1));
}

bool dataset_path(const dataset *self, size_t view, char path[PATH_MAX])
{
    const char *name = dataset_name(self, view);
    return *name == '/' ? path_format(path, "%s", name)
                        : path_format(path, "%s/%s", self->folder, name);
}

bool dataset_load_picture(const dataset *self, size_t view, picture_use use, host_array *picture)
{
    const gpurun_camera *camera = &self->cameras[view];
    if (dataset_is_generated(self))
        return scene_render(camera, self->seed, view, picture);
    char path[PATH_MAX];
    return dataset_path(self, view, path) &&
           pictures_load((const char *[]){path}, 1, use, picture) &&
           (!camera->width ||
            picture_require_size(picture, path, camera->width, camera->height, "its camera"));
}

// Gathers the reference's points, and counts those that each other view sees too.
static void gather_points(const dataset *self, size_t first, size_t count, double *points,
                          size_t *shared)
{
    const sighting *all = (const sighting *)self->sightings.bytes;
    size_t total = self->sightings.size / sizeof *all;
    for (size_t i = 0; i < count; i++) {
        size_t at = self->by_view[first + i], point = all[at].point;
        memcpy(points + 3 * i, (const double *)self->points.bytes + 3 * point, 3 * sizeof *points);
        while (at > 0 && all[at - 1].point == point)
            at--;
        for (; at < total && all[at].point == point; at++)
            shared[all[at].view]++;
    }
}

bool dataset_plan(const dataset *self, gpurun_view_plan_args wishes, gpurun_view_plan *plan)
{
    enum { FEWEST_POINTS = 8 };
    wishes.cameras = self->cameras;
    wishes.camera_count = self->count;
    size_t view = wishes.reference, first = self->view_ends && view ? self->view_ends[view - 1] : 0;
    size_t count = self->view_ends ? self->view_ends[view] - first : 0;
    if (count < FEWEST_POINTS)
        return succeeded(gpurun_plan_view(&wishes, plan));
    double *points = calloc(count, 3 * sizeof *points);
    size_t *shared = calloc(self->count, sizeof *shared);
    bool done = (points && shared) || fail_no_memory();
    if (done) {
        gather_points(self, first, count, points, shared);
        wishes.points = points, wishes.point_count = count, wishes.shared = shared;
        done = succeeded(gpurun_plan_view(&wishes, plan));
    }
    free(points);
    free(shared);
    return done;
}
