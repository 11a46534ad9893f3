// Brings pictures to the eight bits, and the range of greys, that the matcher's constants are for.
#ifndef CLI_EXPOSURE_H
#define CLI_EXPOSURE_H

#include "formats/array_file.h"

// Turns pictures of u8 or u16 into u8. Those of one type get the same curve.
bool exposure_adjust(host_array *pictures, unsigned count, bool brighten);

#endif
