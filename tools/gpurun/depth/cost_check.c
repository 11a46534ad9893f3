#include "depth/cost_check.h"

#include "depth/picture.h"
#include "depth/rays.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 512, SIDE = 5, WINDOW = SIDE * SIDE, FEATURES = 4 };

// A sampler interpolates with eight bits, and a feature may round the other way.
#define TOLERANCE 0.03
#define WORST_MATCH 0.6F

// A pixel at a view's very edge may be in or out, so one sample in fifty may differ.
typedef struct {
    unsigned samples, wrong;
    size_t pixel;
    double got, expected;
} findings;

static void compare(findings *found, size_t pixel, double got, double expected)
{
    found->samples++;
    if (!(fabs(got - expected) <= TOLERANCE) && found->wrong++ == 0)
        found->pixel = pixel, found->got = got, found->expected = expected;
}

static void conclude(job *work, const findings *found, const char *name, unsigned width)
{
    if (found->wrong > (found->samples + 49) / 50)
        job_mismatch(work,
                     "%.80s: %u of %u sampled costs are wrong; at (%zu, %zu) it is %g, not %g",
                     name, found->wrong, found->samples, found->pixel % width, found->pixel / width,
                     found->got, found->expected);
}

static double grey_at(const host_array *picture, int x, int y)
{
    int rgb[3];
    picture_colour(picture, x, y, rgb);
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
}

static double weight_of(const host_array *picture, int x, int y, int dx, int dy, double falloff)
{
    if ((unsigned)(x + dx) >= picture_width(picture) ||
        (unsigned)(y + dy) >= picture_height(picture))
        return 0;
    int centre[3], other[3], distance = 0;
    picture_colour(picture, x, y, centre);
    picture_colour(picture, x + dx, y + dy, other);
    for (int i = 0; i < 3; i++)
        distance += abs(centre[i] - other[i]);
    return pow(1 + falloff * distance, -4);
}

static double squash(double difference, double knee)
{
    return 127.5 + 127.5 * difference / (fabs(difference) + knee);
}

static double feature_at(const host_array *picture, int x, int y, int feature)
{
#define GREY(dx, dy) grey_at(picture, x + (dx), y + (dy))
    int rgb[3];
    picture_colour(picture, x, y, rgb);
    double diagonals = GREY(1, -1) - GREY(-1, -1) + GREY(1, 1) - GREY(-1, 1);
    double around = (GREY(-1, 0) + GREY(1, 0) + GREY(0, -1) + GREY(0, 1)) / 4;
    double features[FEATURES] = {
        fmin(fmax(GREY(0, 0) + 0.11 * (rgb[0] - rgb[2]), 0), 255),
        squash(0.75 * (GREY(1, 0) - GREY(-1, 0)) + 0.125 * diagonals, 6),
        squash(GREY(0, 1) - GREY(0, -1), 2.4),
        squash(GREY(0, 0) - around + 0.2 * (rgb[0] + rgb[2] - 2 * rgb[1]), 7),
    };
#undef GREY
    return round(features[feature]) / 255;
}

static double within(double place, unsigned size)
{
    return fmin(fmax(place, 0), size - 1);
}

static double pair_cost(const host_array pictures[2], int x, int y, const float plane[4])
{
    double sum = 0, weights = 0;
    for (int i = 0; i < WINDOW; i++) {
        int dx = i % SIDE - SIDE / 2, dy = i / SIDE - SIDE / 2;
        double disparity = plane[2] + (double)plane[0] * dx + (double)plane[1] * dy;
        double place = within(x + dx - disparity, picture_width(pictures)), apart[FEATURES];
        int column = (int)place;
        for (int f = 0; f < FEATURES; f++)
            apart[f] = fabs((column + 1 - place) * feature_at(&pictures[1], column, y + dy, f) +
                            (place - column) * feature_at(&pictures[1], column + 1, y + dy, f) -
                            feature_at(&pictures[0], x + dx, y + dy, f));
        double weight = weight_of(pictures, x, y, dx, dy, 0.009);
        sum += weight * (0.75 * fmin(4 * apart[1] + 1.6 * apart[2] + apart[3], 1) +
                         0.25 * fmin(6 * apart[0], 1));
        weights += weight;
    }
    return sum / weights;
}

void check_pair_costs(job *work, const host_array pictures[2], const float *planes)
{
    unsigned width = picture_width(pictures);
    findings found = {0};
    size_t pixels = (size_t)width * picture_height(pictures);
    for (unsigned i = 0; i < SAMPLES && i < pixels; i++) {
        size_t pixel = sampled_pixel(i, pixels);
        const float *plane = planes + 4 * pixel;
        compare(&found, pixel, plane[3],
                pair_cost(pictures, (int)(pixel % width), (int)(pixel / width), plane));
    }
    conclude(work, &found, "the left image", width);
}

static double grey_between(const host_array *picture, double x, double y)
{
    x = within(x, picture_width(picture)), y = within(y, picture_height(picture));
    double sum = 0;
    for (int row = (int)y; row <= (int)y + 1; row++)
        for (int column = (int)x; column <= (int)x + 1; column++)
            sum +=
                (1 - fabs(x - column)) * (1 - fabs(y - row)) * round(grey_at(picture, column, row));
    return sum;
}

// The reference's window, laid on a plane in the world.
typedef struct {
    point3 points[WINDOW];
    double weights[WINDOW], greys[WINDOW];
} patch;

static patch patch_at(pictured_view own, int x, int y, const float found[4])
{
    patch made;
    double side = fmax(own.camera->width, own.camera->height);
    int stride = side < 500 ? 1 : side < 2500 ? 2 : 3;
    point3 origin = camera_centre(own.camera), normal = {found[0], found[1], found[2]};
    double offset = found[3] * point_dot(normal, camera_ray(own.camera, x, y)), total = 0;
    for (int i = 0; i < WINDOW; i++) {
        int dx = (i % SIDE - SIDE / 2) * stride, dy = (i / SIDE - SIDE / 2) * stride;
        point3 ray = camera_ray(own.camera, x + dx, y + dy);
        made.points[i] = point_along(origin, ray, offset / point_dot(normal, ray));
        made.greys[i] = round(grey_at(own.picture, x + dx, y + dy));
        total += made.weights[i] = weight_of(own.picture, x, y, dx, dy, 0.012);
    }
    for (int i = 0; i < WINDOW; i++)
        made.weights[i] /= total;
    return made;
}

static double covariance(const double *weights, const double *a, const double *b)
{
    double mean_a = 0, mean_b = 0, mean_product = 0;
    for (int i = 0; i < WINDOW; i++) {
        mean_a += weights[i] * a[i], mean_b += weights[i] * b[i];
        mean_product += weights[i] * a[i] * b[i];
    }
    return mean_product - mean_a * mean_b;
}

static double cost_in_view(const patch *own, pictured_view other)
{
    const double noise = 1.5 * 1.5;
    if (!camera_frames(other.camera, camera_project(other.camera, own->points[WINDOW / 2])))
        return 1;
    double greys[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        point3 seen = camera_project(other.camera, own->points[i]);
        greys[i] = grey_between(other.picture, seen.x, seen.y);
    }
    return fmin(1, 1 - covariance(own->weights, own->greys, greys) /
                           sqrt((covariance(own->weights, own->greys, own->greys) + noise) *
                                (covariance(own->weights, greys, greys) + noise)));
}

static double view_cost(const patch *own, const pictured_view *sources, unsigned count)
{
    static const double shares[] = {1, 0.7, 0.4};
    double costs[GPURUN_MAX_SOURCES], sum = 0, total = 0;
    for (unsigned i = 0; i < count; i++)
        costs[i] = cost_in_view(own, sources[i]);
    for (unsigned rank = 0; rank < count && rank < COUNT_OF(shares); rank++) {
        unsigned best = 0;
        for (unsigned i = 1; i < count; i++)
            best = costs[i] < costs[best] ? i : best;
        sum += shares[rank] * costs[best], total += shares[rank];
        costs[best] = INFINITY;
    }
    return sum / total;
}

void check_view_costs(job *work, const char *name, const pictured_view *views, unsigned count,
                      const float *map, const float *costs)
{
    unsigned width = views->camera->width;
    size_t pixels = (size_t)width * views->camera->height;
    for (size_t i = 0; i < pixels; i++)
        if (costs[i] < WORST_MATCH ? !(costs[i] >= 0 && map[4 * i + 3] > 0)
                                   : !(costs[i] <= 1 && map[4 * i + 3] == 0)) {
            job_mismatch(work, "%.80s: pixel (%zu, %zu) has depth %g at a cost of %g", name,
                         i % width, i / width, map[4 * i + 3], costs[i]);
            return;
        }
    findings found = {0};
    for (unsigned i = 0; i < pixels && i < 16 * SAMPLES && found.samples < SAMPLES; i++) {
        size_t pixel = sampled_pixel(i, pixels);
        if (map[4 * pixel + 3] == 0)
            continue;
        patch own = patch_at(views[0], (int)(pixel % width), (int)(pixel / width), map + 4 * pixel);
        compare(&found, pixel, costs[pixel], view_cost(&own, views + 1, count - 1));
    }
    conclude(work, &found, name, width);
}
