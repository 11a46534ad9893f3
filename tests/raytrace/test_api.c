// The ray tracer's C API: indexed meshes, a user's own kernel, and what it refuses.
#include "rays.h"
#include "shapes.h"

#include <stdlib.h>

static cl_mem upload(const void *data, size_t size)
{
    cl_mem buffer;
    assert_ok(gpurun_buffer_create(default_context(), size, &buffer));
    assert_ok(gpurun_upload(default_context(), buffer, 0, data, size));
    return buffer;
}

// A square at z = 2, after a triangle with an index that is out of range.
static gpurun_bvh_args square(gpurun_bvh *tree)
{
    static const float vertices[] = {9, 0, 0, 2, 9, 4, 0, 2, 9, 4, 4, 2, 9, 0, 4, 2};
    static const uint32_t indices[] = {7, 7, 0, 1, 4, 0, 1, 2, 3, 0, 2};
    *tree = (gpurun_bvh){0};
    assert_ok(gpurun_buffer_create(default_context(), gpurun_bvh_bytes(3), &tree->buffer));
    gpurun_mesh mesh = {upload(vertices, sizeof vertices), 1, 4, 3,
                        upload(indices, sizeof indices),   2, 4};
    return (gpurun_bvh_args){mesh, tree, .quality = GPURUN_BVH_FAST};
}

static void release_square(const gpurun_bvh_args *args)
{
    release_buffers((cl_mem[]){args->mesh.vertices, args->mesh.indices, args->tree->buffer}, 3);
}

TEST(traces_an_indexed_mesh_from_the_library_and_from_a_kernel)
{
    gpurun_context *context = default_context();
    gpurun_bvh tree;
    gpurun_bvh_args args = square(&tree);
    assert_ok(gpurun_bvh_build(context, &args));
    const gpurun_ray rays[] = {
        {{3, 1, 0}, {0, 0, 4}, 0.5F, 0.5F},
        {{1, 3, 5}, {0, 0, -1}, 0, 9},
        {{1, 3, 2}, {0, 0, 1}, 0, 9},
        {{5, 1, 0}, {0, 0, 1}, 0, 9},
    };
    const gpurun_hit expected[] = {
        {0.5F, 1, 0.5F, 0.25F}, {3, 2, 0.25F, 0.25F}, {0, 2, 0.25F, 0.25F}, {INFINITY, -1, 0, 0}};
    gpurun_hit *hits = trace_rays(context, &tree, rays, COUNT_OF(rays), false);
    assert_memory_equal(hits, expected, sizeof expected);

    cl_kernel kernel = build_kernel(
        context, .source =
                     "#include \"raytrace/trace.cl\"\n"
                     "kernel void look(const global bvh_header *tree, global bvh_hit *hit) {\n"
                     "    *hit = bvh_closest_hit(tree, (bvh_ray){(float3)(1, 3, 5), (float3)(0, 0, "
                     "-1), 0, 9});\n"
                     "}\n");
    cl_mem answer = upload(&expected[3], sizeof(gpurun_hit));
    assert_ok(gpurun_launch(
        context,
        &(gpurun_launch_args){kernel, (gpurun_arg[]){GPURUN_ARG(tree.buffer), GPURUN_ARG(answer)},
                              2, .global = {1}}));
    assert_ok(gpurun_download(context, answer, 0, hits, sizeof *hits));
    assert_memory_equal(hits, &expected[1], sizeof *hits);
    clReleaseKernel(kernel);
    clReleaseMemObject(answer);
    free(hits);
    release_square(&args);
}

TEST(refuses_what_it_cannot_do)
{
    gpurun_context *context = default_context();
    gpurun_bvh tree;
    gpurun_bvh_args args = square(&tree), bad;
    gpurun_trace_args rays = {&tree, args.mesh.vertices, args.mesh.indices, .count = 2};
    assert_fails(GPURUN_INVALID, "must be built", gpurun_bvh_refit(context, &args));
    assert_fails(GPURUN_INVALID, "must be built", gpurun_trace(context, &rays));
    assert_ok(gpurun_bvh_build(context, &args));

#define ASSERT_REFUSED(call, field, value, cause)                                                  \
    (bad = args, bad.field = (value), assert_fails(GPURUN_INVALID, cause, call(context, &bad)))
    ASSERT_REFUSED(gpurun_bvh_refit, mesh.triangle_count, 2, "has 3 triangles");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.triangle_count, 4000, "tree's buffer holds");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.triangle_count, SIZE_MAX, "at most 134217728");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.vertex_count, 0, "needs a vertex_count");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.vertex_count, 5, "vertices' buffer holds");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.indices_offset, 3, "indices' buffer holds");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.stride, 2, "at least 3 floats");
    ASSERT_REFUSED(gpurun_bvh_build, mesh.vertices, tree.buffer, "overlaps");
    ASSERT_REFUSED(gpurun_bvh_build, tree, NULL, "and a tree");

    rays.count = 3;
    assert_fails(GPURUN_INVALID, "rays' buffer holds", gpurun_trace(context, &rays));
    rays.count = 1, rays.hits = tree.buffer;
    assert_fails(GPURUN_INVALID, "overlap", gpurun_trace(context, &rays));
    assert_ok(gpurun_trace(context, &(gpurun_trace_args){.tree = &tree}));
    release_square(&args);
}

TEST(keeps_within_250_bytes_a_triangle)
{
    for (size_t count = 10000; count <= GPURUN_MAX_TRIANGLES; count *= 3)
        assert_in_range(gpurun_bvh_bytes(count) / count + sizeof(triangle) + 14, 150, 200);
    assert_int_equal(gpurun_bvh_bytes(GPURUN_MAX_TRIANGLES + 1), 0);
    assert_true(gpurun_bvh_bytes(GPURUN_MAX_TRIANGLES) / 16 < 1U << 31); // a child has 31 bits
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traces_an_indexed_mesh_from_the_library_and_from_a_kernel),
        cmocka_unit_test(refuses_what_it_cannot_do),
        cmocka_unit_test(keeps_within_250_bytes_a_triangle),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
