// The peak rate of matrix cores: cl/probe/matrix.cl.
#include "probe/catalogue.h"

#include <math.h>
#include <string.h>

typedef struct {
    gpurun_precision precision;
    const char *format;
    unsigned size, bits_of_one;
} operand_format;

static const operand_format operand_formats[] = {
    {GPURUN_PRECISION_TF32, "tf32", 4, 0x3f800000},
    {GPURUN_PRECISION_F16, "f16", 2, 0x3c00},
    {GPURUN_PRECISION_BF16, "bf16", 2, 0x3f80},
    {GPURUN_PRECISION_FP8, "e4m3", 1, 0x38},
};

// By the names that gpurun_matmul_unit gives. The first that fits the target counts.
typedef struct {
    const char *name, *defines;
    const char *path, *architecture;
    unsigned sums; // that an item keeps
    bool fp8;      // without it, the library's fp8 products go through f16
} matrix_unit;

static const matrix_unit matrix_units[] = {
    {"wgmma", "WGMMA", .sums = 128, .fp8 = true},
    {"mma.sync", "MMA_SYNC=75", .path = "sm_75", .sums = 32},
    {"mma.sync", "MMA_SYNC=80", .path = "sm_80", .sums = 32},
    {"mma.sync", "MMA_SYNC=89", .sums = 32, .fp8 = true},
    {"mfma", "MFMA", .sums = 32},
    {"wmma", "WMMA=11", .architecture = "gfx11", .sums = 32},
    {"wmma", "WMMA=12", .sums = 32},
    {"mfma, emulated", "MFMA EMULATED", .sums = 8},
};

static const matrix_unit *unit_named(const laboratory *lab, const char *name)
{
    for (const matrix_unit *unit = matrix_units; unit < matrix_units + COUNT_OF(matrix_units);
         unit++)
        if (strcmp(unit->name, name) == 0 &&
            (!unit->path || strcmp(unit->path, lab->info->path) == 0) &&
            (!unit->architecture || strstr(lab->device->architecture, unit->architecture)))
            return unit;
    return NULL;
}

// The matrix cores that a large product would use, or NULL.
static const matrix_unit *unit_for(laboratory *lab, gpurun_precision precision)
{
    gpurun_matmul_args product = {.m = 8192, .n = 8192, .k = 8192, .precision = precision};
    const char *name = "";
    if (lab_running(lab))
        lab_try(lab, gpurun_matmul_unit(lab->context, &product, &name));
    const matrix_unit *unit = unit_named(lab, name);
    return unit && (unit->fp8 || precision != GPURUN_PRECISION_FP8) ? unit : NULL;
}

static uint32_t sums_gained(const trial *run, uint32_t item)
{
    (void)item;
    return 8 * run->rounds * run->facts[0];
}

// In GFLOP/s. A round takes each sum through 128 bytes of both operands.
static double matrix_rate(laboratory *lab, const matrix_unit *unit, const operand_format *format)
{
    cl_program program =
        lab_build(lab, "matrix", lab_wide_group(lab), "%s FORMAT=%s ONE=%uu SUMS=%u", unit->defines,
                  format->format, format->bits_of_one, unit->sums);
    trial run = {.kernel = lab_kernel(lab, program, NULL),
                 .max_rounds = 2000, // sums of fp8 products keep 14 bits
                 .predict = sums_gained,
                 .facts = {unit->sums}};
    return 2.0 * unit->sums * 128 / format->size * trial_rate(lab, &run);
}

static void measure_matrix(laboratory *lab)
{
    for (size_t i = 0; i < COUNT_OF(operand_formats); i++) {
        const operand_format *format = &operand_formats[i];
        const char *category = gpurun_precision_name(format->precision);
        const matrix_unit *unit = unit_for(lab, format->precision);
        if (unit)
            lab_plot_category(lab, unit->name, category, matrix_rate(lab, unit, format));
        if (unit && strcmp(unit->name, "wgmma") == 0) // Hopper keeps the older instruction too
            lab_plot_category(lab, "mma.sync", category,
                              matrix_rate(lab, unit_named(lab, "mma.sync"), format));
    }
    if (lab->curve_count == 0 && lab->device->matrix_cores)
        lab_stop(lab, LAB_SKIPPED, "path %s with %u lanes does not reach the matrix cores",
                 lab->info->path, lab->info->lanes);
    else if (lab->curve_count == 0)
        lab_stop(lab, LAB_SKIPPED, "the device has no matrix cores that OpenCL reaches");
}

static void conclude_matrix(laboratory *lab)
{
    for (int i = 0; i < lab->curve_count; i++) {
        lab_say(lab, "%s%s: ", i ? "; " : "", lab->curves[i].name);
        lab_say_categories(lab, &lab->curves[i], 1000);
    }
    lab_say(lab, " TFLOP/s");
}

const probe matrix_probe = {
    .name = "matrix",
    .title = "Peak rate of the matrix cores",
    .x = {"operands", "", "category"},
    .y = {"rate", "GFLOP/s"},
    .measure = measure_matrix,
    .conclude = conclude_matrix,
};

void measure_matrix_roof(laboratory *lab, roofline *peaks)
{
    for (size_t i = 0; i < COUNT_OF(operand_formats); i++) {
        double *peak = &peaks->gflops[operand_formats[i].precision];
        const matrix_unit *unit = unit_for(lab, operand_formats[i].precision);
        if (unit)
            *peak = fmax(*peak, matrix_rate(lab, unit, &operand_formats[i]));
    }
}
