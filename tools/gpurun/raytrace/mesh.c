#include "raytrace/mesh.h"

#include "formats/array_format.h"
#include "formats/element.h"
#include "workloads/input.h"

bool array_to_f32(host_array *array)
{
    host_array floats;
    if (array->type == GPURUN_F32)
        return true;
    if (!array_allocate(GPURUN_F32, &array->shape, &floats))
        return false;
    for (size_t i = 0; i < array->count; i++)
        ((float *)floats.mapping)[i] = (float)element_load_real(
            array->type, (const char *)array->data + i * gpurun_type_size(array->type));
    array_free(array);
    *array = floats;
    return true;
}

static bool too_many(const char *name)
{
    return fail_input("%s has more than %d triangles, which is the limit", name,
                      GPURUN_MAX_TRIANGLES);
}

bool triangles_add(spool *triangles, const float a[3], const float b[3], const float c[3])
{
    if (triangles->size / sizeof(triangle) == GPURUN_MAX_TRIANGLES)
        return too_many(triangles->name);
    if (!spool_reserve(triangles, sizeof(triangle)))
        return false;
    *(triangle *)(triangles->bytes + triangles->size) =
        (triangle){{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}}};
    triangles->size += sizeof(triangle);
    return true;
}

static bool load_array(const char *path, host_array *mesh)
{
    if (!array_load(path, 0, mesh))
        return false;
    const array_shape *shape = &mesh->shape;
    if (!(shape->rank == 3 && shape->extent[1] == 3 && shape->extent[2] == 3) &&
        !(shape->rank == 2 && shape->extent[1] == 9))
        return fail_input("%s holds no triangles: their corners have the shape (N, 3, 3) or (N, 9)",
                          path);
    return mesh_count(mesh) <= GPURUN_MAX_TRIANGLES ? array_to_f32(mesh) : too_many(path);
}

static bool load_model(const char *path, host_array *mesh)
{
    spool file = {.name = path}, triangles = {.name = path};
    bool done = spool_load(&file, path) && spool_reserve(&triangles, 0);
    if (has_extension(path, ".obj") || has_extension(path, ".stl") ||
        has_extension(path, ".gltf") || has_extension(path, ".glb"))
        done = done && assimp_read(&file, &triangles);
    else
        done = done && ply_read(&file, &triangles);
    if (done) {
        *mesh = (host_array){.type = GPURUN_F32, .count = triangles.size / sizeof(float)};
        array_adopt(mesh, &triangles, 0);
    }
    spool_free(&file);
    spool_free(&triangles);
    return done;
}

// A tree loses the triangles that are smaller than 2^-76 of its mesh. A few such specks do no harm,
// but one stray corner, such as a scanner's 1e30 for "no reading", makes specks of them all.
static bool check_range(const char *path, const host_array *mesh)
{
    const triangle *triangles = mesh->data;
    size_t farthest = 0, specks = 0;
    double reach = 0;
    for (size_t i = 0; i < mesh_count(mesh); i++) {
        double magnitude = triangle_magnitude(&triangles[i]);
        if (magnitude > reach && isfinite(norm(triangle_normal(&triangles[i]))))
            reach = magnitude, farthest = i;
    }
    for (size_t i = 0; i < mesh_count(mesh); i++) {
        double size = sqrt(norm(triangle_normal(&triangles[i])));
        specks += size > 0 && size < 0x1p-76 * reach;
    }
    return specks <= mesh_count(mesh) / 100 ||
           fail_input("triangle %zu of %s lies so far out, at %.3g, that %zu others are too "
                      "small beside it for f32; remove it, or make its corners NaN",
                      farthest, path, reach, specks);
}

bool mesh_load(const char *path, host_array *mesh)
{
    if (!(has_extension(path, ".npy") ? load_array(path, mesh) : load_model(path, mesh)))
        return false;
    mesh->shape = (array_shape){3, {mesh_count(mesh), 3, 3}};
    return mesh->count > 0 ? check_range(path, mesh) : fail_input("%s has no triangles", path);
}

bool mesh_input(const arguments *given, const selection *devices, host_array *mesh)
{
    if (option_text(given, "type"))
        return fail_input("%s works in f32, and takes no --type", given->command->name);
    if (given->file_count && (option_text(given, "size") || option_text(given, "seed")))
        return fail_input("--size and --seed are for the generated scene, not for a mesh file");
    if (given->file_count)
        return mesh_load(given->files[0], mesh);
    uint64_t count = default_count(given->command->workload, devices, GPURUN_F64), seed = 0;
    if (!option_number(given, "size", 1, GPURUN_MAX_TRIANGLES, &count) ||
        !option_number(given, "seed", 0, UINT64_MAX, &seed) ||
        !array_allocate(GPURUN_F32, &(array_shape){3, {count, 3, 3}}, mesh))
        return false;
    scene_generate(mesh->mapping, count, seed);
    return true;
}

box mesh_bounds(const host_array *mesh)
{
    const triangle *triangles = mesh->data;
    box bounds = EMPTY_BOX;
    for (size_t i = 0; i < mesh_count(mesh); i++)
        if (triangle_can_be_hit(&triangles[i]))
            box_add_triangle(&bounds, &triangles[i]);
    return bounds.low[0] <= bounds.high[0] ? bounds : (box){{-1, -1, -1}, {1, 1, 1}};
}

void mesh_name_job(job *work)
{
    const char *path = work->given->file_count ? work->given->files[0] : NULL;
    if (path)
        job_file(work, "mesh", path);
    work->shaped = (array_shape){1, {mesh_count(&work->inputs[0])}};
}
