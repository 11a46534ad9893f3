// Probes that stream through global memory: cl/probe/stream.cl.
#include "probe/catalogue.h"

#include <math.h>

enum { TILE_WORDS = 16384, TILE_BYTES = 4 * TILE_WORDS };

typedef struct {
    laboratory *lab;
    size_t size, group;
    cl_mem data;
    cl_program program;
    cl_kernel read, write, copy;
    cl_uint seed; // of the pattern in `data`
} stream;

// PACK in cl/probe/common.cl.
static unsigned pack_words(const laboratory *lab)
{
    return lab->cpu_schedule ? 16 : 4;
}

// The sum of `count` words, `stride` apart, of a buffer that stream_write has filled. `first` is
// the first one's index plus the seed.
static uint32_t pattern_sum(uint32_t first, uint32_t count, uint32_t stride)
{
    const uint32_t scramble = 0x9e3779b1; // SCRAMBLE in cl/probe/common.cl
    return (first * count + (uint32_t)((uint64_t)count * (count - 1) / 2) * stride) * scramble;
}

static stream stream_open(laboratory *lab, size_t group)
{
    stream flow = {lab, lab_large_size(lab), .group = group};
    flow.data = lab_buffer(lab, flow.size);
    flow.program = lab_build(lab, "stream", flow.group, "TILE_WORDS=%d BYPASS_CACHE=1", TILE_WORDS);
    flow.read = lab_kernel(lab, flow.program, "stream_read");
    flow.write = lab_kernel(lab, flow.program, "stream_write");
    flow.copy = lab_kernel(lab, flow.program, "stream_copy");
    return flow;
}

// Moves `traffic` bytes within the first `size`.
static trial pass_over(const stream *flow, cl_kernel kernel, size_t size, size_t traffic)
{
    return (trial){.kernel = kernel,
                   .data = flow->data,
                   .values = {size / TILE_BYTES, flow->seed},
                   .items = traffic / TILE_BYTES * flow->group,
                   .rounds = 1,
                   .answers_by_group = true};
}

static uint32_t tile_sum(const trial *run, uint32_t group)
{
    uint32_t seed = run->values[1], tiles_in_pattern = run->facts[0];
    return pattern_sum(seed + group % tiles_in_pattern * TILE_WORDS, TILE_WORDS, 1);
}

// Checks that the first `size` bytes hold the pattern, which starts again after `period`.
static trial reading(const stream *flow, size_t size, size_t traffic, size_t period)
{
    trial run = pass_over(flow, flow->read, size, traffic);
    run.predict = tile_sum;
    run.facts[0] = period / TILE_BYTES;
    return run;
}

// From the first half of `size` bytes to the second.
static trial copying(const stream *flow, size_t size)
{
    size_t pack_bytes = 4 * pack_words(flow->lab);
    cl_uint rounds = lab_is_cpu(flow->lab) ? TILE_BYTES / pack_bytes / flow->group : 1;
    return (trial){.kernel = flow->copy,
                   .data = flow->data,
                   .values = {size / 2 / (rounds * flow->group * pack_bytes)},
                   .items = flow->size / 2 / (rounds * pack_bytes),
                   .rounds = rounds,
                   .answers_by_group = true};
}

// Each pattern is new, so that none passes for the next.
static void stream_fill(stream *flow, size_t size)
{
    flow->seed++;
    trial fill = pass_over(flow, flow->write, size, size);
    trial_run_once(flow->lab, &fill);
}

static void plot_rate(const stream *flow, const char *name, size_t size, trial run)
{
    lab_plot(flow->lab, name, (double)size, (double)flow->size / trial_ms(flow->lab, &run) / 1e6);
}

// The read checks the write, and a read of both halves checks the copy.
static void plot_all_rates(stream *flow, size_t size)
{
    flow->seed++;
    plot_rate(flow, "write", size, pass_over(flow, flow->write, size, flow->size));
    plot_rate(flow, "read", size, reading(flow, size, flow->size, size));
    plot_rate(flow, "copy", size, copying(flow, size));
    trial check = reading(flow, size, size, size / 2);
    trial_run_once(flow->lab, &check);
}

static void measure_bandwidth(laboratory *lab)
{
    stream flow = stream_open(lab, lab_natural_group(lab));
    for (size_t size = 2 * TILE_BYTES; size <= flow.size; size *= 2)
        plot_all_rates(&flow, size);
}

static double memory_rate(const laboratory *lab, const char *name)
{
    return curve_last(lab_curve(lab, name)).y;
}

// The largest working set that is read clearly faster than memory. Noise beyond it is no cache.
static curve_point last_cached(const laboratory *lab)
{
    return curve_holding_until(lab_curve(lab, "read"), 1.15 * memory_rate(lab, "read"));
}

static void conclude_bandwidth(laboratory *lab)
{
    lab_say(lab, "Over %s: read %s, write %s, copy %s GB/s",
            size_text(curve_last(lab_curve(lab, "read")).x).text,
            figure_text(memory_rate(lab, "read")).text, figure_text(memory_rate(lab, "write")).text,
            figure_text(memory_rate(lab, "copy")).text);
    if (last_cached(lab).x > 0)
        lab_say(lab, "; caches speed up reads of up to %s, at best to %s GB/s",
                size_text(last_cached(lab).x).text,
                figure_text(curve_highest(lab_curve(lab, "read")).y).text);
}

const probe bandwidth_probe = {
    .name = "bandwidth",
    .title = "Bandwidth by working set",
    .x = {"working set", "bytes", "log"},
    .y = {"bandwidth", "GB/s"},
    .measure = measure_bandwidth,
    .conclude = conclude_bandwidth,
};

void measure_memory_roof(laboratory *lab, roofline *peaks)
{
    stream flow = stream_open(lab, lab_natural_group(lab));
    stream_fill(&flow, flow.size);
    // A CPU's driver knows its last cache. NVIDIA's reports the sum of the first ones.
    for (size_t size = MIB; size < flow.size && !lab->cpu_schedule; size *= 2)
        plot_rate(&flow, "read", size, reading(&flow, size, flow.size, size));
    plot_all_rates(&flow, flow.size);
    peaks->bandwidth_gb_s =
        fmax(memory_rate(lab, "read"), fmax(memory_rate(lab, "write"), memory_rate(lab, "copy")));
    peaks->cache_bytes = fmax(last_cached(lab).x, (double)lab->device->cache_bytes);
}

// A group reads STRIDED_WORDS, at any stride.
enum { STRIDED_WORDS = 8192, WIDEST_STRIDE = 64 };

static uint32_t strided_sum(const trial *run, uint32_t group)
{
    uint32_t stride = run->values[0], seed = run->facts[0];
    return pattern_sum(seed + group * STRIDED_WORDS * stride, STRIDED_WORDS, stride);
}

static void measure_coalescing(laboratory *lab)
{
    stream flow = stream_open(lab, lab_natural_group(lab));
    cl_kernel kernel = lab_kernel(lab, flow.program, "strided_read");
    stream_fill(&flow, flow.size);
    for (cl_uint stride = 1; stride <= WIDEST_STRIDE; stride *= 2) {
        size_t groups = flow.size / 4 / stride / STRIDED_WORDS;
        trial run = {.kernel = kernel,
                     .data = flow.data,
                     .values = {stride},
                     .items = groups * flow.group,
                     .rounds = STRIDED_WORDS / flow.group,
                     .predict = strided_sum,
                     .answers_by_group = true,
                     .facts = {flow.seed}};
        lab_plot(lab, "read", 4 * stride, 4 * trial_rate(lab, &run));
    }
}

static void conclude_coalescing(laboratory *lab)
{
    const curve *read = lab_curve(lab, "read");
    curve_point dense = curve_first(read), worst = curve_lowest(read);
    lab_say(lab,
            "Neighbouring words arrive at %s GB/s; every second word at %.0f%% of that, "
            "and words %s apart at %.1f%%",
            figure_text(dense.y).text, 100 * curve_at(read, 8).y / dense.y, size_text(worst.x).text,
            100 * worst.y / dense.y);
}

const probe coalescing_probe = {
    .name = "coalescing",
    .title = "Useful bandwidth by stride",
    .x = {"distance between 4-byte reads", "bytes", "log"},
    .y = {"useful bandwidth", "GB/s"},
    .measure = measure_coalescing,
    .conclude = conclude_coalescing,
};

static uint32_t share_sum(const trial *run, uint32_t item)
{
    uint32_t seed = run->facts[0], pack = run->facts[1], group = run->group, sum = 0;
    uint32_t first = (item / group * group * run->rounds + item % group) * pack;
    for (uint32_t word = 0; word < pack; word++)
        sum += pattern_sum(seed + first + word, run->rounds, group * pack);
    return sum;
}

static const char *const load_counts[] = {"1 load under way", "4 loads under way"};

// Small groups, so that their number can set how many items a compute unit has to choose from.
static void measure_occupancy(laboratory *lab)
{
    stream flow = stream_open(lab, (size_t)fmin(64, (double)lab_natural_group(lab)));
    cl_kernel kernels[] = {lab_kernel(lab, flow.program, "one_load"),
                           lab_kernel(lab, flow.program, "four_loads")};
    stream_fill(&flow, flow.size);
    unsigned pack = pack_words(lab);
    for (size_t groups = 1; groups <= 32; groups *= 2) {
        size_t items = groups * flow.group * lab->device->compute_units;
        size_t rounds = flow.size / (items * pack * 4) / 4 * 4;
        for (int i = 0; i < 2 && rounds > 0; i++) {
            trial run = {.kernel = kernels[i],
                         .data = flow.data,
                         .items = items,
                         .rounds = rounds,
                         .predict = share_sum,
                         .facts = {flow.seed, pack}};
            lab_plot(lab, load_counts[i], (double)(groups * flow.group),
                     4.0 * pack * trial_rate(lab, &run));
        }
    }
}

static void conclude_occupancy(laboratory *lab)
{
    const curve *one = lab_curve(lab, load_counts[0]), *four = lab_curve(lab, load_counts[1]);
    double best = fmax(curve_highest(one).y, curve_highest(four).y);
    lab_say(lab, "Items that a compute unit needs for 80%% of the best, %s GB/s:",
            figure_text(best).text);
    for (int i = 0; i < 2; i++) {
        const curve *line = i ? four : one;
        double needed = curve_first_reaching(line, 0.8 * best).x;
        lab_say(lab, "%s %s%.0f with %s", i ? "," : "", needed > 0 ? "" : "over ",
                needed > 0 ? needed : curve_last(line).x, line->name);
    }
}

const probe occupancy_probe = {
    .name = "occupancy",
    .title = "Latency hiding by occupancy",
    .x = {"work-items for each compute unit", "", "log"},
    .y = {"bandwidth", "GB/s"},
    .measure = measure_occupancy,
    .conclude = conclude_occupancy,
};
