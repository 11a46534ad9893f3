#include "rays.h"

#include "workloads/input.h"

#include <stdlib.h>

double random_real(uint64_t *seed)
{
    return (double)(random_next(seed) >> 11) * 0x1p-52 - 1;
}

vector random_vector(uint64_t *seed)
{
    double x = random_real(seed), y = random_real(seed);
    return (vector){x, y, random_real(seed)};
}

host_array blank_mesh(size_t count)
{
    host_array mesh;
    assert_true(array_allocate(GPURUN_F32, &(array_shape){3, {count, 3, 3}}, &mesh));
    return mesh;
}

host_array random_mesh(size_t count, uint64_t seed)
{
    host_array mesh = blank_mesh(count);
    for (triangle *each = mesh.mapping; each < (triangle *)mesh.mapping + count; each++) {
        vector centre = random_vector(&seed);
        double size = 0.02 + 0.5 * pow(random_real(&seed), 40);
        for (int i = 0; i < 3; i++)
            vector_store(plus(centre, times(size, random_vector(&seed))), each->corners[i]);
    }
    return mesh;
}

// A point of a cube's grid, moved onto the surface. Faces that share it compute it alike.
static void place_corner(int face, int across, int up, int side, float corner[3])
{
    double grid[3];
    grid[face % 3] = face < 3 ? side : -side;
    grid[(face + 1) % 3] = 2 * across - side;
    grid[(face + 2) % 3] = 2 * up - side;
    vector point = unit((vector){grid[0], grid[1], grid[2]});
    vector_store(times(1 + 0.1 * sin(5 * point.x + 3 * point.y + 7 * point.z), point), corner);
}

host_array closed_mesh(int side)
{
    static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {1, 1}, {0, 1}, {0, 0}};
    host_array mesh = blank_mesh((size_t)12 * side * side);
    float(*corner)[3] = mesh.mapping;
    for (int cell = 0; cell < 6 * side * side; cell++)
        for (int i = 0; i < 6; i++)
            place_corner(cell / side / side, cell / side % side + steps[i][0],
                         cell % side + steps[i][1], side, *corner++);
    return mesh;
}

void move_mesh(const host_array *mesh, double scale, vector shift)
{
    for (float *corner = mesh->mapping; corner < (float *)mesh->mapping + mesh->count; corner += 3)
        vector_store(plus(times(scale, vector_of(corner)), shift), corner);
}

gpurun_ray ray_between(vector origin, vector target)
{
    gpurun_ray ray = {.far = INFINITY};
    vector_store(origin, ray.origin);
    vector_store(minus(target, vector_of(ray.origin)), ray.direction);
    return ray;
}

static void fit_and_walk(gpurun_context *context, const host_array *mesh, gpurun_bvh_args args,
                         bool refits, tree_findings *found)
{
    device_sample corners =
        device_copy(context, (sample){GPURUN_F32, mesh->count, mesh->mapping}, 5);
    args.mesh = (gpurun_mesh){corners.buffer, corners.offset, .triangle_count = mesh_count(mesh)};
    assert_ok((refits ? gpurun_bvh_refit : gpurun_bvh_build)(context, &args));
    size_t bytes = gpurun_bvh_bytes(mesh_count(mesh));
    unsigned char *copy = allocate(bytes + 1);
    assert_ok(gpurun_download(context, args.tree->buffer, 0, copy, bytes + 1));
    expect(copy[bytes] == 0xa5, "the build wrote past the tree's end");
    assert_true(tree_walk(copy, bytes, mesh, found));
    expect(!found->fault[0], "%s", found->fault);
    free(copy);
    device_free(&corners);
}

gpurun_bvh build_tree(gpurun_context *context, const host_array *mesh, gpurun_bvh_quality quality,
                      tree_findings *found)
{
    gpurun_bvh tree = {0};
    size_t bytes = gpurun_bvh_bytes(mesh_count(mesh)) + 16;
    assert_ok(gpurun_buffer_create(context, bytes, &tree.buffer));
    assert_ok(gpurun_fill(context, tree.buffer, 0, bytes, 0xa5));
    fit_and_walk(context, mesh, (gpurun_bvh_args){.tree = &tree, .quality = quality}, false,
                 found ? found : &(tree_findings){0});
    return tree;
}

void refit_tree(gpurun_context *context, const host_array *mesh, gpurun_bvh *tree)
{
    fit_and_walk(context, mesh, (gpurun_bvh_args){.tree = tree}, true, &(tree_findings){0});
}

gpurun_hit *trace_rays(gpurun_context *context, const gpurun_bvh *tree, const gpurun_ray *rays,
                       size_t count, bool any_hit)
{
    device_sample input = device_copy(context, (sample){GPURUN_F32, 8 * count, (void *)rays}, 8);
    device_sample output = device_blank(context, GPURUN_U32, 4 * count, 12);
    assert_ok(gpurun_trace(context, &(gpurun_trace_args){tree, input.buffer, output.buffer, 1, 3,
                                                         count, .any_hit = any_hit}));
    device_free(&input);
    return device_collect(&output).data;
}

size_t count_checked_hits(gpurun_context *context, const gpurun_bvh *tree, const host_array *mesh,
                          const gpurun_ray *rays, size_t count)
{
    reference_tree reference;
    assert_true(reference_build(mesh, &reference));
    size_t found[2] = {0};
    for (int any_hit = 0; any_hit < 2; any_hit++) {
        gpurun_hit *hits = trace_rays(context, tree, rays, count, any_hit);
        for (size_t i = 0; i < count; i++) {
            const char *fault = hit_fault(&reference, &rays[i], hits[i]);
            fault = fault ? fault : search_fault(&reference, &rays[i], hits[i], any_hit);
            expect(!fault, "ray %zu, any_hit %d, t %g, triangle %d: %s", i, any_hit, hits[i].t,
                   hits[i].triangle, fault);
            found[any_hit] += hits[i].triangle >= 0;
        }
        free(hits);
    }
    reference_release(&reference);
    assert_int_equal(found[0], found[1]);
    return found[0];
}
