#include "depth/matcher.h"

#include <math.h>

static const tunable group_size = {"depth.group", .gpu = 64, .cpu = 1, .most = 1024};
static const tunable tile_width = {"depth.tile", .gpu = 4, .cpu = 16, .most = 64};
// Work-items on each compute unit that the compiler should leave registers for.
static const tunable resident = {"depth.resident", .gpu = 384, .cpu = 1, .most = 2048};
// 1 interpolates in code, and 2 with the device's sampler, if it has one.
static const tunable sampler = {"depth.sampler", .gpu = 2, .cpu = 1, .most = 2};

enum { CPU_TILE_CELLS = 256 };
// As in cl/depth/level.cl: the unit of a place in the scratch buffer, and the size of a guide.
enum { PLACE_BYTES = 16, GUIDE_BYTES = 8 };

typedef struct {
    size_t coarsest_side; // the pyramid ends at the first level that is no larger
    unsigned coarsest_rounds, middle_rounds, finest_rounds;
    float coarse_smoothness, finest_smoothness;
    float last_step; // of a level, as a share of its first
} timetable;

// A pair has one other image to go by, so it leans more on smoothness and needs more rounds.
static const timetable *timetable_of(const matcher *self)
{
    static const timetable pair = {
        .coarsest_side = 380,
        .coarsest_rounds = 5,
        .middle_rounds = 5,
        .finest_rounds = 10,
        .coarse_smoothness = 0.17F,
        .finest_smoothness = 0.55F,
        .last_step = 0.53F,
    };
    static const timetable views = {
        .coarsest_side = 200,
        .coarsest_rounds = 8,
        .middle_rounds = 4,
        .finest_rounds = 4,
        .coarse_smoothness = 0.1F,
        .finest_smoothness = 0.14F,
        .last_step = 0.33F,
    };
    return self->rectified ? &pair : &views;
}

static unsigned sides_of(const matcher *self)
{
    return self->rectified ? 2 : 1;
}

static cl_uint claim(size_t *used, size_t bytes)
{
    size_t place = *used / PLACE_BYTES;
    *used += round_up(bytes, 128);
    return (cl_uint)place;
}

// Returns the bytes of scratch memory that the levels take.
static size_t plan_levels(matcher *self)
{
    level at = {
        .width = (cl_int)self->layers[0].image->width,
        .height = (cl_int)self->layers[0].image->height,
        .layers = (cl_int)self->layer_count,
        .shrink = 1,
        .least = self->least,
        .most = self->most,
        .slope = self->slope,
    };
    for (unsigned i = 0; i < self->layer_count; i++) {
        at.pitch = (cl_int)larger(at.pitch, self->layers[i].image->width);
        at.rows = (cl_int)larger(at.rows, self->layers[i].image->height);
    }
    size_t used = 0;
    claim(&used, COUNT_OF(self->layers) * sizeof(cl_float16)); // the views, at place 0
    at.guides = claim(&used, (size_t)at.pitch * at.rows * sides_of(self) * GUIDE_BYTES);
    for (self->level_count = 0; self->level_count < MAX_LEVELS;) {
        size_t pixels = (size_t)at.pitch * at.rows;
        // The more pixels a photograph has, the less each one adds.
        size_t side = larger(at.width, at.height);
        at.stride = 1 + (side >= 500) + (side >= 2500);
        at.colours = claim(&used, pixels * self->layer_count * sizeof(cl_uchar4));
        at.planes = claim(&used, pixels * sides_of(self) * sizeof(cl_float4));
        self->levels[self->level_count++] = at;
        if (side <= timetable_of(self)->coarsest_side)
            break;
        at.width = (at.width + 1) / 2, at.height = (at.height + 1) / 2;
        at.pitch = (at.pitch + 1) / 2, at.rows = (at.rows + 1) / 2;
        at.shrink *= 2, at.least /= 2, at.most /= 2, at.slope *= 2;
    }
    return used;
}

static bool holds_texture(cl_mem kept, const cl_image_desc *wanted)
{
    cl_mem_object_type type = 0;
    size_t width = 0, height = 0, layers = 0;
    clGetMemObjectInfo(kept, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type != wanted->image_type)
        return false;
    clGetImageInfo(kept, CL_IMAGE_WIDTH, sizeof width, &width, NULL);
    clGetImageInfo(kept, CL_IMAGE_HEIGHT, sizeof height, &height, NULL);
    clGetImageInfo(kept, CL_IMAGE_ARRAY_SIZE, sizeof layers, &layers, NULL);
    return width == wanted->image_width && height == wanted->image_height &&
           layers >= wanted->image_array_size;
}

// The texture is kept as scratch of size 0, so that the next request for a buffer replaces it.
static gpurun_status find_texture(matcher *self)
{
    gpurun_context *context = self->context;
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        .image_width = self->levels[0].pitch,
        .image_height = self->levels[0].rows,
        .image_array_size = self->layer_count,
    };
    cl_mem *kept = &context->scratch[SCRATCH_LARGE_2].buffer;
    if (!*kept || !holds_texture(*kept, &shape)) {
        RELEASE(clReleaseMemObject, *kept);
        context->scratch[SCRATCH_LARGE_2].size = 0;
        cl_int code;
        *kept = clCreateImage(context->info.context, CL_MEM_READ_WRITE,
                              &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, &code);
        TRY(CL_STATUS(code, "creating a texture of %zux%zu", shape.image_width,
                      shape.image_height));
    }
    self->features = *kept;
    return GPURUN_OK;
}

static gpurun_status find_memory(matcher *self, size_t bytes)
{
    const gpurun_context_info *info = &self->context->info;
    const level *full = self->levels;
    size_t texels = (size_t)full->pitch * full->rows * self->layer_count;
    size_t feature_bytes = (texels + 1) * sizeof(cl_uint);
    if (texels > INT32_MAX || bytes > info->max_allocation_bytes ||
        bytes + feature_bytes > info->memory_bytes)
        return INVALID("matching %u images of %dx%d needs %zu MiB, which is too much for %s; use "
                       "smaller or fewer images",
                       self->layer_count, full->pitch, full->rows,
                       (size_t)divide_up(bytes + feature_bytes, MIB), info->device->name);
    TRY(gpurun_scratch(self->context, SCRATCH_LARGE, bytes, &self->memory));
    return self->textures
               ? find_texture(self)
               : gpurun_scratch(self->context, SCRATCH_LARGE_2, feature_bytes, &self->features);
}

static gpurun_status prepare(matcher *self)
{
    gpurun_context *context = self->context;
    size_t bytes = plan_levels(self);
    unsigned sampling, resident_items;
    TRY(gpurun_tuned_group(context, &group_size, &self->group_size));
    TRY(gpurun_tuned(context, &tile_width, &self->tile_width));
    TRY(gpurun_tuned(context, &sampler, &sampling));
    TRY(gpurun_tuned(context, &resident, &resident_items));
    const size_t *largest = context->info.device->max_image_extent;
    self->textures = sampling == 2 && (size_t)self->levels[0].pitch <= largest[0] &&
                     (size_t)self->levels[0].rows <= largest[1];
    unsigned cells = context->target.cpu_schedule ? CPU_TILE_CELLS : larger(self->group_size, 4);
    self->tile_width = smaller(power_of_two_below(larger(self->tile_width, 2)), cells / 2);
    self->tile_height = cells / self->tile_width;
    TRY(find_memory(self, bytes));
    return gpurun_library_program(
        context, &self->program, "depth/patchmatch.cl",
        "RECTIFIED=%d;TEXTURES=%d;GROUP_SIZE=%u;TILE_CELLS=%u;TILE_WIDTH=%u;RESIDENT_ITEMS=%u",
        self->rectified, self->textures, self->group_size, cells, self->tile_width,
        (unsigned)larger(resident_items, self->group_size));
}

gpurun_status gpurun_matcher_launch(matcher *self, level at, const matcher_launch *launch)
{
    enum { MOST_CELLS = 1 << 22 }; // times layers: a display's watchdog ends long kernels
    gpurun_arg args[12] = {GPURUN_ARG(self->memory), GPURUN_ARG(at)};
    for (unsigned i = 0; i < launch->arg_count; i++)
        args[2 + i] = launch->args[i];
    at.seed = (cl_uint)((self->seed = self->seed * 0x5851f42d4c957f2d + 1) >> 32);
    size_t groups = divide_up(launch->width, self->tile_width) *
                    divide_up(launch->height, self->tile_height) * launch->layers;
    size_t most =
        divide_up(MOST_CELLS, larger(self->tile_width * self->tile_height * at.layers, 1));
    for (at.first_group = 0; at.first_group < groups; at.first_group += most)
        TRY(gpurun_library_launch(self->context, self->program,
                                  &(library_launch){
                                      .kernel = launch->kernel,
                                      .groups = smaller(groups - at.first_group, most),
                                      .group_size = self->group_size,
                                      .args = args,
                                      .arg_count = 2 + launch->arg_count,
                                      .span = self->span,
                                  }));
    return GPURUN_OK;
}

static level made_from(level at, const level *other)
{
    at.other_colours = other->colours, at.other_planes = other->planes;
    at.other_pitch = other->pitch, at.other_rows = other->rows;
    return at;
}

static gpurun_status build_pyramid(matcher *self)
{
    const level *levels = self->levels;
    for (cl_uint i = 0; i < self->layer_count; i++) {
        const gpurun_image *image = self->layers[i].image;
        cl_ulong offset = image->offset;
        cl_float16 view = self->layers[i].projection;
        view.s[12] = (float)image->width, view.s[13] = (float)image->height;
        TRY(gpurun_matcher_launch(
            self, levels[0],
            &(matcher_launch){"take_image", levels[0].pitch, levels[0].rows, 1,
                              ARGS(GPURUN_ARG(image->pixels), GPURUN_ARG(offset),
                                   GPURUN_ARG(image->channels), GPURUN_ARG(i), GPURUN_ARG(view))}));
    }
    for (unsigned i = 1; i < self->level_count; i++)
        TRY(gpurun_matcher_launch(self, made_from(levels[i], &levels[i - 1]),
                                  &(matcher_launch){"halve", levels[i].pitch, levels[i].rows,
                                                    self->layer_count, .arg_count = 0}));
    return GPURUN_OK;
}

gpurun_status gpurun_matcher_publish(matcher *self, level at, unsigned sides, bool renew_trust)
{
    cl_int renew = renew_trust;
    return gpurun_matcher_launch(
        self, at,
        &(matcher_launch){"publish", at.width, at.height, sides, ARGS(GPURUN_ARG(renew))});
}

static gpurun_status start_level(matcher *self, const level *at, bool coarsest)
{
    const level *filled = self->textures ? self->levels : at;
    TRY(gpurun_matcher_launch(
        self, *at,
        &(matcher_launch){"describe", filled->pitch, filled->rows, self->layer_count,
                          ARGS(GPURUN_ARG(self->features), GPURUN_ARG(filled->pitch),
                               GPURUN_ARG(filled->rows))}));
    return gpurun_matcher_launch(
        self, coarsest ? *at : made_from(*at, at + 1),
        &(matcher_launch){"start", at->width, at->height, sides_of(self), .arg_count = 0});
}

// Smoothness grows from nothing in each level, so that a thin thing can win its pixels before its
// surroundings have a say.
static gpurun_status search_level(matcher *self, unsigned index)
{
    bool coarsest = index + 1 == self->level_count;
    TRY(start_level(self, &self->levels[index], coarsest));
    level at = self->levels[index];
    const timetable *plan = timetable_of(self);
    unsigned rounds = index == 0 ? plan->finest_rounds : plan->middle_rounds;
    rounds = coarsest ? larger(rounds, plan->coarsest_rounds) : rounds;
    for (at.pass = 0; at.pass < 2 * rounds; at.pass++) {
        unsigned round = at.pass / 2;
        float progress = (float)round / (float)(rounds - 1);
        at.smoothness = progress * (index == 0 ? plan->finest_smoothness : plan->coarse_smoothness);
        at.step = powf(plan->last_step, progress);
        if (at.pass % 2 == 0)
            TRY(gpurun_matcher_publish(self, at, sides_of(self), true));
        TRY(gpurun_matcher_launch(self, at,
                                  &(matcher_launch){"improve", (at.width + 1) / 2, at.height,
                                                    sides_of(self),
                                                    ARGS(GPURUN_ARG(self->features))}));
    }
    return GPURUN_OK;
}

gpurun_status gpurun_matcher_search(matcher *self)
{
    TRY(prepare(self));
    TRY(build_pyramid(self));
    for (unsigned i = self->level_count; i-- > 0;)
        TRY(search_level(self, i));
    return GPURUN_OK;
}
