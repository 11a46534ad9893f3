// Probes of plain arithmetic: cl/probe/arithmetic.cl.
#include "probe/catalogue.h"

#include <math.h>

typedef struct {
    const char *name, *scalar;
    unsigned size;
    gpurun_precision precision; // zero for integers
} number_type;

static const number_type number_types[] = {
    {"f64", "double", 8, GPURUN_PRECISION_F64},
    {"f32", "float", 4, GPURUN_PRECISION_F32},
    {"f16", "half", 2, GPURUN_PRECISION_F16},
    {"i64", "long", 8, 0},
    {"i32", "int", 4, 0},
};

static bool device_has(const laboratory *lab, const number_type *type)
{
    if (type->precision == GPURUN_PRECISION_F16) // NVIDIA compiles halves without listing them
        return lab->device->fp16 || lab_can(lab, "ptx");
    return type->precision != GPURUN_PRECISION_F64 || lab->device->fp64;
}

static uint32_t chains_sum(const trial *run, uint32_t item)
{
    uint32_t chains = run->facts[0], width = run->facts[1];
    return chains * width * (run->rounds + item % 8) + chains * width * (chains + width - 2) / 2;
}

// In billions of operations a second, of which a multiply-add is two.
static double chains_rate(laboratory *lab, const number_type *type, unsigned chains, unsigned climb)
{
    // A CPU's item fills a vector register. A GPU's has 4 bytes, or two halves.
    unsigned bytes = lab->cpu_schedule ? 4 * lab->device->lanes : 4;
    unsigned width = (unsigned)fmin(fmax((double)bytes / type->size, 1), 16);
    bool halves = type->size == 2;
    cl_program program = lab_build(lab, "arithmetic", lab_natural_group(lab),
                                   "SCALAR=%s WIDTH=%.0u HALVES=%d CHAINS=%u CLIMB=%u",
                                   type->scalar, width > 1 ? width : 0, halves, chains, climb);
    trial run = {.kernel = lab_kernel(lab, program, NULL),
                 .values = {1},
                 .items = lab->cpu_schedule ? 128 * lab->device->compute_units : 0,
                 .max_rounds = halves ? 1900 : 0, // a half counts up to 2,048
                 .least_ms = 5,
                 .predict = chains_sum,
                 .facts = {chains, width}};
    return 2.0 * (climb + 1) * chains * width * trial_rate(lab, &run);
}

static double arithmetic_rate(laboratory *lab, const number_type *type)
{
    return chains_rate(lab, type, lab->cpu_schedule ? 12 : 8, 31);
}

static void measure_arithmetic(laboratory *lab)
{
    for (const number_type *type = number_types; type < number_types + COUNT_OF(number_types);
         type++)
        if (device_has(lab, type))
            lab_plot_category(lab, "multiply-add", type->name, arithmetic_rate(lab, type));
}

static void conclude_arithmetic(laboratory *lab)
{
    const curve *rates = lab_curve(lab, "multiply-add");
    lab_say_categories(lab, rates, 1);
    lab_say(lab, " Gop/s");
    for (size_t i = 0; i < COUNT_OF(number_types); i++)
        if (!curve_named(rates, number_types[i].name).category)
            lab_say(lab, "; the device has no %s", number_types[i].name);
}

const probe arithmetic_probe = {
    .name = "arithmetic",
    .title = "Peak arithmetic by type",
    .x = {"type", "", "category"},
    .y = {"rate", "Gop/s"},
    .measure = measure_arithmetic,
    .conclude = conclude_arithmetic,
};

void measure_arithmetic_roof(laboratory *lab, roofline *peaks)
{
    for (size_t i = 0; i < COUNT_OF(number_types); i++)
        if (number_types[i].precision && device_has(lab, &number_types[i]))
            peaks->gflops[number_types[i].precision] = arithmetic_rate(lab, &number_types[i]);
}

// A round has a single step, or the compiler would take a spilled chain through several at a time.
static void measure_registers(laboratory *lab)
{
    static const unsigned on_cpu[] = {8, 12, 24, 48, 96, 0};
    static const unsigned on_gpu[] = {32, 64, 128, 224, 256, 320, 448, 0};
    for (const unsigned *live = lab_is_cpu(lab) ? on_cpu : on_gpu; *live; live++)
        lab_plot(lab, "f32", *live, chains_rate(lab, &number_types[1], *live, 0));
}

static void conclude_registers(laboratory *lab)
{
    const curve *rates = lab_curve(lab, "f32");
    curve_point best = curve_highest(rates), last = curve_last(rates);
    curve_point fitting = curve_last_reaching(rates, 0.9 * best.y);
    lab_say(lab, "Up to %.0f live %s keep 90%% of the best, %s GFLOP/s", fitting.x,
            lab->cpu_schedule ? "vectors" : "floats", figure_text(best.y).text);
    if (last.x > fitting.x)
        lab_say(lab, "; more spill, and %.0f run at %.0f%%", last.x, 100 * last.y / best.y);
    else
        lab_say(lab, "; no more were tried");
}

const probe registers_probe = {
    .name = "registers",
    .title = "Register pressure, up to spilling",
    .x = {"live values in a work-item", "", "log"},
    .y = {"rate", "GFLOP/s"},
    .measure = measure_registers,
    .conclude = conclude_registers,
};
