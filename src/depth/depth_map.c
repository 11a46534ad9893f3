#include "depth/camera.h"
#include "depth/matcher.h"

#include <math.h>

static gpurun_status check_arguments(const gpurun_depth_map_args *args)
{
    operand arrays[3 + GPURUN_MAX_SOURCES];
    TRY(gpurun_sources_check(args->sources, args->source_count));
    TRY(gpurun_depth_range_check(args->near, args->far));
    TRY(gpurun_view_check_image(&args->reference, "reference image", &arrays[2]));
    TRY(gpurun_view_check_map(&args->reference, "map", &arrays[0]));
    for (unsigned i = 0; i < args->source_count; i++)
        TRY(gpurun_view_check_image(&args->sources[i], "source image", &arrays[3 + i]));
    arrays[1] = (operand){"costs", args->costs, args->costs_offset,
                          args->costs ? arrays[0].count / 4 : 0, .type = GPURUN_F32};
    return gpurun_outputs_check(arrays, 2, 3 + args->source_count);
}

// The kernels put a pixel's centre at 0.5, as samplers do.
static affine sampler_projection(const gpurun_camera *camera)
{
    static const affine shift = {{{1, 0, 0.5, 0}, {0, 1, 0.5, 0}, {0, 0, 1, 0}}};
    return gpurun_affine_after(shift, gpurun_camera_projection(camera));
}

// Fills in the sources, and returns the depth at a disparity of 1: focal length times baseline.
static double place_sources(const gpurun_depth_map_args *args, matcher *search)
{
    const gpurun_camera *own = &args->reference.camera;
    affine to_world = gpurun_affine_inverse(sampler_projection(own));
    affine from_world = gpurun_camera_pose(own), relative[GPURUN_MAX_SOURCES];
    double unit = 0;
    for (unsigned i = 0; i < args->source_count; i++) {
        const gpurun_camera *other = &args->sources[i].camera;
        relative[i] = gpurun_affine_after(sampler_projection(other), to_world);
        vector centre = affine_apply(&from_world, gpurun_camera_centre(other));
        unit += hypot(hypot(centre.x, centre.y), centre.z) * gpurun_camera_focal(own) /
                args->source_count;
    }
    for (unsigned i = 0; i < args->source_count; i++) {
        for (int row = 0; row < 3; row++)
            relative[i].m[row][3] /= unit;
        search->layers[1 + i] = (layer){&args->sources[i].image, gpurun_affine_floats(relative[i])};
    }
    return unit;
}

// A plane's coefficients, times the projection, are its equation in the world.
static cl_float16 normals_frame(const gpurun_camera *camera)
{
    affine projection = gpurun_camera_projection(camera), transposed = {0};
    for (int i = 0; i < 9; i++)
        transposed.m[i / 3][i % 3] = -projection.m[i % 3][i / 3];
    return gpurun_affine_floats(transposed);
}

gpurun_status gpurun_depth_map(gpurun_context *context, const gpurun_depth_map_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_depth_map needs a context and arguments");
    TRY(check_arguments(args));
    const gpurun_view *own = &args->reference;
    matcher search = {
        .context = context,
        .layers = {{.image = &own->image}},
        .layer_count = 1 + args->source_count,
        .slope = (float)(1 / gpurun_camera_focal(&own->camera)),
        .seed = args->seed,
        .span = args->span,
    };
    double unit = place_sources(args, &search);
    search.least = (float)(unit / args->far);
    search.most = (float)(unit / args->near);
    if (!(search.most > 1e-3))
        return INVALID("the sources are too near the reference camera to tell depths of %g to %g",
                       args->near, args->far);
    TRY(gpurun_matcher_search(&search));

    cl_float16 frame = normals_frame(&own->camera);
    frame.s[12] = (float)unit;
    cl_ulong map_offset = own->map_offset, costs_offset = args->costs_offset;
    return gpurun_matcher_launch(
        &search, search.levels[0],
        &(matcher_launch){"give_map", own->image.width, own->image.height, 1,
                          ARGS(GPURUN_ARG(frame), GPURUN_ARG(own->map), GPURUN_ARG(map_offset),
                               GPURUN_ARG(args->costs), GPURUN_ARG(costs_offset))});
}
