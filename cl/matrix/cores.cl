// What the two kernels for matrix cores share.
//
// In one step, each row of A and each column of B gives 128 bytes: four slots of 32, and a matrix
// instruction multiplies one slot of A by one of B. Usually the slots are neighbours along K, and
// like meets like. With SPLIT, three slots hold the high, middle and low bf16 parts of the same 16
// floats, and six pairs of them matter.
//
// Matrix cores cut their sums short rather than round them, and keep only about 14 bits of a sum
// of fp8 products. With SPLIT or SCALED each step therefore starts from zero, and its sums are
// promoted: scaled, and added to the totals in true fp32.
#pragma once
#include "matrix/product.cl"

#define STEP_BYTES 128
#define PROMOTES (SPLIT || SCALED || A_RAW)
#define TERMS (SPLIT ? 6 : 4)

// The split's terms come smallest first, one to a hexadecimal digit from the right.
INLINE uint a_slot(uint term)
{
    return (SPLIT ? 0x001102 : 0x3210) >> 4 * term & 3;
}

INLINE uint b_slot(uint term)
{
    return (SPLIT ? 0x010120 : 0x3210) >> 4 * term & 3;
}

// The scales for one of the tile's rows or columns, which scale_at then reads.
INLINE const global float *row_scales(const product *task, const global float *scales,
                                      const tile *mine, uint row)
{
    return scales + index_of(task->a_scales, mine->batch, min(mine->row + row, task->m - 1), 0);
}

INLINE const global float *column_scales(const product *task, const global float *scales,
                                         const tile *mine, uint column)
{
    uint block = min(mine->column + column, task->n - 1) / 128;
    return scales + index_of(task->b_scales, mine->batch, block, 0);
}

INLINE float scale_at(const global float *scales, uint stride, uint step)
{
    return SCALED ? scales[(ulong)(step / (128 / STEP_K)) * stride] : 1;
}

// The instructions leave a lane's sums scattered. A warp gathers 16 x 32 of them in local memory,
// and stores whole runs from there. The padding moves each row to other banks.
#define PATCH_PITCH 40
#define PATCH_FLOATS (16 * PATCH_PITCH)

// All of the old C is asked for before any is overwritten, so that the loads overlap.
INLINE void store_whole_patch(const product *task, global element *c, const local float *patch,
                              bool easy)
{
    enum { ROWS = LANES / 8, RUNS = 16 / ROWS };
    c += lane_id() / 8 * task->c.outer + lane_id() % 8 * 4;
    patch += lane_id() / 8 * PATCH_PITCH + lane_id() % 8 * 4;
    float4 sums[RUNS], old[RUNS];
    UNROLLED
    for (uint i = 0; i < RUNS; i++) {
        sums[i] = *(const local float4 *)(patch + i * ROWS * PATCH_PITCH);
        old[i] = easy ? 0 : OLD(task, 4, (global element4 *)(c + i * ROWS * task->c.outer));
    }
    UNROLLED
    for (uint i = 0; i < RUNS; i++)
        *(global element4 *)(c + i * ROWS * task->c.outer) = FINISH(task, 4, sums[i], old[i]);
}

// At an edge, or where rows are not aligned, each lane takes a column.
INLINE void store_ragged_patch(const product *task, global element *c, uint rows, uint columns,
                               const local float *patch)
{
    uint column = lane_id() % 32;
    c += column * task->c.inner;
    _Pragma("unroll 4") for (uint row = lane_id() / 32; row < (column < columns ? rows : 0);
                             row += LANES / 32)
    {
        global element *place = c + row * task->c.outer;
        *place = FINISH(task, , patch[row * PATCH_PITCH + column], OLD(task, , place));
    }
}

// Most tiles lie wholly inside an aligned C that is not read. Storing one takes far fewer
// instructions if the compiler knows that.
INLINE bool is_easy(const product *task, const tile *mine)
{
    return task->c_aligned && task->beta[0] == 0 && mine->row + TILE_M <= task->m &&
           mine->column + TILE_N <= task->n;
}

INLINE void store_patch(warp lanes, const product *task, global element *c, const tile *mine,
                        uint row, uint column, const local float *patch, bool easy)
{
    row += mine->row;
    column += mine->column;
    c += index_of(task->c, mine->output, row, 0) + (easy ? column : column * task->c.inner);
    uint rows = min(max(task->m, row) - row, 16u), columns = max(task->n, column) - column;
    lane_sync(lanes);
    if (easy || (task->c_aligned && rows == 16 && columns >= 32))
        store_whole_patch(task, c, patch, easy);
    else
        store_ragged_patch(task, c, rows, columns, patch);
    lane_sync(lanes);
}
