// Independent chains of multiply-adds. Define SCALAR as the type, and WIDTH as the vector width or
// as nothing. A few CHAINS fill the pipeline, which gives the peak. Too many no longer fit the
// registers, and those that are spilled must be loaded and stored in every round.
//
// A round counts CLIMB up, and then one less down. So a chain gains 1 a round, which keeps even a
// half exact for long enough.
#include "probe/common.cl"

#if HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

typedef VECTOR(SCALAR, WIDTH) value;

typedef union {
    value whole;
    SCALAR elements[vec_step(value)];
} parts;

PROBE void multiply_add(global uint *answers, uint rounds, int one)
{
    value unit = (SCALAR)one, descent = (SCALAR)(1 - CLIMB * one), chains[CHAINS];
    // The chains start apart, and so do their elements, or one would be computed for all.
    parts start;
    UNROLLED
    for (uint i = 0; i < vec_step(value); i++)
        start.elements[i] = (SCALAR)(i + (uint)get_global_id(0) % 8);
    UNROLLED
    for (uint i = 0; i < CHAINS; i++)
        chains[i] = start.whole + (SCALAR)i * unit;

    NOT_UNROLLED
    for (uint round = 0; round < rounds; round++) {
        UNROLLED
        for (uint step = 0; step <= CLIMB; step++) {
            UNROLLED
            for (uint i = 0; i < CHAINS; i++)
                chains[i] = chains[i] * unit + (step < CLIMB ? unit : descent);
        }
    }

    long sum = 0;
    UNROLLED
    for (uint i = 0; i < CHAINS; i++) {
        parts end = {chains[i]};
        UNROLLED
        for (uint j = 0; j < vec_step(value); j++)
            sum += (long)end.elements[j];
    }
    answers[get_global_id(0)] = sum + (sum >> 32); // or longs would be computed as ints
}
