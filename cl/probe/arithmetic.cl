// Peak arithmetic: independent chains of multiply-adds, enough to fill the pipeline, on values that
// never leave the registers. Define SCALAR as the type, and WIDTH as the vector width or nothing.
//
// A round counts CLIMB up and one less down. So a chain ends at the number of rounds, which even a
// half holds exactly.
#include "probe/common.cl"

#if HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

typedef VECTOR(SCALAR, WIDTH) value;

PROBE void multiply_add(global uint *answers, uint rounds, uint one)
{
    value unit = (SCALAR)one, descent = (SCALAR)(1 - CLIMB * (int)one), chains[CHAINS];
    // The chains start apart, and so do their elements, or one would be computed for all.
    SCALAR *elements = (SCALAR *)chains;
    enum { ELEMENTS = sizeof chains / sizeof(SCALAR) };
    UNROLLED
    for (uint i = 0; i < ELEMENTS; i++)
        elements[i] = (SCALAR)(int)(i * one + get_global_id(0) % 8);

    for (uint round = 0; round < rounds; round++) {
        UNROLLED
        for (uint step = 0; step <= CLIMB; step++) {
            UNROLLED
            for (uint i = 0; i < CHAINS; i++)
                chains[i] = chains[i] * unit + (step < CLIMB ? unit : descent);
        }
    }

    uint sum = 0;
    UNROLLED
    for (uint i = 0; i < ELEMENTS; i++)
        sum += (int)elements[i];
    answers[get_global_id(0)] = sum;
}
