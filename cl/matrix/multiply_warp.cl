// A product on matrix cores that one warp drives.
//
// A work-group owns a tile of C, and each warp keeps ITEM_M x ITEM_N of its sums in registers, as
// blocks of 16 x 16. Both operands come with K along their rows. One step of them is in local
// memory while the next arrives, and a fragment that is read from there serves a whole row or
// column of the warp's blocks.
#include "matrix/cores.cl"

#include "arch/copy.cl"
#include "arch/matrix.cl"

#define BLOCKS_M (ITEM_M / 16)
#define BLOCKS_N (ITEM_N / 16)
#define BLOCKS (BLOCKS_M * BLOCKS_N)
#define STAGE_ROWS (TILE_M + TILE_N) // A's, then B's
#define COPY_ROWS (GROUP_SIZE / ROW_CHUNKS)
#define COPIES (STAGE_ROWS / COPY_ROWS)

typedef float warp_sums[BLOCKS][BLOCK_SUMS];

INLINE uint warp_row(void)
{
    return warp_id() / (TILE_N / ITEM_N) * ITEM_M;
}

INLINE uint warp_column(void)
{
    return warp_id() % (TILE_N / ITEM_N) * ITEM_N;
}

INLINE local uint4 *copy_target(local uint4 *stage, uint i)
{
    return stage + i * GROUP_SIZE + chunk_at(item_id() / ROW_CHUNKS, item_id() % ROW_CHUNKS);
}

// Rows past the edge repeat the last one, and their sums are never stored.
INLINE void start_step(const product *task, const global uchar *a, const global uchar *b,
                       const tile *mine, uint step, local uint4 *stage, copy *copies)
{
    uint along = step * STEP_BYTES + item_id() % ROW_CHUNKS * 16;
    a += index_of(task->a, mine->batch, 0, 0) + along;
    b += index_of(task->b, mine->batch, 0, 0) + along;
    UNROLLED
    for (uint i = 0; i < COPIES; i++) {
        uint row = i * COPY_ROWS + item_id() / ROW_CHUNKS;
        const global uchar *from =
            i < TILE_M / COPY_ROWS
                ? a + min(mine->row + row, task->m - 1) * task->a.outer
                : b + min(mine->column + row - TILE_M, task->n - 1) * task->b.outer;
        copies[i] = copy_start(copy_target(stage, i), from);
    }
}

INLINE void finish_step(local uint4 *stage, const copy *copies)
{
    UNROLLED
    for (uint i = 0; i < COPIES; i++)
        copy_finish(copy_target(stage, i), copies[i]);
    copies_wait();
}

INLINE void clear(warp_sums sums)
{
    UNROLLED
    for (uint i = 0; i < BLOCKS * BLOCK_SUMS; i++)
        sums[i / BLOCK_SUMS][i % BLOCK_SUMS] = 0;
}

INLINE void multiply_step(matrix_unit unit, const local uint4 *stage, warp_sums sums)
{
    const local uint4 *as = stage + warp_row() * ROW_CHUNKS;
    const local uint4 *bs = stage + (TILE_M + warp_column()) * ROW_CHUNKS;
    OVER_REGISTERS
    for (uint term = 0; term < TERMS; term++) {
        fragment a[BLOCKS_M], b[BLOCKS_N];
        UNROLLED
        for (uint i = 0; i < BLOCKS_M; i++)
            a[i] = load_a(as + i * 16 * ROW_CHUNKS, a_slot(term));
        UNROLLED
        for (uint j = 0; j < BLOCKS_N; j++)
            b[j] = load_b(bs + j * 16 * ROW_CHUNKS, b_slot(term));
        OVER_REGISTERS
        for (uint block = 0; block < BLOCKS; block++)
            multiply_block(unit, a[block / BLOCKS_N], b[block % BLOCKS_N], sums[block]);
    }
}

INLINE void promote(const product *task, const global float *a_scales, const global float *b_scales,
                    const tile *mine, uint step, warp_sums sums, warp_sums totals)
{
    float of_b =
        scale_at(column_scales(task, b_scales, mine, warp_column()), task->b_scales.inner, step);
    UNROLLED
    for (uint block = 0; block < BLOCKS; block++) {
        UNROLLED
        for (uint i = 0; i < BLOCK_SUMS; i++) {
            uint row = warp_row() + block / BLOCKS_N * 16 + sum_row(i);
            float of_a = scale_at(row_scales(task, a_scales, mine, row), 1, step);
            totals[block][i] += of_a * of_b * sums[block][i];
        }
    }
}

INLINE void store_sums(warp lanes, const product *task, global element *c, const tile *mine,
                       local float *patch, warp_sums totals)
{
    OVER_REGISTERS
    for (uint block = 0; block < BLOCKS; block += 2) {
        UNROLLED
        for (uint i = 0; i < 2 * BLOCK_SUMS; i++) {
            uint side = i / BLOCK_SUMS, sum = i % BLOCK_SUMS;
            patch[sum_row(sum) * PATCH_PITCH + side * 16 + sum_column(sum)] =
                totals[block + side][sum];
        }
        store_patch(lanes, task, c, mine, warp_row() + block / BLOCKS_N * 16,
                    warp_column() + block % BLOCKS_N * 16, patch, false);
    }
}

GROUP_KERNEL void multiply(PRODUCT_PARAMETERS)
{
    DECLARE_LANES(lanes);
    DECLARE_MATRIX_UNIT(unit);
    local uint4 stages[2][STAGE_ROWS * ROW_CHUNKS];
    tile mine = tile_at(&task, get_group_id(0));
    warp_sums totals, sums;
    clear(totals);

    copy copies[COPIES];
    start_step(&task, a, b, &mine, mine.first_step, stages[0], copies);
    finish_step(stages[0], copies);
    group_sync();
    for (uint step = mine.first_step, now = 0; step < mine.end_step; step++, now ^= 1) {
        start_step(&task, a, b, &mine, min(step + 1, mine.end_step - 1), stages[now ^ 1], copies);
#if PROMOTES
        clear(sums);
        multiply_step(unit, stages[now], sums);
        promote(&task, a_scales, b_scales, &mine, step, sums, totals);
#else
        multiply_step(unit, stages[now], totals);
#endif
        finish_step(stages[now ^ 1], copies);
        group_sync();
    }
    store_sums(lanes, &task, c, &mine, (local float *)stages + warp_id() * PATCH_FLOATS, totals);
}
