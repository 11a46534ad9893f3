// Trees and rays, on the meshes that break them.
#include "rays.h"
#include "shapes.h"

#include <stdlib.h>
#include <string.h>

enum { RAYS = 3001 };

// Each quality runs in the CPU's schedule, and in the GPU's at a width of its own.
typedef void scenario(gpurun_context *context, gpurun_bvh_quality quality);

static void run_everywhere(scenario *run)
{
    const size_t picks[] = {0, 0, 1, 3};
    for (size_t i = 0; i < (tests_everything() ? 2 : COUNT_OF(picks)); i++)
        FOR_SHAPE (context, picks[i]) {
            note_case("%s, %s", shape_name(context), i % 2 ? "fast" : "best");
            run(context, i % 2 ? GPURUN_BVH_FAST : GPURUN_BVH_BEST);
        }
}

#define SCENARIO(name)                                                                             \
    static scenario name##_in;                                                                     \
    TEST(name)                                                                                     \
    {                                                                                              \
        run_everywhere(name##_in);                                                                 \
    }                                                                                              \
    static void name##_in(gpurun_context *context, gpurun_bvh_quality quality)

static size_t hits_on(gpurun_context *context, gpurun_bvh_quality quality, host_array mesh,
                      const gpurun_ray *rays, size_t count, tree_findings *found)
{
    gpurun_bvh tree = build_tree(context, &mesh, quality, found);
    size_t hits = count_checked_hits(context, &tree, &mesh, rays, count);
    clReleaseMemObject(tree.buffer);
    array_free(&mesh);
    return hits;
}

// Some are parallel to one axis or two, with zeros of both signs, and some have a short range.
static const gpurun_ray *random_rays(uint64_t seed)
{
    static gpurun_ray rays[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        vector origin = times(1.5, random_vector(&seed));
        rays[i] = ray_between(origin, random_vector(&seed));
        for (size_t zero = 0; zero < i % 3; zero++)
            rays[i].direction[(i / 3 + zero) % 3] = i % 2 ? 0.0F : -0.0F;
        if (i % 5 == 0)
            rays[i].near = 0.3F, rays[i].far = 0.8F;
    }
    return rays;
}

SCENARIO(finds_what_the_cpu_finds)
{
    static const size_t counts[] = {0, 1, 2, 3, 5, 9, 257, 1025, 9001};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        size_t hits =
            hits_on(context, quality, random_mesh(counts[i], i), random_rays(i), RAYS, NULL);
        expect(counts[i] < 9000 || hits > RAYS / 3, "only %zu rays hit", hits);
    }
}

// From inside a closed surface, at its corners and edges, where rounding decides.
SCENARIO(lets_no_ray_through_at_any_scale_or_place)
{
    static const struct {
        double scale, shift;
    } places[] = {{1, 0}, {1e-30, 0}, {1e30, 0}, {100, 1e6}, {1, -3}};
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        uint64_t seed = place;
        host_array mesh = closed_mesh(9);
        vector centre = times(places[place].shift, (vector){1, -2, 0.5});
        move_mesh(&mesh, places[place].scale, centre);
        static gpurun_ray rays[RAYS];
        for (size_t i = 0; i < RAYS; i++) {
            const triangle *shape = (const triangle *)mesh.data + i % mesh_count(&mesh);
            vector origin =
                plus(centre, times(i % 4 ? 0.2 * places[place].scale : 0, random_vector(&seed)));
            double along = i % 2 ? fabs(random_real(&seed)) : 0;
            rays[i] =
                ray_between(origin, triangle_point(shape, i % 3 ? along : 0, i % 3 ? 0 : along));
        }
        assert_int_equal(hits_on(context, quality, mesh, rays, RAYS, NULL), RAYS);
    }
}

// Rays along the lines of a flat grid lie in the faces of many boxes at once.
SCENARIO(hits_a_grid_on_its_lines)
{
    enum { SIDE = 16, POINTS = (2 * SIDE + 1) * (2 * SIDE + 1) };
    host_array mesh = blank_mesh((size_t)2 * SIDE * SIDE);
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        int column = i / 2 % SIDE, row = i / 2 / SIDE;
        float x = (float)column, z = (float)row, other = (float)(i % 2);
        ((triangle *)mesh.mapping)[i] =
            (triangle){{{x, 0, z}, {x + other, 0, z + 1 - other}, {x + 1, 0, z + 1}}};
    }
    static gpurun_ray rays[POINTS];
    for (int i = 0; i < POINTS; i++) {
        int column = i % (2 * SIDE + 1), row = i / (2 * SIDE + 1);
        rays[i] = (gpurun_ray){
            {(float)column / 2, i % 2 ? 1e9F : 2, (float)row / 2}, {0, -1, -0.0F}, 0, INFINITY};
    }
    assert_int_equal(hits_on(context, quality, mesh, rays, POINTS, NULL), POINTS);
}

SCENARIO(copes_with_equal_codes)
{
    host_array mesh = blank_mesh(5000);
    for (size_t i = 0; i < mesh_count(&mesh); i++)
        ((triangle *)mesh.mapping)[i] = (triangle){{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}}};
    tree_findings found;
    assert_true(hits_on(context, quality, mesh, random_rays(1), 200, &found) > 10);
    assert_in_range(found.depth, 6, 14);
}

// Each triangle is a little larger than the last and lies behind it, which makes a chain of a tree.
SCENARIO(stays_within_the_stack_on_nested_triangles)
{
    enum { COUNT = 4000 };
    host_array mesh = blank_mesh(COUNT);
    static gpurun_ray rays[COUNT / 20];
    for (int i = 0; i < COUNT; i++) {
        float size = powf(1.01F, (float)i);
        ((triangle *)mesh.mapping)[i] =
            (triangle){{{-size, -size, size}, {size, -size, size}, {0, size, size}}};
        rays[i / 20] =
            (gpurun_ray){{0, 0, size}, {0.001F, 0.001F, i % 40 < 20 ? 1 : -1}, 0, INFINITY};
    }
    tree_findings found;
    assert_int_equal(hits_on(context, quality, mesh, rays, COUNT_OF(rays), &found), COUNT_OF(rays));
    assert_in_range(found.depth, quality == GPURUN_BVH_BEST ? 20 : 8, 24);
}

static void spoil(triangle *shape, size_t how)
{
    if (how == 0)
        shape->corners[1][2] = NAN;
    else if (how == 1)
        shape->corners[2][0] = -INFINITY;
    else if (how == 2)
        memcpy(shape->corners[2], shape->corners[0], sizeof shape->corners[0]);
    else
        *shape = (triangle){{{-1, -0.5F, -0.25F}, {0, 0, 0}, {1, 0.5F, 0.25F}}};
}

SCENARIO(never_hits_what_has_no_area_until_a_refit_gives_it_one)
{
    for (size_t spacing = 1; spacing <= 3; spacing += 2) {
        host_array mesh = random_mesh(3000, 1), whole = random_mesh(3000, 2);
        for (size_t i = 0; i < mesh_count(&mesh); i += spacing)
            spoil((triangle *)mesh.mapping + i, i % 4);
        tree_findings found;
        gpurun_bvh tree = build_tree(context, &mesh, quality, &found);
        assert_int_equal(found.unhittable, 3000 / spacing);
        assert_int_equal(count_checked_hits(context, &tree, &mesh, random_rays(2), 500) > 0,
                         spacing > 1);

        move_mesh(&whole, 1e20, (vector){0});
        refit_tree(context, &whole, &tree);
        move_mesh(&whole, 1e-20, (vector){0});
        refit_tree(context, &whole, &tree);
        assert_true(count_checked_hits(context, &tree, &whole, random_rays(3), 500) > 100);
        clReleaseMemObject(tree.buffer);
        array_free(&mesh);
        array_free(&whole);
    }
}

// The edges of both are rounded: a line's come apart, and a needle's become one.
SCENARIO(tells_lines_from_needles)
{
    enum { LINES = 300 };
    host_array mesh = blank_mesh(LINES + 1);
    triangle *triangles = mesh.mapping;
    uint64_t seed = 1;
    for (int i = 0; i < 3 * LINES; i++) {
        double along = ldexp(round(1000 * random_real(&seed)), -12 * (i % 3));
        vector_store(times(along, (vector){3, 5, 7}), triangles[i / 3].corners[i % 3]);
    }
    triangles[LINES] = (triangle){{{1000, 1000, 0}, {0, 0, 0}, {1e-5F, 0, 0}}};
    const gpurun_ray ray = {{6e-6F, 1e-6F, 1}, {0, 0, -1}, 0, INFINITY};
    tree_findings found;
    assert_int_equal(hits_on(context, quality, mesh, &ray, 1, &found), 1);
    assert_int_equal(found.unhittable, LINES);
}

// Pairs that made one quad must part.
SCENARIO(refits_a_surface_that_tears)
{
    host_array mesh = closed_mesh(8);
    gpurun_bvh tree = build_tree(context, &mesh, quality, NULL);
    uint64_t seed = 1;
    for (float *corner = mesh.mapping; corner < (float *)mesh.mapping + mesh.count; corner += 7)
        *corner += (float)(0.05 * random_real(&seed));
    refit_tree(context, &mesh, &tree);
    assert_true(count_checked_hits(context, &tree, &mesh, random_rays(4), RAYS) > RAYS / 4);
    clReleaseMemObject(tree.buffer);
    array_free(&mesh);
}

SCENARIO(misses_with_rays_that_are_none)
{
    const gpurun_ray rays[] = {
        {{0, 0, 0}, {0, 0, 0}, 0, INFINITY},
        {{NAN, 0, 0}, {1, 0, 0}, 0, INFINITY},
        {{0, INFINITY, 0}, {0, -1, 0}, 0, INFINITY},
        {{0, 0, 0}, {1, NAN, 0}, 0, INFINITY},
        {{0, 0, 0}, {INFINITY, 0, 0}, 0, INFINITY},
        {{0, 0, 0}, {1, 0, 0}, NAN, INFINITY},
        {{0, 0, 0}, {1, 0, 0}, 0, NAN},
        {{0, 0, 0}, {1, 0, 0}, 2, 0.5F},
        {{0, 0, 0}, {1, 0, 0}, -3, -2},
        {{0, 0, 0}, {1, 0, 0}, INFINITY, INFINITY},
        {{0, 0, 0}, {1e-30F, 0, 0}, 0, INFINITY},
        {{0, 0, 0}, {1e30F, 1, 0}, -5, INFINITY}, // these two hit
    };
    assert_int_equal(hits_on(context, quality, closed_mesh(3), rays, COUNT_OF(rays), NULL), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_what_the_cpu_finds),
        cmocka_unit_test(lets_no_ray_through_at_any_scale_or_place),
        cmocka_unit_test(hits_a_grid_on_its_lines),
        cmocka_unit_test(copes_with_equal_codes),
        cmocka_unit_test(stays_within_the_stack_on_nested_triangles),
        cmocka_unit_test(never_hits_what_has_no_area_until_a_refit_gives_it_one),
        cmocka_unit_test(tells_lines_from_needles),
        cmocka_unit_test(refits_a_surface_that_tears),
        cmocka_unit_test(misses_with_rays_that_are_none),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
