// Warps that the hardware provides need no memory of their own.
#pragma once

typedef uint warp;
#define DECLARE_LANES(name) const warp name = 0

// Where LANES is less than the hardware's width, this is where the warp starts within that.
INLINE uint first_hardware_lane(void)
{
    return item_id() % GPURUN_HARDWARE_LANES & ~(uint)(LANES - 1);
}
