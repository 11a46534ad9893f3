// What the tests of `gpurun depth` share.
#ifndef TESTS_DEPTH_SCENES_H
#define TESTS_DEPTH_SCENES_H

#include "cli.h"
#include "depth/scene.h"

// Frees the array.
void save_array(const char *path, host_array *array);
void save_picture(const char *path, const gpurun_camera *camera, uint64_t shot);

// A number in the first result, such as "accuracy.bad_percent".
double result_number(const char *path);

// Skips the test unless GPURUN_TEST_DATA has this folder. Valid until the next call.
const char *test_data(const char *folder);

#endif
