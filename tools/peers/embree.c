// Embree, one ray at a time on all cores, where the OpenCL device is the CPU.
#include "parallel.h"
#include "peer.h"

#include <embree3/rtcore.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const task *work;
    RTCDevice device;
    RTCScene scene;
    bool any_hit;
    size_t ray_floats;
    gpurun_hit *hits;
} run;

static void add_mesh(run *self)
{
    size_t corners = self->work->input_bytes[0] / sizeof(float[3]);
    RTCGeometry mesh = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void *vertices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                             sizeof(float[3]), corners);
    uint32_t *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                sizeof(uint32_t[3]), corners / 3);
    memcpy(vertices, self->work->host_inputs[0], self->work->input_bytes[0]);
    for (uint32_t i = 0; i < corners; i++)
        indices[i] = i;
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(self->scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(self->scene);
}

static void *open_run(const task *work)
{
    bool traces_rays = task_has(work, "raytrace") && work->input_bytes[1];
    run *self = traces_rays && strcmp(work->opencl->device->type, "cpu") == 0
                    ? calloc(1, sizeof *self)
                    : NULL;
    if (!self)
        return NULL;
    *self = (run){work, rtcNewDevice(NULL), .any_hit = task_has(work, "any_hit"),
                  .ray_floats = work->input_bytes[1] / sizeof(float) / work->count,
                  .hits = calloc(work->count, sizeof(gpurun_hit))};
    self->scene = rtcNewScene(self->device);
    add_mesh(self);
    return self;
}

static void close_run(void *user)
{
    run *self = user;
    rtcReleaseScene(self->scene);
    rtcReleaseDevice(self->device);
    free(self->hits);
    free(self);
}

static gpurun_hit trace(const run *self, size_t index, bool only_occlusion)
{
    const float *ray = (const float *)self->work->host_inputs[1] + index * self->ray_floats;
    bool bounded = self->ray_floats == 8;
    struct RTCRayHit query = {
        .ray = {ray[0], ray[1], ray[2], bounded ? ray[6] : 0, ray[3], ray[4], ray[5], 0,
                bounded ? ray[7] : INFINITY, .mask = ~0U},
        .hit.primID = RTC_INVALID_GEOMETRY_ID,
    };
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    if (only_occlusion)
        rtcOccluded1(self->scene, &context, &query.ray);
    else
        rtcIntersect1(self->scene, &context, &query);
    bool missed = !only_occlusion && query.hit.primID == RTC_INVALID_GEOMETRY_ID;
    return (gpurun_hit){missed ? INFINITY : query.ray.tfar, (int32_t)query.hit.primID, query.hit.u,
                        query.hit.v};
}

static void trace_part(void *user, part mine)
{
    run *self = user;
    for (size_t i = mine.first; i < mine.end; i++)
        self->hits[i] = trace(self, i, self->any_hit);
}

static void enqueue(void *self)
{
    parallel_for(((run *)self)->work->count, trace_part, self);
}

static void already_done(void *self)
{
    (void)self;
}

// An occlusion query only says that there is a hit. The check also wants to know where.
static void fetch(void *user, unsigned output, void *data)
{
    (void)output;
    const run *self = user;
    for (size_t i = 0; i < self->work->count; i++) {
        gpurun_hit hit = self->hits[i].t == -INFINITY ? trace(self, i, false) : self->hits[i];
        memcpy((double *)data + 4 * i, (double[]){hit.t, hit.triangle, hit.u, hit.v},
               sizeof(double[4]));
    }
}

const peer embree_peer = {
    "Embree", open_run, close_run, .enqueue = enqueue, .wait = already_done, .fetch = fetch};
