// A product of f32 operands that is too short, or too narrow, to be worth packing them first.
//
// It reads the operands where they lie, in any order, and rounds them on the way. A work-group owns
// 32 x 32 of C. Its four quarters share out each step of K, so that every item has a patch of 4 x 4
// and yet few products to make, and at the end they add up their patches.
//
// Defines: those of product.cl, STEP_K, and TF32. The layouts of A and B are in elements here.
#include "matrix/parts.cl"
#include "matrix/product.cl"

#define SIDE 32
#define QUARTERS 4
#define LOADS (SIDE * STEP_K / GROUP_SIZE)

typedef float4 panel[STEP_K][SIDE / 4 + 1]; // by k; the spare vector staggers the banks

// An item's part in moving one operand: LOADS elements of each step, at even distances.
// Neighbouring items read along whichever way is contiguous.
typedef struct {
    const global float *first;
    ulong hop, step;
    uint2 place, gap; // the first element's row and k, and how far on the next lies
    uint rows;        // of the tile, as far as they lie in the operand
} share;

INLINE share share_of(const global float *from, layout at, uint batch, uint top, uint rows)
{
    uint2 place = at.inner == 1 ? (uint2)(item_id() / STEP_K, item_id() % STEP_K)
                                : (uint2)(item_id() % SIDE, item_id() / SIDE);
    uint2 gap = at.inner == 1 ? (uint2)(GROUP_SIZE / STEP_K, 0) : (uint2)(0, GROUP_SIZE / SIDE);
    return (share){from + index_of(at, batch, top + place.x, place.y),
                   gap.x * at.outer + gap.y * at.inner,
                   STEP_K * at.inner,
                   place,
                   gap,
                   min(rows - top, (uint)SIDE)};
}

// `left` is how much of K remains.
INLINE void fetch(share *mine, int left, float values[LOADS])
{
    int2 room = (int2)(mine->rows, left) - as_int2(mine->place);
    int along = min(room.x, room.y) <= 0 ? 0 : mine->gap.x ? room.x : room.y;
    const global float *from = mine->first;
    OVER_REGISTERS
    for (int i = 0; i < LOADS; i++, from += mine->hop)
        values[i] = i * (int)(mine->gap.x + mine->gap.y) < along ? *from : 0;
    mine->first += mine->step;
}

INLINE void stage(local panel *to, const share *mine, const float values[LOADS])
{
    const uint pitch = sizeof((*to)[0]) / sizeof(float);
    local float *place = (local float *)to + mine->place.y * pitch + mine->place.x;
    OVER_REGISTERS
    for (uint i = 0; i < LOADS; i++, place += mine->gap.y * pitch + mine->gap.x)
        *place = TF32 ? round_to_tf32(values[i]) : values[i];
}

GROUP_KERNEL void multiply(const global float *a, const global float *b, global element *c,
                           product task)
{
    local panel panels[2];
    tile mine = tile_at(&task, get_group_id(0));
    uint quarter = item_id() / 64, down = item_id() / 8 % 8, across = item_id() % 8;
    float4 sums[4] = {0};
    share of_a = share_of(a, task.a, mine.batch, mine.row, task.m);
    share of_b = share_of(b, task.b, mine.batch, mine.column, task.n);
    float next_a[LOADS], next_b[LOADS];
    fetch(&of_a, task.k, next_a);
    fetch(&of_b, task.k, next_b);
    for (int left = task.k; left > 0; left -= STEP_K) {
        stage(&panels[0], &of_a, next_a);
        stage(&panels[1], &of_b, next_b);
        group_sync();
        fetch(&of_a, left - STEP_K, next_a); // they arrive during the arithmetic
        fetch(&of_b, left - STEP_K, next_b);
        OVER_REGISTERS
        for (uint k = 0; k < STEP_K; k += QUARTERS) {
            float4 column = panels[0][k + quarter][down], row = panels[1][k + quarter][across];
            sums[0] = fma((float4)column.x, row, sums[0]);
            sums[1] = fma((float4)column.y, row, sums[1]);
            sums[2] = fma((float4)column.z, row, sums[2]);
            sums[3] = fma((float4)column.w, row, sums[3]);
        }
        group_sync();
    }

    local float4 *patches = (local float4 *)panels; // GROUP_SIZE runs for each quarter
    UNROLLED
    for (uint i = 0; i < 4; i++)
        patches[quarter * GROUP_SIZE + (down * 4 + i) * 8 + across] = sums[i];
    group_sync();
    patches += item_id();
    store_run(&task, c, mine.output, mine.row + item_id() / 8, mine.column + across * 4,
              (patches[0] + patches[GROUP_SIZE]) +
                  (patches[2 * GROUP_SIZE] + patches[3 * GROUP_SIZE]));
}
