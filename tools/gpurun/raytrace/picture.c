// raytrace with a camera. The kernel is built and launched as a user's own would be.
#include "progress.h"
#include "raytrace/tracing.h"
#include "report/report.h"
#include "workloads/input.h"

// A launch takes a fraction of a second, far below any watchdog's patience.
enum { GPU_RAYS_PER_LAUNCH = 1 << 25, CPU_RAYS_PER_LAUNCH = 1 << 21, GROUP = 128 };

// As `view` in cl/raytrace/picture.cl.
typedef struct {
    float vectors[4][4];
    uint32_t width, height, samples;
    float radius;
} kernel_view;

static bool read_occlusion(job *work, picture *shot)
{
    if (shot->mode != MODE_AO)
        return (!option_text(work->given, "samples") && !option_text(work->given, "radius")) ||
               fail_input("--samples and --radius are for --mode=ao");
    shot->samples = 16;
    shot->radius = work->given->file_count ? norm(box_size(&shot->bounds)) / 8 : 4;
    job_option(work, "samples");
    job_option(work, "radius");
    return option_number(work->given, "samples", 1, 4096, &shot->samples) &&
           option_reals(work->given, "radius", 1, &shot->radius) &&
           (shot->radius > 0 || fail_input("--radius must be more than zero"));
}

static bool plan(job *work)
{
    static const char *const modes[] = {"ao", "depth", "normals", "cost"};
    tracing *self = work->state;
    picture *shot = &self->shot;
    int mode = MODE_AO;
    shot->mesh = &work->inputs[0];
    shot->bounds = mesh_bounds(shot->mesh);
    if (!option_choice(work->given, "mode", &mode) ||
        !camera_read(work->given, &shot->bounds, &shot->view) ||
        !option_number(work->given, "frames", 1, 1000000, &shot->frames))
        return false;
    if (option_text(work->given, "refit") && !shot->frames)
        return fail_input("--refit goes with --frames");
    shot->mode = mode;
    job_param(work, "mode", modes[mode]);
    camera_name_job(work, &shot->view);
    job_option(work, "frames");
    job_flag(work, "refit", option_text(work->given, "refit"));
    job_add_output(work, GPURUN_U8, &(array_shape){3, {shot->view.height, shot->view.width, 3}},
                   "output");
    work->outputs[0].device_bytes = picture_pixels(shot) * sizeof(film_pixel);
    work->check_method =
        "hits lie on their rays and triangles; sampled pixels against a plain tree on the CPU";
    size_t moved_bytes = shot->frames ? shot->mesh->count * sizeof(float) : 0;
    return read_occlusion(work, shot) &&
           tree_plan(work, &self->tree, (double)(work->outputs[0].device_bytes + moved_bytes)) &&
           job_requires_out_type(work, GPURUN_U8);
}

static gpurun_status build_kernels(gpurun_context *context, picture *shot)
{
    cl_program program;
    gpurun_status status = gpurun_program_build(
        context,
        &(gpurun_program_args){.source = "#include \"raytrace/picture.cl\"\n", .options = "-w"},
        &program);
    if (status != GPURUN_OK)
        return status;
    status = gpurun_kernel_create(program, "render", &shot->render);
    if (status == GPURUN_OK)
        status = gpurun_kernel_create(program, "deform", &shot->deform);
    clReleaseProgram(program);
    return status;
}

static gpurun_status launch(gpurun_context *context, cl_kernel kernel, size_t items,
                            const gpurun_arg *args, unsigned count, gpurun_span *span)
{
    size_t most = gpurun_context_about(context)->device->max_group_size;
    return gpurun_launch(context, &(gpurun_launch_args){kernel,
                                                        args,
                                                        count,
                                                        {items},
                                                        {most < GROUP ? 1 : GROUP},
                                                        .round_up = true,
                                                        .span = span});
}

// Moves the mesh, and builds or refits the tree.
static gpurun_status advance(job *work, cl_mem rest, uint64_t frame, gpurun_span *span)
{
    tracing *self = work->state;
    picture *shot = &self->shot;
    cl_uint corners = shot->mesh->count / 3;
    cl_float4 place = {.s[3] = work->given->file_count ? (float)norm(box_size(&shot->bounds)) : 6};
    vector_store(box_centre(&shot->bounds), place.s);
    float phase = (float)fmod(0.2 * (double)frame, 2 * M_PI);
    const gpurun_arg args[] = {GPURUN_ARG(rest), GPURUN_ARG(shot->moved_buffer),
                               GPURUN_ARG(corners), GPURUN_ARG(place), GPURUN_ARG(phase)};
    gpurun_status status = launch(work->context, shot->deform, corners, args, COUNT_OF(args), span);
    if (status != GPURUN_OK)
        return status;
    return option_text(work->given, "refit")
               ? tree_refit(work, &self->tree, shot->moved_buffer, span)
               : tree_build(work, &self->tree, shot->moved_buffer, span, NULL);
}

static kernel_view view_for_kernel(const picture *shot)
{
    const camera *from = &shot->view;
    kernel_view view = {.width = from->width,
                        .height = from->height,
                        .samples = shot->samples,
                        .radius = (float)shot->radius};
    for (int i = 0; i < 4; i++)
        vector_store((vector[]){from->eye, from->corner, from->right, from->down}[i],
                     view.vectors[i]);
    return view;
}

static gpurun_status render(job *work, const gpurun_chunk *chunk, cl_uint frame, progress_bar *bar,
                            gpurun_span *span)
{
    const tracing *self = work->state;
    const picture *shot = &self->shot;
    kernel_view view = view_for_kernel(shot);
    cl_mem corners = shot->frames ? shot->moved_buffer : chunk->inputs[0];

    bool is_slow = gpurun_context_about(work->context)->device->shares_host_memory;
    size_t rays = is_slow ? CPU_RAYS_PER_LAUNCH : GPU_RAYS_PER_LAUNCH;
    size_t items = camera_items(&shot->view);
    size_t step = (rays / (1 + shot->samples) / GROUP + 1) * GROUP;
    gpurun_status status = GPURUN_OK;
    for (cl_uint first = 0; status == GPURUN_OK && first < items; first += step) {
        progress_show(bar, (frame + (double)first / (double)items) / fmax((double)shot->frames, 1),
                      "");
        const gpurun_arg args[] = {GPURUN_ARG(self->tree.bvh.buffer),
                                   GPURUN_ARG(corners),
                                   GPURUN_ARG(view),
                                   GPURUN_ARG(first),
                                   GPURUN_ARG(frame),
                                   GPURUN_ARG(chunk->outputs[0])};
        status = launch(work->context, shot->render, items - first < step ? items - first : step,
                        args, COUNT_OF(args), span);
        if (status == GPURUN_OK)
            status = gpurun_finish(work->context);
    }
    return status;
}

static gpurun_status run_frames(job *work, const gpurun_chunk *chunk, uint64_t frames,
                                gpurun_span *span)
{
    picture *shot = &((tracing *)work->state)->shot;
    progress_bar bar = {0};
    gpurun_status status = GPURUN_OK;
    double start = gpurun_clock_ms();
    for (uint64_t frame = 0; status == GPURUN_OK && frame < frames; frame++) {
        if (shot->frames)
            status = advance(work, chunk->inputs[0], frame, span);
        if (status == GPURUN_OK)
            status = render(work, chunk, frame, &bar, span);
    }
    shot->frame_ms = (gpurun_clock_ms() - start) / (double)frames;
    progress_end(&bar);
    return status;
}

// One frame beforehand keeps compilers out of the frame rate.
static bool prepare(job *work, gpurun_chunk *chunk)
{
    tracing *self = work->state;
    picture *shot = &self->shot;
    return succeeded(build_kernels(work->context, shot)) &&
           tree_prepare(work, &self->tree, chunk->inputs[0]) &&
           (!shot->frames ||
            (succeeded(gpurun_buffer_create(work->context, shot->mesh->count * sizeof(float),
                                            &shot->moved_buffer)) &&
             succeeded(run_frames(work, chunk, 1, NULL))));
}

static gpurun_status run(job *work, const gpurun_chunk *chunk, gpurun_carry carry,
                         gpurun_span *span)
{
    (void)carry;
    const picture *shot = &((const tracing *)work->state)->shot;
    return run_frames(work, chunk, shot->frames ? shot->frames : 1, span);
}

static bool download(gpurun_context *context, cl_mem buffer, gpurun_type type,
                     const array_shape *shape, host_array *array)
{
    return array_allocate(type, shape, array) &&
           succeeded(gpurun_download(context, buffer, 0, array->mapping,
                                     array->count * gpurun_type_size(type)));
}

// A pixel's colour depends on the range of all the depths.
static bool develop(job *work, const gpurun_chunk *chunk)
{
    tracing *self = work->state;
    picture *shot = &self->shot;
    if (!download(work->context, chunk->outputs[0], GPURUN_U8,
                  &(array_shape){1, {work->outputs[0].device_bytes}}, &shot->film) ||
        (shot->frames && !download(work->context, shot->moved_buffer, GPURUN_F32,
                                   &shot->mesh->shape, &shot->moved)))
        return false;
    shot->mesh = shot->frames ? &shot->moved : shot->mesh;
    shot->nearest = INFINITY;
    for (const film_pixel *each = shot->film.data;
         each < (const film_pixel *)shot->film.data + picture_pixels(shot); each++) {
        self->rays += each->rays;
        if (each->hit.triangle < 0)
            continue;
        self->hits++;
        shot->nearest = fminf(shot->nearest, each->hit.t);
        shot->farthest = fmaxf(shot->farthest, each->hit.t);
    }
    work->millions = (double)self->rays / 1e6;
    return true;
}

static bool fetch(job *work, const gpurun_chunk *chunk, size_t first, size_t count, void *elements)
{
    if (first == 0 && !develop(work, chunk))
        return false;
    uint8_t rgb[3] = {0};
    for (size_t at = first; at < first + count; at++) {
        if (at == first || at % 3 == 0)
            picture_shade(&((const tracing *)work->state)->shot, at / 3, rgb);
        ((uint8_t *)elements)[at - first] = rgb[at % 3];
    }
    return true;
}

static void check(job *work, unsigned output, const void *elements, size_t first, size_t count)
{
    (void)output, (void)elements, (void)count;
    tracing *self = work->state;
    if (first > 0)
        return;
    if (self->shot.frames)
        reference_release(&self->reference);
    if (!self->shot.frames || reference_build(self->shot.mesh, &self->reference))
        picture_check(work, &self->shot, &self->reference);
}

static bool run_on_cpu(job *work, void *const outputs[JOB_ARRAYS])
{
    const tracing *self = work->state;
    const picture *shot = &self->shot;
    if (shot->frames)
        return fail_input("--cpu times one picture, and not --frames");
    for (size_t i = 0; i < picture_pixels(shot); i++) {
        gpurun_ray ray = picture_ray(shot, i);
        gpurun_hit hit = reference_trace(&self->reference, &ray, false);
        if (hit.triangle >= 0 && shot->samples)
            ((uint8_t *)outputs[0])[3 * i] =
                (uint8_t)(255 *
                          picture_free_share(shot, &self->reference, &ray, hit, shot->samples, i));
    }
    return true;
}

static void describe(const job *work, cJSON *result)
{
    const picture *shot = &((const tracing *)work->state)->shot;
    if (shot->frames)
        cJSON_AddItemToObject(result, "frames_per_second", json_figure(1000 / shot->frame_ms));
    if (shot->mode == MODE_COST && shot->film.data)
        picture_describe_cost(shot, gpurun_context_about(work->context)->device->lanes, result);
}

static void release(job *work)
{
    picture *shot = &((tracing *)work->state)->shot;
    if (shot->render)
        clReleaseKernel(shot->render);
    if (shot->deform)
        clReleaseKernel(shot->deform);
    release_buffers(&shot->moved_buffer, 1);
    array_free(&shot->film);
    array_free(&shot->moved);
}

const workload picture_workload = {
    .plan = plan,
    .prepare = prepare,
    .run = run,
    .fetch = fetch,
    .check = check,
    .run_on_cpu = run_on_cpu,
    .describe = describe,
    .release = release,
};
