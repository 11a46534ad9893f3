// A product on a CPU.
//
// One work-item owns a tile of C, and builds it from patches of ITEM_M rows by three vectors of
// WIDTH, which just fill the registers. Both operands come as panels of a patch's width. K goes by
// in pieces of DEPTH, so that a piece of B's panel stays in the first-level cache while all of A's
// pass it.
#include "matrix/product.cl"

#define VECTORS 3
#define DEPTH 192
typedef VECTOR(REAL, WIDTH) vector;

INLINE void multiply_patch(const global real *a, const global vector *b, uint depth,
                           local vector *totals)
{
    vector sums[ITEM_M * VECTORS];
    UNROLLED
    for (uint i = 0; i < ITEM_M * VECTORS; i++)
        sums[i] = 0;
    _Pragma("unroll 4") for (uint k = 0; k < depth; k++, a += ITEM_M, b += VECTORS)
    {
        UNROLLED
        for (uint i = 0; i < ITEM_M * VECTORS; i++)
            sums[i] += a[i / VECTORS] * b[i % VECTORS];
    }
    UNROLLED
    for (uint i = 0; i < ITEM_M * VECTORS; i++)
        totals[i / VECTORS * (TILE_N / WIDTH) + i % VECTORS] += sums[i];
}

GROUP_KERNEL void multiply(PRODUCT_PARAMETERS)
{
    local vector totals[TILE_M][TILE_N / WIDTH];
    tile mine = tile_at(&task, get_group_id(0));
    uint rows = min((uint)TILE_M, task.m - mine.row);
    uint columns = min((uint)TILE_N, task.n - mine.column);
    for (uint i = 0; i < TILE_M; i++)
        for (uint j = 0; j < TILE_N / WIDTH; j++)
            totals[i][j] = 0;

    for (uint k = mine.first_step * STEP_K, end = mine.end_step * STEP_K; k < end; k += DEPTH)
        for (uint j = 0; j < columns; j += ITEM_N)
            for (uint i = 0; i < rows; i += ITEM_M) {
                ulong in_a = index_of(task.a, mine.batch, (mine.row + i) / ITEM_M, k);
                ulong in_b = index_of(task.b, mine.batch, (mine.column + j) / ITEM_N, k);
                multiply_patch((const global real *)(a + in_a), (const global vector *)(b + in_b),
                               min((uint)DEPTH, end - k), &totals[i][j / WIDTH]);
            }

    for (uint i = 0; i < rows; i++)
        for (uint j = 0; j < columns; j += 4)
            store_run(&task, c, mine.output, mine.row + i, mine.column + j,
                      ((const local real4 *)totals[i])[j / 4]);
}
