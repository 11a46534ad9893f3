// Chooses a product's kernel, its tile, and into how many slices K is cut.
#include "matrix/product.h"

#include <math.h>

// Zero leaves both to the size of the product.
static const tunable forced_tile = {"matmul.tile", .most = 16}; // from 1, the largest that fits
static const tunable forced_slices = {"matmul.slices", .most = 1024};

// Each list runs from the fastest tile to the smallest, and ends with zeros. The speeds for the
// pipeline and for fma are fitted to 17 shapes on an H100; the others are estimates.
// clang-format off
//                                        tile      share     resident  speed
static const tiling pipeline_tiles[] = {{128, 256,  64, 256,  1,        1.0},
                                        {128, 128,  64, 128,  1,        0.8},
                                        { 64, 128,  64, 128,  1,        0.6}, {0}};
static const tiling warp_tiles[] =     {{128, 128,  64,  64,  2,        1.0}, // only for bare sums
                                        {128, 128,  64,  32,  1,        0.9},
                                        { 64,  64,  32,  32,  3,        0.6}, {0}};
static const tiling fma_tiles[] =      {{128, 128,   8,   8,  2,        1.0},
                                        { 64,  64,   4,   4,  2,        0.7},
                                        { 32,  32,   4,   4,  4,        0.6}, {0}};
static const tiling cpu_tiles[] =      {{192, 192,   0,   0,  1,        1.0},
                                        { 48,  48,   0,   0,  1,        0.7}, {0}};
// clang-format on

// What a product costs beside its steps, from the same fit. The unit is one step of one sum.
typedef struct {
    double tile;    // to start a tile and store it, for each of its sums
    double combine; // to launch the kernel that adds up slices
    double slice;   // to write one sum of a slice, and read it back
} overheads;

static const overheads on_cores = {4, 400000, 8}, on_fma = {1, 16000, 2};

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
    bool has_cores = plan->unit->kind != UNIT_FMA;
    plan->split = has_cores && task->precision == GPURUN_PRECISION_F32_SPLIT;
    plan->scaled = has_cores && task->precision == GPURUN_PRECISION_FP8;
    plan->raw_a = gpurun_product_wants_raw(plan->unit, task, &task->a, &task->b);
    // Longer steps need fewer barriers, if they cost no registers and two work-groups still fit.
    bool roomy = plan->unit->async_copy && context->target.local_bytes >= 130 * KIB;
    plan->step_k =
        plan->split ? 16 : (has_cores || roomy ? 128 : 64) / gpurun_type_size(plan->packed);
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

static double tiles_in(const product *task, const tiling *tile)
{
    return (double)(divide_up(task->m, tile->m) * divide_up(task->n, tile->n)) * task->batch;
}

static void cut_k(product_plan *plan, uint64_t slices)
{
    plan->slice_steps = larger(divide_up(plan->steps, slices), 1);
    plan->slices = divide_up(plan->steps, plan->slice_steps);
}

// The time of the busiest compute unit. One with room for more work-groups hides less of its waits.
static double time_of(const product *task, const product_plan *plan, double units)
{
    const overheads *extra = plan->unit->kind == UNIT_FMA ? &on_fma : &on_cores;
    const tiling *tile = &plan->tile;
    double turns = ceil(tiles_in(task, tile) * (double)larger(plan->slices, 1) / units);
    double time = turns * tile->m * tile->n / tile->speed * (plan->slice_steps + extra->tile);
    time *= 1 + 0.1 * fmax(tile->resident - turns, 0);
    double sums = (double)task->m * task->n * task->batch * plan->slices;
    return plan->slices > 1 ? time + extra->combine + extra->slice * sums / units : time;
}

// Cuts K if that evens out the tiles' share of the compute units, and returns the time.
static double share_out(const gpurun_context *context, const product *task, unsigned forced,
                        product_plan *plan)
{
    double units = context->info.device->compute_units, tiles = tiles_in(task, &plan->tile);
    double slice_bytes =
        (double)(round_up(task->n, 4) * gpurun_type_size(plan->real)) * task->m * task->batch;
    cut_k(plan, larger(forced, 1));
    double least = time_of(task, plan, units);
    product_plan trial = *plan;
    for (unsigned turns = 1; !forced && turns <= 2 * plan->tile.resident; turns++) {
        cut_k(&trial, larger((uint64_t)(turns * units / tiles), 1));
        double time = time_of(task, &trial, units);
        if (time < least &&
            trial.slices * slice_bytes <= (double)context->info.max_allocation_bytes) {
            least = time;
            *plan = trial;
        }
    }
    return least;
}

// The fma kernel would first turn a long operand around, which takes more than the narrow product.
static bool is_narrow(const gpurun_matmul_args *args)
{
    return (args->n <= SMALL_TILE && args->a.transposed == args->column_major) ||
           (args->m <= SMALL_TILE && args->b.transposed != args->column_major);
}

static bool suits_one_launch(const gpurun_matmul_args *args, double units)
{
    double tiles = (double)divide_up(args->m, SMALL_TILE) * (double)divide_up(args->n, SMALL_TILE) *
                   (double)larger(args->batch, 1);
    if (args->precision != GPURUN_PRECISION_F32) // matrix cores catch up sooner
        return args->k <= 384 && tiles <= units;
    if (args->k <= 512)
        return tiles <= 2 * units;
    return args->k <= 16384 && is_narrow(args) && tiles >= units / 2;
}

gpurun_status gpurun_product_is_small(gpurun_context *context, const gpurun_matmul_args *args,
                                      bool *small)
{
    unsigned forced, slices;
    TRY(gpurun_tuned(context, &forced_tile, &forced));
    TRY(gpurun_tuned(context, &forced_slices, &slices));
    const gpurun_device *device = context->info.device;
    *small = gpurun_precision_type(args->precision) == GPURUN_F32 && !forced && !slices &&
             args->k > 0 && suits_one_launch(args, device->compute_units) &&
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
    for (double least = INFINITY; tile->m && (!forced || fitting < forced); tile++) {
        trial.tile = *tile;
        if (!fit(context, &trial))
            continue;
        fitting++;
        double time = share_out(context, task, slices, &trial);
        if (time < least || forced) {
            least = time;
            *plan = trial;
        }
    }
    return fitting ? GPURUN_OK
                   : FAIL(GPURUN_DEVICE_FAILED,
                          "the work-groups or local memory of %s are too small for a product",
                          context->info.device->name);
}
