// AMD's matrix instructions in plain OpenCL, so that everything around them runs without the card.
// The layouts are stated the way that AMD documents them, from an element to its lane and register,
// and share nothing with the kernel's view from a lane to its elements.

typedef local float (*matrix_unit)[2][SHARE]; // each item's values of A and B
#define DECLARE_MATRIX_UNIT(name) local float name[GROUP_SIZE][2][SHARE]

// The lane and the position in its registers of A[i][k], or B[k][i], as `reader` sees it.
INLINE uint2 operand_home(uint i, uint k, uint reader)
{
#if MFMA
    return (uint2)(k / 4 * 16 + i, k % 4);
#elif WMMA == 11
    return (uint2)(reader / 16 * 16 + i, k); // both halves of the wave must hold all of it
#else
    return (uint2)(k / 4 % 2 * 16 + i, k / 8 * 4 + k % 4);
#endif
}

// Likewise for the sum in row i and column j.
INLINE uint2 sum_home(uint i, uint j)
{
#if MFMA
    return (uint2)(i / 4 * 16 + j, i % 4);
#elif WMMA == 11
    return (uint2)(i % 2 * 16 + j, i / 2);
#else
    return (uint2)(i / 8 * 16 + j, i % 8);
#endif
}

INLINE lane_sums matrix_instruction(matrix_unit unit, fragment a, fragment b, lane_sums c)
{
    VECTOR(vstore, SHARE)(DECODE(FORMAT, SHARE, a), 0, unit[item_id()][0]);
    VECTOR(vstore, SHARE)(DECODE(FORMAT, SHARE, b), 0, unit[item_id()][1]);
    group_sync();
    float sums[SUM_COUNT];
    VECTOR(vstore, SUM_COUNT)(c, 0, sums);
    matrix_unit wave = unit + warp_id() * LANES;
    NOT_UNROLLED
    for (uint i = 0, j = lane_id() % 16; i < 16; i++) {
        uint2 home = sum_home(i, j);
        NOT_UNROLLED
        for (uint k = 0; k < 16 && home.x == lane_id(); k++) {
            uint2 of_a = operand_home(i, k, home.x), of_b = operand_home(j, k, home.x);
            sums[home.y] += wave[of_a.x][0][of_a.y] * wave[of_b.x][1][of_b.y];
        }
    }
    group_sync();
    return VECTOR(vload, SUM_COUNT)(0, sums);
}
