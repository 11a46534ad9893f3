// Each of bench's processes lists the devices anew. If one has gone meanwhile, an index may stand
// for another device, so the benchmark cannot go on. `count` is how many there were at the start.
#ifndef CLI_PRESENCE_H
#define CLI_PRESENCE_H

#include <stdbool.h>

// In a child, before it opens that device.
bool presence_claim(int device, int count);

// In the parent, after a failure: tells a lost device from a failed case.
bool presence_check(int count);

#endif
