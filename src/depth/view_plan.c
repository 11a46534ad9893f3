// Chooses source views and a depth range from the cameras. Both come from probes: points that the
// reference sees. Without a sparse model they lie on a grid of rays, at the depth where the other
// cameras would be of most use.
#include "depth/camera.h"
#include "runtime/error.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_SOURCES = 9, GRID = 3, MOST_PROBES = 256, STEPS_AN_OCTAVE = 4, OCTAVES = 12 };

typedef struct {
    const gpurun_camera *camera;
    affine projection;
    vector centre;
    double focal;
} eye;

typedef struct {
    const gpurun_view_plan_args *args;
    eye *eyes;
    const eye *own;
    affine to_world; // from the reference's pixel, times its depth
    vector probes[MOST_PROBES];
    size_t probe_count;
} planner;

static vector between(vector from, vector to)
{
    return (vector){to.x - from.x, to.y - from.y, to.z - from.z};
}

static double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// The point's depth, or 0 if it is outside the image.
static double depth_in(const eye *view, vector point)
{
    vector seen = affine_apply(&view->projection, point);
    bool inside = seen.x > 0 && seen.x < seen.z * view->camera->width && seen.y > 0 &&
                  seen.y < seen.z * view->camera->height;
    return inside ? seen.z : 0;
}

// Rays that meet at a few degrees say little of depth, and at a wide angle or another scale the
// windows no longer look alike.
static double usefulness(const eye *own, const eye *other, vector point)
{
    double depth = depth_in(own, point), other_depth = depth_in(other, point);
    if (depth == 0 || other_depth == 0)
        return 0;
    vector a = between(own->centre, point), b = between(other->centre, point);
    double degrees = acos(fmin(dot(a, b) / sqrt(dot(a, a) * dot(b, b)), 1)) * 180 / M_PI;
    if (degrees < 0.1 || degrees > 75)
        return 0;
    double zoom = other->focal * depth / (own->focal * other_depth);
    return fmin(zoom, 1 / zoom) * (degrees < 8 ? degrees / 8 : exp(-pow((degrees - 8) / 30, 2)));
}

// Returns the sum of the chosen views' scores.
static double choose_sources(const planner *self, gpurun_view_plan *plan)
{
    const gpurun_view_plan_args *args = self->args;
    unsigned most = args->max_sources ? args->max_sources : DEFAULT_SOURCES;
    double scores[GPURUN_MAX_SOURCES] = {0}, total = 0;
    plan->source_count = 0;
    for (size_t i = 0; i < args->camera_count; i++) {
        double score = 0, weight = args->shared ? sqrt((double)args->shared[i]) : 1;
        for (size_t j = 0; weight > 0 && j < self->probe_count; j++)
            score += weight * usefulness(self->own, &self->eyes[i], self->probes[j]);
        if (!(score > scores[most - 1]))
            continue;
        plan->source_count = smaller(plan->source_count + 1, most);
        unsigned place = plan->source_count - 1;
        for (; place > 0 && scores[place - 1] < score; place--) {
            scores[place] = scores[place - 1];
            plan->sources[place] = plan->sources[place - 1];
        }
        scores[place] = score;
        plan->sources[place] = i;
    }
    for (unsigned i = 0; i < plan->source_count; i++)
        total += scores[i];
    return total;
}

static void probe_at_depth(planner *self, double depth)
{
    const gpurun_camera *camera = self->own->camera;
    self->probe_count = 0;
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++)
            self->probes[self->probe_count++] = affine_apply(
                &self->to_world, (vector){(column + 0.5) / GRID * camera->width * depth,
                                          (row + 0.5) / GRID * camera->height * depth, depth});
}

static int compare_depths(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

// A sparse model has outliers, and misses the nearest and the farthest surfaces.
static void plan_from_points(planner *self, gpurun_view_plan *plan)
{
    const gpurun_view_plan_args *args = self->args;
    double depths[MOST_PROBES];
    size_t count = smaller(args->point_count, MOST_PROBES), kept = 0;
    for (size_t i = 0; i < count; i++) {
        const double *point = args->points + 3 * (i * args->point_count / count);
        self->probes[kept] = (vector){point[0], point[1], point[2]};
        depths[kept] = depth_in(self->own, self->probes[kept]);
        kept += depths[kept] > 0;
    }
    self->probe_count = kept;
    if (choose_sources(self, plan) == 0)
        return;
    qsort(depths, kept, sizeof *depths, compare_depths);
    plan->near = depths[kept / 100] / 1.5;
    plan->far = depths[kept - 1 - kept / 100] * 2;
}

// The distance to the nearest camera that is somewhere else.
static double shortest_baseline(const planner *self)
{
    double least = INFINITY, most = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < self->args->camera_count; i++) {
            vector apart = between(self->own->centre, self->eyes[i].centre);
            most = fmax(most, dot(apart, apart));
            if (pass == 1 && dot(apart, apart) > 1e-8 * most)
                least = fmin(least, dot(apart, apart));
        }
    return sqrt(least);
}

static bool enough_see_a_probe(const planner *self, const gpurun_view_plan *plan)
{
    unsigned seeing = 0;
    for (unsigned i = 0; i < plan->source_count; i++) {
        bool sees = false;
        for (size_t j = 0; j < self->probe_count; j++)
            sees |= usefulness(self->own, &self->eyes[plan->sources[i]], self->probes[j]) > 0;
        seeing += sees;
    }
    return 3 * seeing >= plan->source_count;
}

// Goes from `depth` by factors of `step`, to just past where the views cease to overlap.
static double end_of_overlap(planner *self, const gpurun_view_plan *plan, double depth, double step)
{
    for (int i = 0; i < OCTAVES * STEPS_AN_OCTAVE; i++) {
        probe_at_depth(self, depth *= step);
        if (!enough_see_a_probe(self, plan))
            break;
    }
    return depth;
}

static void plan_from_cameras(planner *self, gpurun_view_plan *plan)
{
    const gpurun_view_plan_args *args = self->args;
    double step = exp2(1.0 / STEPS_AN_OCTAVE), baseline = shortest_baseline(self);
    double best_depth = 0, best_score = 0;
    for (int i = 0; isfinite(baseline) && i < OCTAVES * STEPS_AN_OCTAVE; i++) {
        double depth = baseline / 2 * pow(step, i);
        if (args->far > 0)
            depth = fmin(fmax(depth, args->near), args->far);
        gpurun_view_plan tried = {0};
        probe_at_depth(self, depth);
        double score = choose_sources(self, &tried);
        if (score > best_score)
            best_score = score, best_depth = depth, *plan = tried;
    }
    if (plan->source_count == 0)
        return;
    plan->near = end_of_overlap(self, plan, best_depth, 1 / step);
    plan->far = end_of_overlap(self, plan, best_depth, step);
}

static gpurun_status check_arguments(const gpurun_view_plan_args *args)
{
    if (!args->cameras || args->reference >= args->camera_count)
        return INVALID("the reference must be one of the cameras");
    if (args->max_sources > GPURUN_MAX_SOURCES)
        return INVALID("a view has at most %d sources, not %u", GPURUN_MAX_SOURCES,
                       args->max_sources);
    if (args->point_count && !args->points)
        return INVALID("the points are missing");
    if (args->near != 0 || args->far != 0)
        TRY(gpurun_depth_range_check(args->near, args->far));
    for (size_t i = 0; i < args->camera_count; i++) {
        TRY(gpurun_camera_check(&args->cameras[i]));
        if (!args->cameras[i].width || !args->cameras[i].height)
            return INVALID("camera %zu has no width or height", i);
    }
    return GPURUN_OK;
}

gpurun_status gpurun_plan_view(const gpurun_view_plan_args *args, gpurun_view_plan *plan)
{
    if (!args || !plan)
        return INVALID("gpurun_plan_view needs arguments and a plan");
    *plan = (gpurun_view_plan){0};
    TRY(check_arguments(args));
    eye *eyes = calloc(args->camera_count, sizeof *eyes);
    if (!eyes)
        return NO_HOST_MEMORY();
    for (size_t i = 0; i < args->camera_count; i++) {
        const gpurun_camera *camera = &args->cameras[i];
        eyes[i] = (eye){camera, gpurun_camera_projection(camera), gpurun_camera_centre(camera),
                        gpurun_camera_focal(camera)};
    }
    planner self = {.args = args, .eyes = eyes, .own = &eyes[args->reference]};
    self.to_world = gpurun_affine_inverse(self.own->projection);
    plan_from_points(&self, plan);
    if (plan->source_count == 0)
        plan_from_cameras(&self, plan);
    if (args->far > 0)
        plan->near = args->near, plan->far = args->far;
    free(eyes);
    return GPURUN_OK;
}
