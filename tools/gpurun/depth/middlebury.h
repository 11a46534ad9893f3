// The calib.txt of a Middlebury stereo pair.
#ifndef CLI_MIDDLEBURY_H
#define CLI_MIDDLEBURY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t width, height; // 0 if the file does not say
    uint64_t disparities;
} pair_calibration;

bool middlebury_read_calibration(const char *path, pair_calibration *calibration);

#endif
