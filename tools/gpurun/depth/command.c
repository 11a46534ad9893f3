// `gpurun depth`: its options, and which of its uses they ask for.
#include "depth/pair.h"
#include "depth/views.h"
#include "workloads/input.h"

#include <math.h>

enum { FEWEST_VIEW_PIXELS = 240 * 180 };

static const option depth_options[] = {
    {"max-disparity", "N", "a pair: the most that a point moves between the images, in pixels"},
    {"min-disparity", "N", "and the least (default 0)"},
    {"calib", "FILE", "a Middlebury calib.txt, instead of --max-disparity"},
    {"filled-output", "FILE", "save a mask: 255 where the left-right check failed"},
    {"truth", "FILE", "the true disparity, to report the share of bad pixels"},
    {"truth-scale", "N", "divide the truth's values by this (default 1)"},
    {"mask", "FILE", "score only the pixels that are white in this image"},
    {"threshold", "N", "a bad pixel is off by more than this (default 1)"},
    {"cameras", "PATH", "calibrated views: a Middlebury *_par.txt, or a COLMAP model's folder"},
    {"images", "DIR", "where their images are, if not in the usual place"},
    {"views", "N", "generate this many calibrated views, instead of a pair"},
    {"view", "NAME", "make only this image's map; the number that ends its name will do"},
    {"sources", "N", "match each view against this many others (default 9)"},
    {"depth-range", "NEAR,FAR", "search these depths (default: chosen for each view)"},
    {"normals-output", "FILE", "with --view: save the normals"},
    {"maps-output", "DIR", "keep each view's maps here (default: NAME-maps, beside NAME.ply)"},
    {"maps-format", "pfm|npy|png", "of those maps (default pfm)"},
    {"min-views", "N", "that must agree on a point of the cloud (default 3)"},
    {0},
};

typedef struct {
    pair_job pair; // first, as pair.h asks
    views_job views;
} depth_job;

static bool uses_views(const arguments *given)
{
    const char *output = option_text(given, "output");
    return given->file_count == 0 &&
           (option_text(given, "cameras") || option_text(given, "views") ||
            option_text(given, "view") || option_text(given, "maps-output") ||
            (output && names_a_cloud(output)));
}

static bool check_options(const arguments *given)
{
    bool views = uses_views(given), cameras = option_text(given, "cameras");
    bool files = given->file_count > 0, one = option_text(given, "view");
    const struct {
        bool allowed;
        const char *names[6], *use;
    } rules[] = {
        {false, {"cpu", "type", "out-type"}, "other commands"},
        {!files, {"cameras", "views", "view", "maps-output"}, "calibrated views, not for a pair"},
        {!files && !cameras, {"size", "views"}, "a generated scene, not for files"},
        {!views, {"max-disparity", "min-disparity", "filled-output", "threshold"}, "a pair"},
        {files, {"calib", "truth"}, "a pair of image files"},
        {option_text(given, "truth"), {"truth-scale", "mask"}, "use with --truth"},
        {cameras, {"images"}, "use with --cameras"},
        {views, {"sources", "depth-range"}, "calibrated views"},
        {one, {"normals-output"}, "use with --view"},
        {views && !one, {"maps-output", "maps-format", "min-views"}, "fusing all calibrated views"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        for (const char *const *name = rules[i].names; !rules[i].allowed && *name; name++)
            if (option_text(given, *name))
                return fail_input("--%s is for %s", *name, rules[i].use);
    const char *output = option_text(given, "output");
    return !output || !names_a_cloud(output) || (views && !one) ||
           fail_input("a cloud is fused from all the views of --cameras; save one map as .pfm, "
                      ".npy or .png");
}

// A count of pixels becomes a 4:3 picture.
static bool choose_size(const arguments *given, size_t default_pixels, unsigned size[2])
{
    const char *text = option_text(given, "size");
    array_shape shape = {1, {default_pixels}};
    if (text && !parse_shape(text, &shape))
        return false;
    if (shape.rank == 1) {
        double unit = sqrt((double)shape.extent[0] / 12);
        shape = (array_shape){2, {(size_t)round(4 * unit), (size_t)round(3 * unit)}};
    }
    for (int i = 0; i < 2; i++) {
        if (shape.rank != 2 || shape.extent[i] < 1 || shape.extent[i] > GPURUN_MAX_IMAGE_SIDE)
            return fail_input("--size takes WIDTHxHEIGHT, each from 1 to %d",
                              GPURUN_MAX_IMAGE_SIDE);
        size[i] = (unsigned)shape.extent[i];
    }
    return true;
}

static bool read_seed(const arguments *given, uint64_t *seed)
{
    *seed = 0;
    return option_number(given, "seed", 0, UINT64_MAX, seed);
}

// Views are loaded a few at a time, so here they get only an empty array with a scene's size.
static bool load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    if (!check_options(given))
        return false;
    if (given->file_count > 0)
        return pair_load(given, inputs);
    size_t pixels = default_count(given->command->workload, devices, GPURUN_U8);
    if (uses_views(given)) // each pixel is more work
        pixels = pixels / 4 > FEWEST_VIEW_PIXELS ? pixels / 4 : FEWEST_VIEW_PIXELS;
    unsigned size[2];
    uint64_t seed;
    if (!read_seed(given, &seed) || !choose_size(given, pixels, size))
        return false;
    return uses_views(given)
               ? array_allocate(GPURUN_U8, &(array_shape){3, {size[1], size[0], 0}}, inputs)
               : pair_generate(size[0], size[1], seed, inputs);
}

static bool conduct(execution *run)
{
    return views_conduct(run, &((depth_job *)run->work->state)->views);
}

static bool plan(job *work)
{
    uint64_t seed;
    if (!read_seed(work->given, &seed))
        return false;
    if (!uses_views(work->given))
        return pair_plan(work, seed);
    work->conduct = conduct;
    const size_t *extent = work->inputs->shape.extent;
    return views_plan(work, &((depth_job *)work->state)->views, (unsigned[]){extent[1], extent[0]},
                      seed);
}

static bool prepare_check(job *work)
{
    return uses_views(work->given) || pair_prepare_check(work);
}

static void describe(const job *work, cJSON *result)
{
    if (uses_views(work->given))
        views_describe(work, &((const depth_job *)work->state)->views, result);
    else
        pair_describe(work, result);
}

static void release(job *work)
{
    depth_job *self = work->state;
    pair_release(&self->pair);
    views_release(&self->views);
}

static const workload depth_workload = {
    .files = 2,
    .default_type = GPURUN_U8,
    .gpu_count = 1280 * 960,
    .cpu_count = 320 * 240,
    .unit = "Mpixel/s",
    .state_size = sizeof(depth_job),
    .load = load,
    .plan = plan,
    .run = pair_run,
    .prepare_check = prepare_check,
    .check = pair_check,
    .inspect = pair_inspect,
    .describe = describe,
    .release = release,
};

const command depth_command = {
    .name = "depth",
    .operands = "[LEFT RIGHT]",
    .summary = "Find disparity in a stereo pair, or depth maps and a cloud from many views",
    .examples = "gpurun depth left.png right.png --max-disparity=64 --output=disparity.pfm\n"
                "gpurun depth im0.png im1.png --calib=calib.txt --output=picture.png\n"
                "gpurun depth --cameras=dense --output=cloud.ply\n"
                "gpurun depth --cameras=temple_par.txt --view=22 --output=depth.npy\n"
                "gpurun depth --size=1920x1080\n",
    .options = {depth_options, selection_options, workload_options},
    .max_files = 2,
    .run = workload_command,
    .workload = &depth_workload,
};
