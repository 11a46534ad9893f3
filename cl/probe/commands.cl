// Kernels for probes that time commands from the host. They do little but prove that they ran.
#include "probe/common.cl"

kernel void count_launch(global uint *count)
{
    ++*count;
}

// Shows that the words were on the device.
PROBE void invert(global uint *words)
{
    words[get_global_id(0)] = ~words[get_global_id(0)];
}

// Keeps one item busy, and leaves the rest of the device to others.
kernel void dawdle(global uint *answers, uint rounds, uint one)
{
    uint value = 0;
    for (uint round = 0; round < rounds; round++)
        value = value * one + one;
    answers[0] = value;
}
