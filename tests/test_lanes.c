// The building blocks of cl/lib, as a user's kernel includes them.
#include "samples.h"
#include "shapes.h"

enum { GROUP_SIZE = 128, ITEMS = 3 * GROUP_SIZE };
enum { SHUFFLE, BALLOT, BELOW, LANE_SCAN, LANE_REDUCE, GROUP_REDUCE, GROUP_SCAN, TOTAL, ANSWERS };

// A value is a map x -> low * x + high. Composing them is associative, but depends on their order.
static const char source[] =
    "#define GROUP_SIZE 128\n"
    "uint2 compose(uint2 a, uint2 b) { return (uint2)(a.x * b.x, a.y * b.x + b.y); }\n"
    "#define COLLECTIVE_NAME map\n"
    "#define COLLECTIVE_TYPE uint2\n"
    "#define COLLECTIVE_COMBINE compose\n"
    "#define COLLECTIVE_IDENTITY (uint2)(1, 0)\n"
    "#include \"lib/collectives.cl\"\n"
    "GROUP_KERNEL void blocks(const global uint2 *values, global ulong *answers) {\n"
    "    DECLARE_LANES(lanes);\n"
    "    local uint2 totals[WARPS];\n"
    "    uint2 mine = values[get_global_id(0)], total;\n"
    "    answers += 8 * get_global_id(0);\n"
    "    answers[0] = lane_shuffle(lanes, mine.x, mine.y % LANES);\n"
    "    answers[1] = lane_ballot(lanes, mine.y >> 31);\n"
    "    answers[2] = lanes_below();\n"
    "    answers[3] = as_ulong(map_lane_scan(lanes, mine));\n"
    "    answers[4] = as_ulong(map_lane_reduce(lanes, mine));\n"
    "    answers[5] = as_ulong(map_group_reduce(lanes, totals, mine));\n"
    "    answers[6] = as_ulong(map_group_scan(lanes, totals, mine, &total));\n"
    "    answers[7] = as_ulong(total);\n"
    "}\n";

static uint64_t compose(const uint64_t *maps, size_t first, size_t end)
{
    uint32_t factor = 1, term = 0;
    for (size_t i = first; i < end; i++) {
        factor *= (uint32_t)maps[i];
        term = term * (uint32_t)maps[i] + (uint32_t)(maps[i] >> 32);
    }
    return (uint64_t)term << 32 | factor;
}

static void check_item(const uint64_t *maps, size_t item, unsigned lanes, const uint64_t *got)
{
    size_t warp = item - item % lanes, group = item - item % GROUP_SIZE;
    uint64_t expected[ANSWERS] = {
        [SHUFFLE] = (uint32_t)maps[warp + (maps[item] >> 32) % lanes],
        [BELOW] = ((uint64_t)1 << item % lanes) - 1,
        [LANE_SCAN] = compose(maps, warp, item + 1),
        [LANE_REDUCE] = compose(maps, warp, warp + lanes),
        [GROUP_REDUCE] = compose(maps, group, group + GROUP_SIZE),
        [GROUP_SCAN] = compose(maps, group, item),
        [TOTAL] = compose(maps, group, group + GROUP_SIZE),
    };
    for (unsigned lane = 0; lane < lanes; lane++)
        expected[BALLOT] |= maps[warp + lane] >> 63 << lane;
    for (int i = 0; i < ANSWERS; i++)
        expect(got[i] == expected[i], "answer %d of item %zu is %jx, not %jx", i, item,
               (uintmax_t)got[i], (uintmax_t)expected[i]);
}

static void check_blocks(gpurun_context *context)
{
    note_case("%s", shape_name(context));
    sample maps = sample_random(GPURUN_U64, ITEMS, VALUES_ORDINARY, 1);
    for (size_t i = 0; i < ITEMS; i++) // even factors would soon multiply to zero
        sample_set_bits(maps, i, sample_get_bits(maps, i) | 1);
    device_sample input = device_copy(context, maps, 0);
    device_sample output = device_blank(context, GPURUN_U64, ITEMS * ANSWERS, 0);
    gpurun_launch_args launch = {
        .kernel = build_kernel(context, .source = source),
        .args = (gpurun_arg[]){GPURUN_ARG(input.buffer), GPURUN_ARG(output.buffer)},
        .arg_count = 2,
        .global = {ITEMS},
    };
    assert_ok(gpurun_launch(context, &launch));
    sample answers = device_collect(&output);
    unsigned lanes = gpurun_context_about(context)->lanes;
    for (size_t item = 0; item < ITEMS; item++)
        check_item(maps.data, item, lanes, sample_at(answers, item * ANSWERS));

    clReleaseKernel(launch.kernel);
    device_free(&input);
    sample_free(&maps);
    sample_free(&answers);
}

TEST(work_at_every_lane_width)
{
    for (unsigned lanes = 1; lanes <= 64; lanes *= 2) {
        gpurun_context *context = open_context(.schedule = GPURUN_SCHEDULE_GPU, .lanes = lanes);
        assert_int_equal(gpurun_context_about(context)->lanes, lanes);
        check_blocks(context);
        gpurun_context_close(context);
    }
}

TEST(work_on_every_path)
{
    for (const char *const *path = gpurun_context_about(default_context())->device->paths; *path;
         path++) {
        gpurun_context *context = open_context(.schedule = GPURUN_SCHEDULE_GPU, .path = *path);
        assert_string_equal(gpurun_context_about(context)->path, *path);
        check_blocks(context);
        gpurun_context_close(context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_at_every_lane_width),
        cmocka_unit_test(work_on_every_path),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
