// Choosing sources, depth maps and fusion, on views of the generated scene.
#include "depth/picture.h"
#include "depth/scene.h"
#include "samples.h"
#include "shapes.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 120, HEIGHT = 90, PIXELS = WIDTH * HEIGHT, VIEWS = 3 };

typedef struct {
    gpurun_view views[VIEWS];
    device_sample pictures[VIEWS];
} rig;

// The last camera is turned on its side, and has another size and pixels that are not square.
static rig rig_create(gpurun_context *context)
{
    rig made = {0};
    for (size_t i = 0; i < VIEWS; i++) {
        gpurun_camera camera = scene_view_camera((i + 1) % VIEWS, VIEWS, WIDTH, HEIGHT);
        if (i == VIEWS - 1) {
            const double *r = camera.rotation;
            camera = (gpurun_camera){{WIDTH, 0, 49, 0, 1.3 * WIDTH, 70, 0, 0, 1},
                                     {r[3], r[4], r[5], -r[0], -r[1], -r[2], r[6], r[7], r[8]},
                                     {0, 0, camera.translation[2]},
                                     101,
                                     139};
        }
        host_array picture;
        assert_true(scene_render(&camera, 1, i, &picture));
        made.pictures[i] =
            device_copy(context, (sample){GPURUN_U8, picture.count, picture.mapping}, i);
        made.views[i] = (gpurun_view){
            .camera = camera, .image = picture_on_device(&picture, made.pictures[i].buffer)};
        made.views[i].image.offset = i;
        array_free(&picture);
    }
    return made;
}

static void rig_free(rig *self)
{
    for (size_t i = 0; i < VIEWS; i++)
        device_free(&self->pictures[i]);
}

static sample depth_map(gpurun_context *context, const rig *from)
{
    device_sample map = device_blank(context, GPURUN_F32, (size_t)4 * PIXELS, 1);
    gpurun_depth_map_args args = {from->views[0], from->views + 1, VIEWS - 1, 1, 50, .seed = 3};
    args.reference.map = map.buffer, args.reference.map_offset = map.offset;
    assert_ok(gpurun_depth_map(context, &args));
    return device_collect(&map);
}

static point3 true_point(const gpurun_camera *camera, double x, double y)
{
    return point_along(camera_centre(camera), camera_ray(camera, x, y), scene_depth(camera, x, y));
}

// From the depths of points close by.
static point3 true_normal(const gpurun_camera *camera, double x, double y)
{
    point3 a = point_along(true_point(camera, x, y + 1e-3), true_point(camera, x, y), -1);
    point3 b = point_along(true_point(camera, x + 1e-3, y), true_point(camera, x, y), -1);
    point3 across = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return point_along((point3){0}, across, 1 / sqrt(point_dot(across, across)));
}

static void assert_finds_depths_and_normals(gpurun_context *context)
{
    rig all = rig_create(context);
    sample map = depth_map(context, &all), again = depth_map(context, &all);
    assert_samples_equal(again, map);
    const gpurun_camera *own = &all.views[0].camera;
    double seen = 0, right = 0;
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        double truth = scene_depth(own, x, y);
        if (!scene_is_seen(own, x, y, truth, &all.views[1].camera) ||
            !scene_is_seen(own, x, y, truth, &all.views[2].camera))
            continue;
        const float *got = sample_at(map, (size_t)4 * i);
        seen++;
        right += fabs(got[3] / truth - 1) < 0.02 &&
                 point_dot(true_normal(own, x, y), (point3){got[0], got[1], got[2]}) > 0.9;
    }
    expect(right > 0.8 * seen && seen > PIXELS * 0.7, "%g of %g pixels are right", right, seen);
    sample_free(&map);
    sample_free(&again);
    rig_free(&all);
}

TEST(finds_depths_and_normals)
{
    FOR_SHAPE (context, 0)
        assert_finds_depths_and_normals(context);
}

TEST(does_so_with_the_sampler)
{
    gpurun_context *context =
        open_context(.schedule = GPURUN_SCHEDULE_GPU, .tuning = "depth.sampler=2");
    assert_finds_depths_and_normals(context);
    gpurun_context_close(context);
}

static device_sample exact_map(gpurun_context *context, gpurun_view *view, double stretch)
{
    const gpurun_camera *camera = &view->camera;
    sample map = sample_zeros(GPURUN_F32, (size_t)4 * camera->width * camera->height);
    for (size_t i = 0; i < map.count; i++) {
        unsigned x = i / 4 % camera->width, y = i / 4 / camera->width;
        point3 normal = true_normal(camera, x, y);
        sample_set(
            map, i,
            (double[]){normal.x, normal.y, normal.z, stretch * scene_depth(camera, x, y)}[i % 4]);
    }
    device_sample copy = device_copy(context, map, 2);
    view->map = copy.buffer, view->map_offset = copy.offset;
    sample_free(&map);
    return copy;
}

// Fuses exact maps, of which the second is stretched, and counts the points.
static int fused_points(gpurun_context *context, double stretch, unsigned sources,
                        unsigned min_views)
{
    rig all = rig_create(context);
    device_sample maps[VIEWS];
    for (size_t i = 0; i < VIEWS; i++)
        maps[i] = exact_map(context, &all.views[i], i == 1 ? stretch : 1);
    size_t words = sizeof(gpurun_point) / sizeof(float);
    device_sample out = device_blank(context, GPURUN_U32, words * PIXELS, 2 * words);
    assert_ok(gpurun_fuse(context, &(gpurun_fuse_args){all.views[0], all.views + 1, sources,
                                                       min_views, out.buffer, .points_offset = 2}));
    sample got = device_collect(&out);
    const gpurun_camera *own = &all.views[0].camera;
    int count = 0;
    for (int i = 0; i < PIXELS; i++) {
        const gpurun_point *point = (const gpurun_point *)got.data + i;
        int x = i % WIDTH, y = i / WIDTH;
        point3 off =
            point_along(true_point(own, x, y),
                        (point3){point->position[0], point->position[1], point->position[2]}, -1);
        assert_true(point->views == 0 || (point->views >= 2 && point_dot(off, off) < 0.03 * 0.03));
        count += point->views > 0;
    }
    sample_free(&got);
    for (size_t i = 0; i < VIEWS; i++)
        device_free(&maps[i]);
    rig_free(&all);
    return count;
}

TEST(fuses_where_maps_agree)
{
    FOR_SHAPE (context, 1) {
        int of_two = fused_points(context, 1, 1, 0);
        assert_true(of_two > PIXELS / 2);
        assert_true(fused_points(context, 1.03, 1, 0) < PIXELS / 200);
        assert_int_equal(fused_points(context, 1, 1, 3), 0);
        // The third view has the finer pixels, so most points are left to it.
        assert_true(fused_points(context, 1, 2, 0) < of_two / 2);
    }
}

TEST(chooses_near_views_and_a_range_that_holds_the_scene)
{
    gpurun_camera cameras[9];
    for (size_t i = 0; i < 7; i++)
        cameras[i] = scene_view_camera(i, 7, WIDTH, HEIGHT);
    cameras[7] = cameras[8] = cameras[3]; // one in the same place, and one that looks away
    for (int i = 3; i < 9; i++)
        cameras[8].rotation[i] *= -1;
    cameras[8].translation[2] = -5;
    gpurun_view_plan plan;
    gpurun_view_plan_args args = {cameras, 9, .reference = 3};
    assert_ok(gpurun_plan_view(&args, &plan));
    assert_int_equal(plan.source_count, 6);
    for (unsigned i = 0; i < plan.source_count; i++)
        assert_true(plan.sources[i] < 7 && plan.sources[i] != 3);
    assert_true(plan.near > 0.1 && plan.near < 2.5 && plan.far > 8);

    args.points = (double[]){0, 0, 0, 0.5, 0.5, 1}, args.point_count = 2;
    args.shared = (size_t[]){0, 2, 0, 2, 0, 0, 0, 2, 2};
    assert_ok(gpurun_plan_view(&args, &plan));
    assert_true(plan.source_count == 1 && plan.sources[0] == 1);
    assert_true(plan.near > 2 && plan.near < 4 && plan.far > 5 && plan.far < 12);

    args = (gpurun_view_plan_args){cameras + 7, 2, .near = 1, .far = 9};
    assert_ok(gpurun_plan_view(&args, &plan));
    assert_int_equal(plan.source_count, 0);
    args.far = 1;
    assert_fails(GPURUN_INVALID, "near < far", gpurun_plan_view(&args, &plan));
}

TEST(refuses_wrong_arguments)
{
    gpurun_context *context = default_context();
    rig all = rig_create(context);
    device_sample map = exact_map(context, all.views, 1);
    const gpurun_depth_map_args good = {all.views[0], all.views + 1, 2, .near = 1, .far = 9};
    gpurun_depth_map_args args;
#define REFUSED(change, cause)                                                                     \
    (args = good, args.change,                                                                     \
     assert_fails(GPURUN_INVALID, cause, gpurun_depth_map(context, &args)))
    REFUSED(source_count = 0, "1 to 16 sources");
    REFUSED(near = 0, "near < far");
    REFUSED(reference.map = NULL, "missing");
    REFUSED(reference.camera.width = 5, "its camera is for");
    REFUSED(reference.camera.intrinsics[4] = 0, "singular");
    REFUSED(reference.camera.intrinsics[6] = 60, "upper triangular");
    REFUSED(reference.camera.rotation[0] = 2, "not a rotation");
    REFUSED(reference.camera.translation[2] = NAN, "not finite");
    REFUSED(costs = map.buffer, "overlap");
#undef REFUSED
    args = good, args.sources = all.views, args.source_count = 1;
    assert_fails(GPURUN_INVALID, "too near", gpurun_depth_map(context, &args));
    assert_fails(
        GPURUN_INVALID, "source map buffer is missing",
        gpurun_fuse(context, &(gpurun_fuse_args){all.views[0], all.views + 1, .source_count = 1}));
    device_free(&map);
    rig_free(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_depths_and_normals),
        cmocka_unit_test(does_so_with_the_sampler),
        cmocka_unit_test(fuses_where_maps_agree),
        cmocka_unit_test(chooses_near_views_and_a_range_that_holds_the_scene),
        cmocka_unit_test(refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
