// Findings must follow from the curves, here from those of devices that CI does not have.
#include "support.h"

#include "probe/catalogue.h"

static laboratory lab;

static void start(void)
{
    static const gpurun_context_info info = {.path = "cdna"};
    lab = (laboratory){.info = &info};
}

// Each x is twice the one before. The heights end with 0.
static void plot_doubling(const char *name, double x, const double *heights)
{
    for (; *heights > 0; heights++, x *= 2)
        lab_plot(&lab, name, x, *heights);
}
#define PLOT(name, first_x, ...) plot_doubling(name, first_x, (double[]){__VA_ARGS__, 0})

// Starts afresh for the next case.
static void assert_finds(const char *name, const char *expected)
{
    probe_find(name)->conclude(&lab);
    assert_contains(lab.finding, expected);
    start();
}

TEST(reads_the_lane_width_from_where_the_rate_stops_doubling)
{
    start();
    PLOT("rate", 1, 1, 2, 4, 8, 16, 32, 63, 64);
    assert_finds("lanes", "64 items execute as one");
    PLOT("rate", 1, 1, 2, 4, 7.6, 8.1, 7.9, 8, 8);
    assert_finds("lanes", "8 items execute as one");
    PLOT("rate", 1, 3, 3.5, 4, 4, 3.9, 4, 4, 4);
    assert_finds("lanes", "Items branch on their own");
}

TEST(reads_cache_sizes_past_slopes_and_spikes)
{
    start();
    PLOT("load", 4 * KIB, 20, 20, 90, 20, 21, 80, 145, 146, 146, 230, 310, 318, 330);
    assert_finds("latency",
                 "A load takes 20 ns up to 64 KiB, 146 ns up to 1 MiB, 318 ns up to 16 MiB");
    PLOT("load", 4 * KIB, 5, 5, 5, 5);
    assert_finds("latency", "A load takes 5 ns up to 32 KiB");
}

TEST(reads_the_line_size_from_a_step_or_admits_to_none)
{
    start();
    PLOT("two loads", 8, 100, 101, 99, 104, 180, 178, 181);
    assert_finds("line-size", "A miss fetches 128 bytes");
    PLOT("two loads", 8, 100, 101, 99, 104, 100, 108, 103);
    assert_finds("line-size", "No line size shows");
}

TEST(tells_bank_conflicts_from_noise)
{
    start();
    PLOT("local", 1, 160, 80, 40, 20, 10);
    lab_plot(&lab, "local", 17, 152);
    assert_finds("banks", "A stride of 16 words is 16 times slower");
    PLOT("local", 1, 30, 22, 31, 19, 30);
    assert_finds("banks", "No bank conflicts show");
}

TEST(finds_where_caches_and_registers_run_out)
{
    start();
    PLOT("read", MIB, 900, 500, 480, 105, 100);
    assert_finds("bandwidth", "reads of up to 4 MiB");
    PLOT("read", MIB, 110, 900, 480, 105, 130, 100);
    assert_finds("bandwidth", "reads of up to 4 MiB");
    PLOT("f32", 32, 93, 100, 98, 40, 7);
    assert_finds("registers", "Up to 128 live floats");
    PLOT("f32", 32, 93, 100, 98);
    assert_finds("registers", "no more were tried");
}

TEST(counts_the_items_that_hide_latency)
{
    start();
    PLOT("1 load under way", 64, 10, 20, 40, 70);
    PLOT("4 loads under way", 64, 40, 85, 100, 100);
    assert_finds("occupancy", "over 512 with 1 load under way, 128 with 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_lane_width_from_where_the_rate_stops_doubling),
        cmocka_unit_test(reads_cache_sizes_past_slopes_and_spikes),
        cmocka_unit_test(reads_the_line_size_from_a_step_or_admits_to_none),
        cmocka_unit_test(tells_bank_conflicts_from_noise),
        cmocka_unit_test(finds_where_caches_and_registers_run_out),
        cmocka_unit_test(counts_the_items_that_hide_latency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
