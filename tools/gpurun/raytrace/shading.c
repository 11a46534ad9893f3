// From what a pixel's rays found to its colour.
#include "formats/colour_map.h"
#include "raytrace/tracing.h"
#include "report/report.h"

#include <string.h>

// The top of the heat map is fixed, so that pictures of different trees compare.
#define MOST_VISITS 64.0

static void store_colour(vector colour, double gamma, uint8_t rgb[3])
{
    const double channels[] = {colour.x, colour.y, colour.z};
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)(255.5 * pow(fmin(fmax(channels[i], 0), 1), gamma));
}

static vector facing_normal(const picture *shot, size_t pixel, int32_t index)
{
    gpurun_ray ray = picture_ray(shot, pixel);
    return triangle_facing_normal((const triangle *)shot->mesh->data + index,
                                  vector_of(ray.direction));
}

// White clay under a sky that is warm above and cool towards the horizon.
static vector clay(vector normal, double free_share)
{
    double height = 0.5 + 0.5 * dot(normal, unit((vector){-0.35, 0.9, 0.25}));
    vector sky = plus(times(height * height, (vector){0.95, 0.88, 0.78}),
                      times(1 - height * height, (vector){0.22, 0.34, 0.55}));
    return times(free_share * sqrt(free_share), sky);
}

void picture_shade(const picture *shot, size_t pixel, uint8_t rgb[3])
{
    const film_pixel *seen = (const film_pixel *)shot->film.data + pixel;
    bool is_hit = (size_t)seen->hit.triangle < mesh_count(shot->mesh);
    if (shot->mode == MODE_COST) {
        colour_map(seen->value / MOST_VISITS, rgb);
    } else if (!is_hit) {
        memset(rgb, shot->mode == MODE_AO ? 255 : 0, 3);
    } else if (shot->mode == MODE_DEPTH) { // the nearest is white
        double behind =
            (seen->hit.t - shot->nearest) / fmax(shot->farthest - shot->nearest, 0x1p-149);
        store_colour(times(1 - 0.85 * behind, (vector){1, 1, 1}), 1, rgb);
    } else if (shot->mode == MODE_NORMALS) {
        store_colour(
            times(0.5, plus(facing_normal(shot, pixel, seen->hit.triangle), (vector){1, 1, 1})), 1,
            rgb);
    } else {
        store_colour(clay(facing_normal(shot, pixel, seen->hit.triangle), seen->value), 1 / 2.2,
                     rgb);
    }
}

// A warp takes as long as its longest ray, and its other lanes idle meanwhile.
void picture_describe_cost(const picture *shot, unsigned lanes, cJSON *result)
{
    const film_pixel *film = shot->film.data;
    double visits = 0, most = 0, occupied = 0;
    for (size_t first = 0; first < camera_items(&shot->view); first += lanes) {
        double longest = 0, rays = 0;
        for (size_t item = first, x, y; item < first + lanes; item++) {
            if (!camera_pixel_of(&shot->view, item, &x, &y))
                continue;
            visits += film[y * shot->view.width + x].value;
            longest = fmax(longest, film[y * shot->view.width + x].value);
            rays++;
        }
        occupied += longest * rays;
        most = fmax(most, longest);
    }
    cJSON *cost = cJSON_AddObjectToObject(result, "cost");
    cJSON_AddItemToObject(
        cost, "mean_visits",
        json_figure(visits / (double)shot->view.width / (double)shot->view.height));
    cJSON_AddItemToObject(cost, "most_visits", json_figure(most));
    cJSON_AddItemToObject(cost, "lanes", json_count(lanes));
    cJSON_AddItemToObject(cost, "divergence", json_figure(1 - visits / occupied));
}
