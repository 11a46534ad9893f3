#include "raytrace/camera.h"

#include "workloads/input.h"

#include <float.h>

enum { MOST_PIXELS_ACROSS = 16384 };

const option camera_options[] = {
    {"eye", "X,Y,Z", "where the camera is; Y is up (default: where it frames the mesh)"},
    {"target", "X,Y,Z", "what it looks at (default: the middle of the mesh)"},
    {"fov", "DEG", "its vertical field of view (default 40)"},
    {"resolution", "WxH", "in pixels (default 1280x720)"},
    {0},
};

static bool read_resolution(const arguments *given, camera *view)
{
    const char *text = option_text(given, "resolution"), *rest = text;
    uint64_t width = 1280, height = 720;
    if (text && !(scan_number(&rest, &width) && *rest++ == 'x' && scan_number(&rest, &height) &&
                  !*rest && width - 1 < MOST_PIXELS_ACROSS && height - 1 < MOST_PIXELS_ACROSS))
        return fail_input("--resolution is like 1920x1080, with sides from 1 to %d, not \"%s\"",
                          MOST_PIXELS_ACROSS, text);
    view->width = width, view->height = height;
    return true;
}

static bool read_point(const arguments *given, const char *name, vector *point)
{
    double xyz[] = {point->x, point->y, point->z};
    bool valid = option_reals(given, name, 3, xyz);
    *point = (vector){xyz[0], xyz[1], xyz[2]};
    return valid;
}

static vector right_of(vector forward)
{
    bool is_vertical = forward.x == 0 && forward.z == 0;
    return is_vertical ? (vector){1, 0, 0} : unit(cross(forward, (vector){0, 1, 0}));
}

// In front and a little above, just far enough back for every corner of the box to show.
static vector framing_eye(const box *bounds, vector target, double half_width, double half_height)
{
    vector forward = unit((vector){-0.25, -0.2, -1}), right = right_of(forward),
           up = cross(right, forward);
    double back = 0;
    for (int i = 0; i < 8; i++) {
        vector corner = {(i & 1 ? bounds->high : bounds->low)[0],
                         (i & 2 ? bounds->high : bounds->low)[1],
                         (i & 4 ? bounds->high : bounds->low)[2]};
        corner = minus(corner, target);
        back = fmax(
            back, fmax(fabs(dot(corner, right)) / half_width, fabs(dot(corner, up)) / half_height) -
                      dot(corner, forward));
    }
    return minus(target, times(1.02 * back, forward));
}

bool camera_read(const arguments *given, const box *bounds, camera *view)
{
    double degrees = 40;
    vector target = given->file_count ? box_centre(bounds) : SCENE_TARGET;
    if (!read_resolution(given, view) || !option_reals(given, "fov", 1, &degrees) ||
        !read_point(given, "target", &target))
        return false;
    if (degrees <= 0 || degrees >= 180)
        return fail_input("--fov lies between 0 and 180 degrees, not at %g", degrees);
    double pixel = 2 * tan(degrees * M_PI / 360) / (double)view->height;
    double half_width = pixel * (double)view->width / 2,
           half_height = pixel * (double)view->height / 2;
    view->eye =
        given->file_count ? framing_eye(bounds, target, half_width, half_height) : SCENE_EYE;
    if (!read_point(given, "eye", &view->eye))
        return false;
    if (!(norm(view->eye) <= FLT_MAX && norm(target) <= FLT_MAX))
        return fail_input("the camera lies beyond the range of f32; give --eye and --target");
    if (norm(minus(target, view->eye)) == 0)
        return fail_input("--eye and --target are the same point");

    vector forward = unit(minus(target, view->eye)), right = right_of(forward),
           down = cross(forward, right);
    view->right = times(pixel, right);
    view->down = times(pixel, down);
    view->corner = plus(
        forward, plus(times(pixel / 2 - half_width, right), times(pixel / 2 - half_height, down)));
    return true;
}

void camera_name_job(job *work, const camera *view)
{
    char text[48];
    snprintf(text, sizeof text, "%zux%zu", view->width, view->height);
    job_param(work, "resolution", text);
    job_option(work, "eye");
    job_option(work, "target");
    job_option(work, "fov");
}

gpurun_ray camera_ray(const camera *view, size_t x, size_t y)
{
    gpurun_ray ray = {.far = INFINITY};
    vector_store(view->eye, ray.origin);
    vector_store(
        unit(plus(view->corner, plus(times((double)x, view->right), times((double)y, view->down)))),
        ray.direction);
    return ray;
}

static size_t tiles_for(size_t pixels)
{
    return (pixels + CAMERA_TILE - 1) / CAMERA_TILE;
}

size_t camera_items(const camera *view)
{
    return tiles_for(view->width) * tiles_for(view->height) * CAMERA_TILE * CAMERA_TILE;
}

bool camera_pixel_of(const camera *view, size_t item, size_t *x, size_t *y)
{
    size_t tile = item / CAMERA_TILE / CAMERA_TILE, across = tiles_for(view->width);
    *x = tile % across * CAMERA_TILE + item % CAMERA_TILE;
    *y = tile / across * CAMERA_TILE + item / CAMERA_TILE % CAMERA_TILE;
    return *x < view->width && *y < view->height;
}
