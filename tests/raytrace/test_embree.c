// The real meshes: their counts, and their hits against Embree's.
#include "rays.h"
#include "shapes.h"

#include <embree3/rtcore.h>

#include <stdlib.h>
#include <string.h>

enum { RAYS = 20000 };

static RTCScene embree_scene(RTCDevice device, const host_array *mesh)
{
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12,
                                   mesh->count / 3),
           mesh->data, mesh->count * sizeof(float));
    uint32_t *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                RTC_FORMAT_UINT3, 12, mesh_count(mesh));
    for (uint32_t i = 0; i < mesh->count / 3; i++)
        indices[i] = i;
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene);
    return scene;
}

static gpurun_hit embree_hit(RTCScene scene, const gpurun_ray *ray)
{
    const float *from = ray->origin, *along = ray->direction;
    struct RTCRayHit query = {
        .ray = {from[0], from[1], from[2], 0, along[0], along[1], along[2], 0, INFINITY,
                .mask = ~0U},
        .hit.primID = RTC_INVALID_GEOMETRY_ID,
    };
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, &query);
    return (gpurun_hit){query.ray.tfar, (int32_t)query.hit.primID, query.hit.u, query.hit.v};
}

// Faces that coincide give the same t for different triangles. Rays that graze may differ.
static void compare(RTCScene scene, const gpurun_ray *rays, const gpurun_hit *hits)
{
    size_t same = 0, apart = 0;
    for (size_t i = 0; i < RAYS; i++) {
        gpurun_hit theirs = embree_hit(scene, &rays[i]);
        same += theirs.triangle >= 0 && theirs.triangle == hits[i].triangle &&
                fabsf(theirs.u - hits[i].u) + fabsf(theirs.v - hits[i].v) < 0.01F;
        apart += theirs.t != hits[i].t && !(fabsf(theirs.t - hits[i].t) < 1e-4F);
    }
    expect(apart <= 2 && same > RAYS / 20, "%zu hits are the same, and %zu lie apart", same, apart);
}

TEST(agrees_with_embree_on_real_meshes)
{
    static const struct {
        const char *name;
        size_t triangles;
    } meshes[] = {
        {"multibody.stl", 32},
        {"CornellBox-Original.obj", 36},
        {"spot_quadrangulated.obj", 5856},
        {"stanford-bunny.obj", 69451},
        {"igea.ply", 268686},
        {"sibenik.ply", 75284},
        {"conference.ply", 331179},
    };
    const char *data = getenv("GPURUN_TEST_DATA");
    if (!data)
        skip();
    RTCDevice device = rtcNewDevice(NULL);
    for (uint64_t i = 0, seed = 1; i < COUNT_OF(meshes); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/meshes/%s", data, meshes[i].name);
        note_case("%s", path);
        host_array mesh;
        expect(mesh_load(path, &mesh), "%s", failure_message());
        assert_int_equal(mesh_count(&mesh), meshes[i].triangles);

        box bounds = mesh_bounds(&mesh);
        static gpurun_ray rays[RAYS];
        for (size_t ray = 0; ray < RAYS; ray++) {
            vector origin = plus(box_centre(&bounds),
                                 times(0.3 * norm(box_size(&bounds)), random_vector(&seed)));
            rays[ray] =
                ray_between(origin, plus(box_centre(&bounds), times(0.2 * norm(box_size(&bounds)),
                                                                    random_vector(&seed))));
        }
        gpurun_bvh tree =
            build_tree(default_context(), &mesh, i % 2 ? GPURUN_BVH_FAST : GPURUN_BVH_BEST, NULL);
        gpurun_hit *hits = trace_rays(default_context(), &tree, rays, RAYS, false);
        RTCScene scene = embree_scene(device, &mesh);
        compare(scene, rays, hits);
        rtcReleaseScene(scene);
        clReleaseMemObject(tree.buffer);
        free(hits);
        array_free(&mesh);
    }
    rtcReleaseDevice(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_embree_on_real_meshes)};
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
