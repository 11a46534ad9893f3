// Chooses a product's kernel, its tile, and into how many slices K is cut.
#include "matrix/product.h"

// Zero leaves both to the size of the product.
static const tunable forced_tile = {"matmul.tile", .most = 16}; // from 1, the largest that fits
static const tunable forced_slices = {"matmul.slices", .most = 1024};

// Each list runs from the fastest tile to the smallest, and ends with zeros.
// clang-format off
//                                        tile      share     resident
static const tiling pipeline_tiles[] = {{128, 256,  64, 256,  1},
                                        {128, 128,  64, 128,  1},
                                        { 64, 128,  64, 128,  1}, {0}};
static const tiling warp_tiles[] =     {{128, 128,  64,  64,  2}, // if registers hold only sums
                                        {128, 128,  64,  32,  1},
                                        { 64,  64,  32,  32,  3}, {0}};
static const tiling fma_tiles[] =      {{128, 128,   8,   8,  2},
                                        { 64,  64,   4,   4,  2},
                                        { 32,  32,   4,   4,  4}, {0}};
static const tiling cpu_tiles[] =      {{192, 192,   0,   0,  2},
                                        { 48,  48,   0,   0,  2}, {0}};
// clang-format on

// What cl/matrix/multiply_pipeline.cl keeps in local memory beside its stages.
enum { PIPELINE_EXTRA_BYTES = 22 * 1024 };

operand_format gpurun_product_format(const matrix_unit *unit, gpurun_precision precision)
{
    static const unsigned wanted[] = {
        [GPURUN_PRECISION_F32_SPLIT] = FORMAT_BF16,
        [GPURUN_PRECISION_TF32] = FORMAT_TF32,
        [GPURUN_PRECISION_F16] = FORMAT_F16,
        [GPURUN_PRECISION_BF16] = FORMAT_BF16,
        [GPURUN_PRECISION_FP8] = FORMAT_E4M3 | FORMAT_F16, // which holds every code exactly
    };
    unsigned formats = unit->formats & (wanted[precision] | FORMAT_REAL);
    return formats ? power_of_two_below(formats) : 0;
}

const char *gpurun_product_file(const gpurun_context *context, const matrix_unit *unit)
{
    return context->target.cpu_schedule ? "matrix/multiply_cpu.cl"
           : unit->kind == UNIT_FMA     ? "matrix/multiply_fma.cl"
           : unit->kind == UNIT_WARP    ? "matrix/multiply_warp.cl"
                                        : "matrix/multiply_pipeline.cl";
}

// Packing an operand costs more than multiplying it by a narrow one.
bool gpurun_product_wants_raw(const matrix_unit *unit, const product *task, const view *large,
                              const view *small)
{
    return unit->kind == UNIT_PIPELINE && gpurun_precision_type(task->precision) == GPURUN_F32 &&
           small->rows <= 512 && smaller(large->rows, task->k) >= 4 * (uint64_t)small->rows &&
           gpurun_view_is_aligned(large, sizeof(cl_float));
}

static void choose_formats(const gpurun_context *context, const product *task, product_plan *plan)
{
    plan->format = gpurun_product_format(plan->unit, task->precision);
    plan->real = task->precision == GPURUN_PRECISION_F64 ? GPURUN_F64 : GPURUN_F32;
    plan->packed = plan->format == FORMAT_E4M3   ? GPURUN_U8
                   : plan->format == FORMAT_F16  ? GPURUN_F16
                   : plan->format == FORMAT_BF16 ? GPURUN_BF16
                                                 : plan->real;
    bool on_cores = plan->unit->kind != UNIT_FMA;
    plan->split = on_cores && task->precision == GPURUN_PRECISION_F32_SPLIT;
    plan->scaled = on_cores && task->precision == GPURUN_PRECISION_FP8;
    plan->raw_a = gpurun_product_wants_raw(plan->unit, task, &task->a, &task->b);
    // Longer steps need fewer barriers, if they cost no registers and two work-groups still fit.
    bool roomy = plan->unit->async_copy && context->target.local_bytes >= 130 * KIB;
    plan->step_k =
        plan->split ? 16 : (on_cores || roomy ? 128 : 64) / gpurun_type_size(plan->packed);
}

// Each of these fills in what follows from the tile, and says whether the device can run it.
static bool fit_cpu(const gpurun_context *context, product_plan *plan)
{
    size_t size = gpurun_type_size(plan->real);
    bool wide = context->info.device->lanes >= 16; // AVX-512, which also has twice the registers
    plan->panel_m = plan->tile.item_m = wide ? 8 : 4;
    plan->panel_n = plan->tile.item_n = 3 * (wide ? 64 : 32) / size;
    plan->group_size = 1;
    return size * plan->tile.m * plan->tile.n <= context->target.local_bytes;
}

static bool fit_fma(const gpurun_context *context, product_plan *plan)
{
    const tiling *tile = &plan->tile;
    plan->panel_m = tile->m;
    plan->panel_n = tile->n;
    plan->group_size = tile->m * tile->n / (tile->item_m * tile->item_n);
    return 2 * gpurun_type_size(plan->real) * plan->step_k * (tile->m + tile->n) <=
           context->target.local_bytes;
}

static bool fit_warp(const gpurun_context *context, product_plan *plan)
{
    const tiling *tile = &plan->tile;
    plan->group_size = tile->m * tile->n / (tile->item_m * tile->item_n) * plan->unit->lanes;
    bool lean = plan->unit->async_copy && !plan->split && !plan->scaled;
    bool holds_scales = !plan->scaled || !plan->unit->many_rows || tile->item_m <= 32;
    return (lean || tile->item_n <= 32) && holds_scales &&
           2 * 128 * (tile->m + tile->n) <= context->target.local_bytes;
}

static bool fit_pipeline(const gpurun_context *context, product_plan *plan)
{
    const tiling *tile = &plan->tile;
    plan->group_size = 128 * (tile->m / 64 + 1);
    plan->stages = (context->target.local_bytes - PIPELINE_EXTRA_BYTES) / 128 / (tile->m + tile->n);
    return plan->stages >= 2 && (!plan->raw_a || tile->n == 128);
}

static bool fit(const gpurun_context *context, product_plan *plan)
{
    const gpurun_device *device = context->info.device;
    bool fits = context->target.cpu_schedule    ? fit_cpu(context, plan)
                : plan->unit->kind == UNIT_FMA  ? fit_fma(context, plan)
                : plan->unit->kind == UNIT_WARP ? fit_warp(context, plan)
                                                : fit_pipeline(context, plan);
    return fits && plan->group_size <= smaller(device->max_group_size, device->max_group_extent[0]);
}

// Cuts K if there are too few tiles to go round, and says whether the device is then well used.
static bool share_out(const gpurun_context *context, const product *task, unsigned slices,
                      product_plan *plan)
{
    const tiling *tile = &plan->tile;
    double places = (double)context->info.device->compute_units * tile->resident;
    double tiles =
        (double)(divide_up(task->m, tile->m) * divide_up(task->n, tile->n)) * task->batch;
    // Shorter slices are not worth a second kernel.
    unsigned least_steps = plan->unit->kind == UNIT_FMA ? 256 / plan->step_k : 32;
    if (!slices)
        slices = larger(smaller((uint64_t)(places / tiles), plan->steps / least_steps), 1);
    plan->slice_steps = larger(divide_up(plan->steps, slices), 1);
    plan->slices = divide_up(plan->steps, plan->slice_steps);
    return tiles * plan->slices >= 0.75 * places && 2 * task->m > tile->m && 2 * task->n > tile->n;
}

gpurun_status gpurun_product_is_small(gpurun_context *context, const gpurun_matmul_args *args,
                                      bool *small)
{
    unsigned forced, slices;
    TRY(gpurun_tuned(context, &forced_tile, &forced));
    TRY(gpurun_tuned(context, &forced_slices, &slices));
    const gpurun_device *device = context->info.device;
    double tiles = (double)divide_up(args->m, SMALL_TILE) * (double)divide_up(args->n, SMALL_TILE) *
                   (double)larger(args->batch, 1);
    *small = gpurun_precision_type(args->precision) == GPURUN_F32 && !forced && !slices &&
             args->k > 0 && args->k <= 384 && tiles <= device->compute_units &&
             !context->target.cpu_schedule && context->target.local_bytes >= 32 * KIB &&
             smaller(device->max_group_size, device->max_group_extent[0]) >= SMALL_GROUP;
    return GPURUN_OK;
}

gpurun_status gpurun_product_plan(gpurun_context *context, const matrix_unit *unit,
                                  const product *task, product_plan *plan)
{
    unsigned forced, slices, fitting = 0;
    TRY(gpurun_tuned(context, &forced_tile, &forced));
    TRY(gpurun_tuned(context, &forced_slices, &slices));
    product_plan trial = {.unit = unit};
    choose_formats(context, task, &trial);
    trial.steps = divide_up(task->k, trial.step_k);

    const tiling *tile = context->target.cpu_schedule ? cpu_tiles
                         : unit->kind == UNIT_FMA     ? fma_tiles
                         : unit->kind == UNIT_WARP    ? warp_tiles
                                                      : pipeline_tiles;
    for (; tile->m; tile++) {
        trial.tile = *tile;
        if (!fit(context, &trial))
            continue;
        bool well_used = share_out(context, task, slices, &trial);
        *plan = trial;
        if (++fitting == forced || (well_used && !forced))
            break;
    }
    return fitting ? GPURUN_OK
                   : FAIL(GPURUN_DEVICE_FAILED,
                          "the work-groups or local memory of %s are too small for a product",
                          context->info.device->name);
}
