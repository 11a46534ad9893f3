// A heat map for pictures of scalar fields.
#ifndef CLI_COLOUR_MAP_H
#define CLI_COLOUR_MAP_H

#include <stdint.h>

// From dark blue at 0, through purple, red and orange, to pale yellow at 1, evenly lighter all the
// way. Other values are clamped, and NaN is 0.
void colour_map(double share, uint8_t rgb[3]);

#endif
