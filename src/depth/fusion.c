#include "depth/camera.h"
#include "depth/operands.h"

#include <math.h>

static const tunable group_size = {"fuse.group", .gpu = 256, .cpu = 1, .most = 1024};

enum { TALLY_BYTES = 32, POINT_WORDS = sizeof(gpurun_point) / sizeof(float), CPU_RUN = 1024 };

// As in cl/depth/fuse.cl.
typedef struct {
    cl_float16 rays, to_world, to_other, from_other;
    cl_int width, height, other_width, other_height;
} geometry;

static gpurun_status check_arguments(const gpurun_fuse_args *args)
{
    operand arrays[3 + GPURUN_MAX_SOURCES];
    TRY(gpurun_sources_check(args->sources, args->source_count));
    TRY(gpurun_view_check_image(&args->reference, "reference image", &arrays[1]));
    TRY(gpurun_view_check_map(&args->reference, "reference map", &arrays[2]));
    for (unsigned i = 0; i < args->source_count; i++)
        TRY(gpurun_view_check_map(&args->sources[i], "source map", &arrays[3 + i]));
    if (args->min_views == 1)
        return INVALID("at least 2 views must agree on a point");
    size_t first = smaller(args->points_offset, SIZE_MAX / POINT_WORDS) * POINT_WORDS;
    arrays[0] = (operand){"points", args->points, first, arrays[2].count / 4 * POINT_WORDS,
                          .type = GPURUN_F32};
    return gpurun_outputs_check(arrays, 1, 3 + args->source_count);
}

static geometry geometry_between(const gpurun_camera *own, const gpurun_camera *other)
{
    affine to_world = gpurun_affine_inverse(gpurun_camera_pose(own));
    affine to_other = gpurun_affine_after(gpurun_camera_projection(other), to_world);
    geometry made = {
        .rays = gpurun_affine_floats(gpurun_affine_inverse(gpurun_camera_lens(own))),
        .to_world = gpurun_affine_floats(to_world),
        .to_other = gpurun_affine_floats(to_other),
        .from_other = gpurun_affine_floats(gpurun_affine_inverse(to_other)),
        .width = (cl_int)own->width,
        .height = (cl_int)own->height,
        .other_width = (cl_int)other->width,
        .other_height = (cl_int)other->height,
    };
    made.from_other.s[12] = (float)pow(gpurun_camera_focal(other) / gpurun_camera_focal(own), 2);
    return made;
}

gpurun_status gpurun_fuse(gpurun_context *context, const gpurun_fuse_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_fuse needs a context and arguments");
    TRY(check_arguments(args));
    const gpurun_view *own = &args->reference;
    size_t count = (size_t)own->camera.width * own->camera.height;
    unsigned size;
    TRY(gpurun_tuned_group(context, &group_size, &size));
    unsigned run = context->target.cpu_schedule ? CPU_RUN : 1;
    size_t groups = divide_up(count, (size_t)size * run);
    cl_mem tallies;
    TRY(gpurun_scratch(context, SCRATCH_LARGE, count * TALLY_BYTES, &tallies));
    library_program *program;
    TRY(gpurun_library_program(context, &program, "depth/fuse.cl", "GROUP_SIZE=%u;RUN=%u", size,
                               run));

    geometry between;
    cl_ulong map_offset = own->map_offset, pixels_offset = own->image.offset,
             points_offset = args->points_offset;
    for (unsigned i = 0; i < args->source_count; i++) {
        const gpurun_view *other = &args->sources[i];
        between = geometry_between(&own->camera, &other->camera);
        cl_ulong other_offset = other->map_offset;
        cl_int is_first = i == 0;
        TRY(gpurun_library_launch(
            context, program,
            &(library_launch){"compare_views", groups, size,
                              ARGS(GPURUN_ARG(between), GPURUN_ARG(tallies), GPURUN_ARG(own->map),
                                   GPURUN_ARG(map_offset), GPURUN_ARG(other->map),
                                   GPURUN_ARG(other_offset), GPURUN_ARG(is_first)),
                              .span = args->span}));
    }
    cl_uint min_views = args->min_views ? args->min_views : smaller(3, 1 + args->source_count);
    return gpurun_library_launch(
        context, program,
        &(library_launch){"make_points", groups, size,
                          ARGS(GPURUN_ARG(between), GPURUN_ARG(tallies),
                               GPURUN_ARG(own->image.pixels), GPURUN_ARG(pixels_offset),
                               GPURUN_ARG(own->image.channels), GPURUN_ARG(args->points),
                               GPURUN_ARG(points_offset), GPURUN_ARG(min_views)),
                          .span = args->span});
}
