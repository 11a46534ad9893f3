// Narrowing and brightening pictures.
#include "depth/exposure.h"
#include "support.h"
#include "workloads/input.h"

enum { PIXELS = 200 };

// Level i * step at pixel i, and `lamp` at the last.
static host_array ramp(gpurun_type type, double step, unsigned lamp)
{
    host_array made;
    assert_true(array_allocate(type, &(array_shape){2, {1, PIXELS}}, &made));
    for (int i = 0; i < PIXELS; i++) {
        unsigned level = i == PIXELS - 1 ? lamp : (unsigned)(i * step);
        if (type == GPURUN_U16)
            ((uint16_t *)made.mapping)[i] = level;
        else
            ((uint8_t *)made.mapping)[i] = level;
    }
    return made;
}

// Frees the picture.
static void assert_levels(host_array *picture, int middle, int last)
{
    assert_int_equal(picture->type, GPURUN_U8);
    const uint8_t *levels = picture->data;
    assert_in_range(levels[PIXELS / 2], middle - 1, middle + 1);
    assert_int_equal(levels[PIXELS - 1], last);
    for (int i = 1; i < PIXELS; i++)
        assert_true(levels[i] >= levels[i - 1]);
    array_free(picture);
}

static void assert_adjusted(host_array picture, bool brighten, int middle, int last)
{
    assert_true(exposure_adjust(&picture, 1, brighten));
    assert_levels(&picture, middle, last);
}

TEST(leaves_a_bright_picture_alone)
{
    assert_adjusted(ramp(GPURUN_U8, 1, 222), true, 100, 222);
    assert_adjusted(ramp(GPURUN_U16, 257, 257 * 222), true, 100, 222);
    assert_adjusted(ramp(GPURUN_U16, 16, 4095), true, 100, 255);
}

TEST(lifts_a_dark_one_in_spite_of_a_lamp)
{
    assert_adjusted(ramp(GPURUN_U8, 0.2, 255), false, 20, 255);
    assert_adjusted(ramp(GPURUN_U8, 0.2, 255), true, 82, 255);
    assert_adjusted(ramp(GPURUN_U16, 4, UINT16_MAX), true, 82, 255);
    assert_adjusted(ramp(GPURUN_U8, 0.02, 255), true, 16, 255); // the gain is limited
}

TEST(gives_a_pair_one_curve)
{
    host_array pair[] = {ramp(GPURUN_U8, 0.2, 50), ramp(GPURUN_U8, 1, 222)};
    assert_true(exposure_adjust(pair, 2, true));
    assert_levels(&pair[0], 20, 50);
    assert_levels(&pair[1], 100, 222);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_a_bright_picture_alone),
        cmocka_unit_test(lifts_a_dark_one_in_spite_of_a_lamp),
        cmocka_unit_test(gives_a_pair_one_curve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
