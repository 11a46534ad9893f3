// Probes of reads from a small table: cl/probe/spaces.cl.
#include "probe/catalogue.h"

enum { HOP = 32, WORDS = 32 * HOP, WALKS = 8 };

typedef struct {
    cl_program program;
    cl_mem buffer, image; // the image is NULL if the device cannot make it
} table;

static table table_open(laboratory *lab)
{
    cl_uint words[WORDS];
    for (cl_uint i = 0; i < WORDS; i++)
        words[i] = (i + HOP) % WORDS;
    table made = {.buffer = lab_buffer(lab, sizeof words)};
    if (lab_running(lab))
        lab_try(lab, gpurun_upload(lab->context, made.buffer, 0, words, sizeof words));

    cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = HOP, .image_height = WORDS / HOP};
    if (lab->device->max_image_extent[0] > 0)
        made.image = clCreateImage(lab->info->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                   &format, &shape, words, NULL);
    if (made.image)
        lab_hold(lab, made.image);
    made.program = lab_build(lab, "spaces", lab_natural_group(lab),
                             "HOP=%d WORDS=%d WALKS=%d IMAGES=%d", HOP, WORDS, WALKS, !!made.image);
    return made;
}

static uint32_t places_sum(const trial *run, uint32_t item)
{
    uint32_t stride = run->values[0], sum = 0;
    for (uint32_t i = 0; i < WALKS; i++)
        sum += (item % 32 * stride + (i + run->rounds) * HOP) % WORDS << i;
    return sum;
}

// In GB/s of the words that items asked for.
static double read_rate(laboratory *lab, cl_kernel kernel, cl_mem data, cl_uint stride)
{
    trial run = {.kernel = kernel, .data = data, .values = {stride}, .predict = places_sum};
    return 4.0 * WALKS * trial_rate(lab, &run);
}

static const char *const patterns[] = {"one word", "neighbouring words", "scattered words"};

static void measure_spaces(laboratory *lab)
{
    static const char *const spaces[] = {"global", "local", "constant", "texture"};
    static const cl_uint strides[] = {0, 1, HOP + 1}; // the last meets every line and every bank
    table words = table_open(lab);
    cl_mem data[] = {words.buffer, words.buffer, words.buffer, words.image};
    for (size_t space = 0; space < COUNT_OF(spaces) && data[space]; space++) {
        char name[32];
        snprintf(name, sizeof name, "walk_%s", spaces[space]);
        cl_kernel kernel = lab_kernel(lab, words.program, name);
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            lab_plot_category(lab, patterns[i], spaces[space],
                              read_rate(lab, kernel, data[space], strides[i]));
    }
}

static void conclude_spaces(laboratory *lab)
{
    const curve *neighbouring = lab_curve(lab, patterns[1]);
    lab_say(lab, "GB/s for neighbouring words: ");
    lab_say_categories(lab, neighbouring, 1);
    lab_say(lab, "; for scattered ones: ");
    lab_say_categories(lab, lab_curve(lab, patterns[2]), 1);
    if (!curve_named(neighbouring, "texture").category)
        lab_say(lab, "; the device has no images of 32-bit words");
}

const probe spaces_probe = {
    .name = "spaces",
    .title = "Global, local, constant and texture memory",
    .x = {"where a 4 KiB table lies", "", "category"},
    .y = {"bandwidth", "GB/s"},
    .measure = measure_spaces,
    .conclude = conclude_spaces,
};

static void measure_banks(laboratory *lab)
{
    static const cl_uint strides[] = {1, 2, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33};
    table words = table_open(lab);
    cl_kernel kernel = lab_kernel(lab, words.program, "walk_local");
    for (size_t i = 0; i < COUNT_OF(strides); i++)
        lab_plot(lab, "local", strides[i], read_rate(lab, kernel, words.buffer, strides[i]));
}

static void conclude_banks(laboratory *lab)
{
    const curve *rates = lab_curve(lab, "local");
    double dense = curve_first(rates).y;
    curve_point worst = curve_lowest(rates);
    if (dense < 3 * worst.y)
        lab_say(lab, "No bank conflicts show: every stride gives %s to %s GB/s",
                figure_text(worst.y).text, figure_text(curve_highest(rates).y).text);
    else
        lab_say(lab,
                "A stride of %.0f words is %s times slower than the %s GB/s of a stride of 1; "
                "padding it by a word gives %.0f%% back",
                worst.x, figure_text(dense / worst.y).text, figure_text(dense).text,
                100 * curve_at(rates, worst.x + 1).y / dense);
}

const probe banks_probe = {
    .name = "banks",
    .title = "Bank conflicts in local memory",
    .x = {"stride between neighbouring items", "words", "linear"},
    .y = {"bandwidth", "GB/s"},
    .measure = measure_banks,
    .conclude = conclude_banks,
};

// With a stride of n words, 32 items meet n lines of 128 bytes.
static void measure_data_divergence(laboratory *lab)
{
    table words = table_open(lab);
    cl_kernel kernel = lab_kernel(lab, words.program, "walk_global");
    for (cl_uint lines = 1; lines <= 32; lines *= 2)
        lab_plot(lab, "cached global memory", lines, read_rate(lab, kernel, words.buffer, lines));
}

static void conclude_data_divergence(laboratory *lab)
{
    const curve *rates = &lab->curves[0];
    curve_point together = curve_first(rates), apart = curve_last(rates);
    lab_say(lab,
            "32 neighbours read %s GB/s from one cached line, and take %s times as long "
            "from %.0f lines",
            figure_text(together.y).text, figure_text(together.y / apart.y).text, apart.x);
}

const probe data_divergence_probe = {
    .name = "data-divergence",
    .title = "Data divergence: neighbours that read different cache lines",
    .x = {"128-byte lines that 32 items meet", "", "log"},
    .y = {"bandwidth", "GB/s"},
    .measure = measure_data_divergence,
    .conclude = conclude_data_divergence,
};
