// Matrix instructions that a warp issues together, on blocks of 16 x 16 sums. Define FORMAT as the
// operands' type. `rows` points to 16 rows in local memory, of four 32-byte slots each.
//
//   fragment load_a(rows, slot), load_b(rows, slot)   this lane's share of one slot
//   void multiply_block(unit, a, b, float *sums)      adds to this lane's BLOCK_SUMS sums
//   uint sum_row(i), sum_column(i)                    where the lane's sum `i` lies in the block
//
// Start the kernel with DECLARE_MATRIX_UNIT(unit).
#pragma once
#include "lib/lanes.cl"

#define BLOCK_SUMS (256 / LANES)
#define ROW_CHUNKS 8 // of 16 bytes

// Each of eight rows orders its chunks differently, so that a column of chunks meets every bank.
INLINE uint chunk_at(uint row, uint chunk)
{
    return row * ROW_CHUNKS + (chunk ^ row % 8);
}

#if !EMULATED
typedef uint matrix_unit;
#define DECLARE_MATRIX_UNIT(name) const matrix_unit name = 0
#endif

#if MMA_SYNC
#include "arch/nvidia/matrix.cl"
#else
#include "arch/amd/matrix.cl"
#endif
