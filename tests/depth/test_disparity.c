// gpurun_disparity, on pairs that are made here from a known disparity.
#include "samples.h"
#include "shapes.h"

#include <gpurun/depth.h>

#include <math.h>
#include <string.h>

typedef struct {
    unsigned width, height, channels;
    double offset, slope_x, slope_y; // of the background's disparity
    double box;                      // what a box in the middle adds
    uint64_t seed;
} setting;

typedef struct {
    sample disparity, filled, planes;
} answer;

static double texture(double x, unsigned y, uint64_t surface)
{
    double place = x / 2 + 1000, share = place - floor(place);
    uint64_t left = surface << 40 | (uint64_t)y << 20 | (uint64_t)place, right = left + 1;
    return (1 - share) * (double)(random_next(&left) % 80) +
           share * (double)(random_next(&right) % 80);
}

static bool in_box(const setting *s, double x, unsigned y)
{
    return s->box > 0 && x >= s->width * 0.4 && x < s->width * 0.7 && y >= s->height / 4 &&
           y < s->height * 3 / 4;
}

static double true_disparity(const setting *s, double x, unsigned y)
{
    return s->offset + s->slope_x * x + s->slope_y * y + in_box(s, x, y) * s->box;
}

static device_sample picture(gpurun_context *context, const setting *s, bool right)
{
    sample bytes = sample_zeros(GPURUN_U8, (size_t)s->width * s->height * s->channels);
    for (size_t i = 0; i < bytes.count; i++) {
        unsigned x = i / s->channels % s->width, y = i / s->channels / s->width;
        double behind = right ? (x + s->offset + s->slope_y * y) / (1 - s->slope_x) : x;
        double before = right ? behind + s->box / (1 - s->slope_x) : x;
        sample_set(
            bytes, i,
            floor(in_box(s, before, y) ? 160 + texture(before, y, 1) : 40 + texture(behind, y, 2)));
    }
    device_sample copy = device_copy(context, bytes, 3 + right);
    sample_free(&bytes);
    return copy;
}

static answer match(gpurun_context *context, setting s, float least, float most)
{
    size_t count = (size_t)s.width * s.height;
    device_sample left = picture(context, &s, false), right = picture(context, &s, true);
    device_sample disparity = device_blank(context, GPURUN_F32, count, 1);
    device_sample filled = device_blank(context, GPURUN_U8, count, 5);
    device_sample planes = device_blank(context, GPURUN_F32, 4 * count, 3);
    assert_ok(
        gpurun_disparity(context, &(gpurun_disparity_args){
                                      {left.buffer, left.offset, s.width, s.height, s.channels},
                                      {right.buffer, right.offset, s.width, s.height, s.channels},
                                      least,
                                      most,
                                      s.seed,
                                      disparity.buffer,
                                      disparity.offset,
                                      filled.buffer,
                                      filled.offset,
                                      .planes = planes.buffer,
                                      .planes_offset = planes.offset,
                                  }));
    answer got = {device_collect(&disparity), device_collect(&filled), device_collect(&planes)};
    device_free(&left);
    device_free(&right);
    return got;
}

static void answer_free(answer *got)
{
    sample_free(&got->disparity);
    sample_free(&got->filled);
    sample_free(&got->planes);
}

// Of all pixels, hidden ones too.
static double share_within(const setting *s, const answer *got, double tolerance)
{
    size_t right = 0;
    for (size_t i = 0; i < got->disparity.count; i++)
        right += fabsl(sample_get(got->disparity, i) -
                       true_disparity(s, (double)(i % s->width), i / s->width)) <= tolerance;
    return (double)right / (double)got->disparity.count;
}

static void assert_finds_a_slanted_wall(gpurun_context *context)
{
    setting s = {83, 41, 3, .offset = -3.3, .slope_x = 0.05, .slope_y = 0.21};
    answer got = match(context, s, -8, 16);
    double share = share_within(&s, &got, 0.25);
    expect(share > 0.93, "%g of the pixels are within a quarter of a pixel", share);
    const float *middle = sample_at(got.planes, 4 * (size_t)(20 * s.width + 40));
    assert_true(fabs(middle[1] - s.slope_y) < 0.1 && middle[3] < 0.3);
    answer_free(&got);
}

TEST(finds_a_slanted_wall_to_a_fraction_of_a_pixel)
{
    FOR_SHAPE (context, 0)
        assert_finds_a_slanted_wall(context);
}

TEST(does_so_with_and_without_the_sampler)
{
    static const char *const tunings[] = {"depth.sampler=2", "depth.sampler=1,depth.tile=32"};
    for (size_t i = 0; i < (tests_everything() ? 2 : 1); i++) {
        gpurun_context *context =
            open_context(.schedule = GPURUN_SCHEDULE_GPU, .tuning = tunings[i]);
        assert_finds_a_slanted_wall(context);
        gpurun_context_close(context);
    }
}

// Wide enough for a second level of the pyramid.
TEST(fills_what_a_box_hides_from_behind)
{
    setting s = {401, 40, 1, .offset = 5, .box = 12};
    answer got = match(default_context(), s, 0, 32);
    assert_true(share_within(&s, &got, 0.5) > 0.98);
    size_t row = (size_t)20 * s.width;
    for (size_t x = 151; x < 159; x++) {
        assert_int_equal(sample_get(got.filled, row + x), 255);
        assert_true(fabsl(sample_get(got.disparity, row + x) - 5) < 1);
    }
    assert_int_equal(sample_get(got.filled, row + 2), 255); // outside the right image
    assert_int_equal(sample_get(got.filled, row + 100), 0);
    assert_int_equal(sample_get(got.filled, row + 200), 0);
    answer_free(&got);
}

TEST(the_seed_alone_decides)
{
    setting s = {50, 30, 1, .offset = 2.5, .box = 4, .seed = 7};
    answer first = match(default_context(), s, 0, 10);
    s.seed = 8;
    answer other = match(default_context(), s, 0, 10);
    assert_memory_not_equal(first.disparity.data, other.disparity.data, 4 * other.disparity.count);
    s.seed = 7;
    for (s.channels = 1; s.channels <= 4; s.channels++) {
        answer again = match(default_context(), s, 0, 10);
        assert_samples_equal(again.disparity, first.disparity);
        assert_samples_equal(again.planes, first.planes);
        answer_free(&again);
    }
    answer_free(&first);
    answer_free(&other);
}

TEST(any_size_stays_in_range_and_in_its_buffers)
{
    static const unsigned sizes[][2] = {{1, 1}, {2, 1}, {1, 37}, {17, 2}, {33, 17}, {3, 800}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        note_case("%ux%u", sizes[i][0], sizes[i][1]);
        answer got =
            match(default_context(), (setting){sizes[i][0], sizes[i][1], 3, .offset = 1}, 2, 100);
        for (size_t j = 0; j < got.disparity.count; j++)
            assert_true(sample_get(got.disparity, j) >= 2 && sample_get(got.disparity, j) <= 100);
        answer_free(&got);
    }
}

TEST(refuses_wrong_arguments)
{
    gpurun_context *context = default_context();
    device_sample in = device_blank(context, GPURUN_U8, 64, 0);
    device_sample out = device_blank(context, GPURUN_F32, 64, 0);
    gpurun_image image = {in.buffer, 0, 8, 8, 1};
    const gpurun_disparity_args good = {image, image, 0, 4, .disparity = out.buffer};
    gpurun_disparity_args args;
#define REFUSED(change, cause)                                                                     \
    (args = good, args.change,                                                                     \
     assert_fails(GPURUN_INVALID, cause, gpurun_disparity(context, &args)))
    REFUSED(right.width = 7, "the right is 7x8");
    REFUSED(left.height = 0, "each side");
    REFUSED(left.channels = 0, "channels");
    REFUSED(left.offset = 1 << 20, "too few");
    REFUSED(max_disparity = 0, "min < max");
    REFUSED(max_disparity = NAN, "min < max");
    REFUSED(disparity = NULL, "missing");
    REFUSED(filled = out.buffer, "overlap");
#undef REFUSED
    gpurun_context *small =
        open_context(.queue = gpurun_context_about(context)->queue, .memory_limit = 4096);
    assert_fails(GPURUN_INVALID, "too much", gpurun_disparity(small, &good));
    gpurun_context_close(small);
    device_free(&in);
    device_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_slanted_wall_to_a_fraction_of_a_pixel),
        cmocka_unit_test(does_so_with_and_without_the_sampler),
        cmocka_unit_test(fills_what_a_box_hides_from_behind),
        cmocka_unit_test(the_seed_alone_decides),
        cmocka_unit_test(any_size_stays_in_range_and_in_its_buffers),
        cmocka_unit_test(refuses_wrong_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, close_contexts);
}
