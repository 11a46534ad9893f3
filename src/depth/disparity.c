#include "depth/matcher.h"

#include <math.h>

enum { VOTES = 3 };

static gpurun_status check_arguments(const gpurun_disparity_args *args)
{
    const gpurun_image *left = &args->left, *right = &args->right;
    operand arrays[5];
    TRY(gpurun_image_check(left, "left image", &arrays[3]));
    TRY(gpurun_image_check(right, "right image", &arrays[4]));
    if (left->width != right->width || left->height != right->height)
        return INVALID("the left image is %ux%u, but the right is %ux%u", left->width, left->height,
                       right->width, right->height);
    float least = args->min_disparity, most = args->max_disparity;
    if (!(least < most && fmaxf(-least, most) <= GPURUN_MAX_IMAGE_SIDE))
        return INVALID("the disparities need min < max, both within %d of 0, not %g to %g",
                       GPURUN_MAX_IMAGE_SIDE, least, most);
    size_t count = (size_t)left->width * left->height;
    arrays[0] =
        (operand){"disparity", args->disparity, args->disparity_offset, count, .type = GPURUN_F32};
    arrays[1] = (operand){"filled mask", args->filled, args->filled_offset,
                          args->filled ? count : 0, .type = GPURUN_U8};
    arrays[2] = (operand){"planes", args->planes, args->planes_offset, args->planes ? 4 * count : 0,
                          .type = GPURUN_F32};
    return gpurun_outputs_check(arrays, 3, COUNT_OF(arrays));
}

static gpurun_status fill_and_vote(matcher *search, const gpurun_disparity_args *args)
{
    level at = search->levels[0];
    cl_ulong planes_offset = args->planes_offset, filled_offset = args->filled_offset,
             disparity_offset = args->disparity_offset;
    TRY(gpurun_matcher_publish(search, at, 1, true));
    TRY(gpurun_matcher_launch(
        search, at,
        &(matcher_launch){"fill_holes", at.width, at.height, 1,
                          ARGS(GPURUN_ARG(args->planes), GPURUN_ARG(planes_offset),
                               GPURUN_ARG(args->filled), GPURUN_ARG(filled_offset))}));
    for (at.pass = 0; at.pass < 2 * VOTES; at.pass++) {
        if (at.pass % 2 == 0)
            TRY(gpurun_matcher_publish(search, at, 1, false));
        TRY(gpurun_matcher_launch(
            search, at,
            &(matcher_launch){"vote", (at.width + 1) / 2, at.height, 1,
                              ARGS(GPURUN_ARG(args->disparity), GPURUN_ARG(disparity_offset))}));
    }
    return GPURUN_OK;
}

gpurun_status gpurun_disparity(gpurun_context *context, const gpurun_disparity_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_disparity needs a context and arguments");
    TRY(check_arguments(args));
    matcher search = {
        .context = context,
        .rectified = true,
        .layers = {{.image = &args->left}, {.image = &args->right}},
        .layer_count = 2,
        .least = args->min_disparity,
        .most = args->max_disparity,
        .seed = args->seed,
        .span = args->span,
    };
    TRY(gpurun_matcher_search(&search));
    return fill_and_vote(&search, args);
}
