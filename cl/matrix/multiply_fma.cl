// A product on a GPU's ordinary arithmetic units.
//
// A work-group owns a tile of C, and each item keeps ITEM_M x ITEM_N of its sums in registers.
// Both operands come as panels, whose rows are one k each. STEP_K rows at a time pass through local
// memory, the next arriving while these are used. For each k an item reads ITEM_M + ITEM_N values,
// in runs of four, and does ITEM_M * ITEM_N multiply-adds: that ratio is the kernel's speed.
#include "arch/copy.cl"
#include "matrix/product.cl"

#define ITEMS_M (TILE_M / ITEM_M)
#define ITEMS_N (TILE_N / ITEM_N)
#define RUNS_M (ITEM_M / 4)
#define RUNS_N (ITEM_N / 4)

#define ROW_CHUNKS(width) ((width) * (uint)sizeof(real) / 16)
#define A_CHUNKS (STEP_K * ROW_CHUNKS(TILE_M))
#define B_CHUNKS (STEP_K * ROW_CHUNKS(TILE_N))
#define A_COPIES (A_CHUNKS / GROUP_SIZE)
#define COPIES ((A_CHUNKS + B_CHUNKS) / GROUP_SIZE)

// Items stand in blocks of 4 x 8, so that a warp reads few different runs and shares each widely.
INLINE uint item_row(void)
{
    return item_id() / (4 * ITEMS_N) * 4 + item_id() / 8 % 4;
}

INLINE uint item_column(void)
{
    return item_id() / 32 % (ITEMS_N / 8) * 8 + item_id() % 8;
}

// This item's first chunk of a panel.
INLINE const global uchar *first_chunk(const global uchar *operand, layout at, const tile *mine,
                                       uint panel, uint row_chunks)
{
    uint k = mine->first_step * STEP_K + item_id() / row_chunks;
    return operand + index_of(at, mine->batch, panel, k) + item_id() % row_chunks * 16;
}

INLINE void start_step(const product *task, const global uchar *a, const global uchar *b,
                       local uint4 *stage, copy *copies)
{
    UNROLLED
    for (uint i = 0; i < COPIES; i++) {
        const global uchar *from =
            i < A_COPIES ? a + i * (GROUP_SIZE / ROW_CHUNKS(TILE_M)) * task->a.inner
                         : b + (i - A_COPIES) * (GROUP_SIZE / ROW_CHUNKS(TILE_N)) * task->b.inner;
        copies[i] = copy_start(stage + i * GROUP_SIZE + item_id(), from);
    }
}

INLINE void finish_step(local uint4 *stage, const copy *copies)
{
    UNROLLED
    for (uint i = 0; i < COPIES; i++)
        copy_finish(stage + i * GROUP_SIZE + item_id(), copies[i]);
    copies_wait();
}

INLINE void add_row(real a, const real4 *b, real4 *sums)
{
    UNROLLED
    for (uint j = 0; j < RUNS_N; j++)
        sums[j] += a * b[j];
}

INLINE void multiply_step(const local uint4 *stage, real4 sums[ITEM_M][RUNS_N])
{
    const local real4 *as = (const local real4 *)stage + item_row();
    const local real4 *bs = (const local real4 *)(stage + A_CHUNKS) + item_column();
    UNROLLED
    for (uint k = 0; k < STEP_K; k++) {
        real4 b[RUNS_N];
        UNROLLED
        for (uint j = 0; j < RUNS_N; j++)
            b[j] = bs[k * (TILE_N / 4) + j * ITEMS_N];
        UNROLLED
        for (uint i = 0; i < RUNS_M; i++) {
            real4 a = as[k * (TILE_M / 4) + i * ITEMS_M];
            add_row(a.x, b, sums[4 * i]);
            add_row(a.y, b, sums[4 * i + 1]);
            add_row(a.z, b, sums[4 * i + 2]);
            add_row(a.w, b, sums[4 * i + 3]);
        }
    }
}

GROUP_KERNEL void multiply(PRODUCT_PARAMETERS)
{
    local uint4 stages[2][A_CHUNKS + B_CHUNKS] __attribute__((aligned(32)));
    tile mine = tile_at(&task, get_group_id(0));
    a = first_chunk(a, task.a, &mine, mine.row / TILE_M, ROW_CHUNKS(TILE_M));
    b = first_chunk(b, task.b, &mine, mine.column / TILE_N, ROW_CHUNKS(TILE_N));

    real4 sums[ITEM_M][RUNS_N];
    UNROLLED
    for (uint i = 0; i < ITEM_M * RUNS_N; i++)
        sums[i / RUNS_N][i % RUNS_N] = 0;

    copy copies[COPIES];
    start_step(&task, a, b, stages[0], copies);
    finish_step(stages[0], copies);
    for (uint step = mine.first_step, now = 0; step < mine.end_step; step++, now ^= 1) {
        group_sync();
        // The last step fetches itself again, which keeps the loop free of branches.
        uint advance = step + 1 < mine.end_step ? STEP_K : 0;
        a += advance * task.a.inner;
        b += advance * task.b.inner;
        start_step(&task, a, b, stages[now ^ 1], copies);
        multiply_step(stages[now], sums);
        finish_step(stages[now ^ 1], copies);
    }

    UNROLLED
    for (uint i = 0; i < ITEM_M; i++) {
        uint row = mine.row + (i / 4 * ITEMS_M + item_row()) * 4 + i % 4;
        UNROLLED
        for (uint j = 0; j < RUNS_N; j++)
            store_run(&task, c, mine.output, row, mine.column + (j * ITEMS_N + item_column()) * 4,
                      sums[i][j]);
    }
}
