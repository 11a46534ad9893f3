// A product of f32 operands that is over sooner than a second launch could start.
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

// Neighbouring items read along whichever way is contiguous. Gives the row and the k.
INLINE uint2 place_of(layout at, uint i)
{
    uint index = i * GROUP_SIZE + item_id();
    return at.inner == 1 ? (uint2)(index / STEP_K, index % STEP_K)
                         : (uint2)(index % SIDE, index / SIDE);
}

INLINE void fetch(const global float *from, layout at, uint batch, uint2 corner, uint2 end,
                  float values[LOADS])
{
    OVER_REGISTERS
    for (uint i = 0; i < LOADS; i++) {
        uint2 place = corner + place_of(at, i);
        bool inside = place.x < end.x && place.y < end.y;
        values[i] = inside ? from[index_of(at, batch, place.x, place.y)] : 0;
    }
}

INLINE void stage(local panel *to, layout at, const float values[LOADS])
{
    OVER_REGISTERS
    for (uint i = 0; i < LOADS; i++) {
        uint2 place = place_of(at, i);
        ((local float *)(*to)[place.y])[place.x] = TF32 ? round_to_tf32(values[i]) : values[i];
    }
}

GROUP_KERNEL void multiply(const global float *a, const global float *b, global element *c,
                           product task)
{
    local panel panels[2];
    tile mine = tile_at(&task, get_group_id(0));
    uint quarter = item_id() / 64, down = item_id() / 8 % 8, across = item_id() % 8;
    float4 sums[4] = {0};
    for (uint first = 0; first < task.k; first += STEP_K) {
        float of_a[LOADS], of_b[LOADS];
        fetch(a, task.a, mine.batch, (uint2)(mine.row, first), (uint2)(task.m, task.k), of_a);
        fetch(b, task.b, mine.batch, (uint2)(mine.column, first), (uint2)(task.n, task.k), of_b);
        stage(&panels[0], task.a, of_a);
        stage(&panels[1], task.b, of_b);
        group_sync();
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
