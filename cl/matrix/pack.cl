// Rewrites an operand the way that a multiplying kernel reads it: in that kernel's format, aligned,
// and padded with zeros. This one pass spares those kernels every other type, order and edge.
//
// A work-group moves a square through local memory, so that it both reads and writes along
// whichever way is contiguous. The result has rows along K or, with PANELS, strips of `width` rows
// that hold one k after another.
//
// Defines: FROM and TO, types; REAL, which holds both; SIDE; and as 0 or 1, in the order that they
// act: CODES decodes E4M3, SCALED applies its scales, TF32 rounds, and SPLIT makes three parts.
#include "lib/lanes.cl"
#include "lib/types.cl"
#include "matrix/e4m3.cl"
#include "matrix/layout.cl"
#include "matrix/parts.cl"

typedef REAL real;
typedef VECTOR(REAL, 4) real4;
typedef VECTOR(STORED(TO), 4) run;

// As in src/matrix/pack.c.
typedef struct {
    layout from, scales, to;
    uint rows, k, padded_rows, padded_k;
    uint width, scale_shift; // 2^scale_shift rows share a scale
} packing;

INLINE real value_of(STORED(FROM) stored, const packing *task, const global float *scales,
                     uint batch, uint row, uint k)
{
    real value = CODES ? e4m3_to_float(stored) : DECODE(FROM, , stored);
    if (SCALED)
        value *= scales[index_of(task->scales, batch, row >> task->scale_shift, k / 128)];
    return TF32 ? round_to_tf32(value) : value;
}

INLINE void store_values(const packing *task, global STORED(TO) * to, uint batch, uint row, uint k,
                         real4 values)
{
#if SPLIT
    ushort4 parts[4] = {0};
    split_floats(values, parts);
    UNROLLED
    for (uint slot = 0; slot < 4; slot++)
        *(global run *)(to + index_of(task->to, batch, row, k / 16 * 64 + slot * 16 + k % 16)) =
            parts[slot];
#else
    to += PANELS ? index_of(task->to, batch, row / task->width, k) + row % task->width
                 : index_of(task->to, batch, row, k);
    *(global run *)to = ENCODE(TO, 4, CONVERT(VECTOR(VALUE(TO), 4))(values));
#endif
}

#define LOADS (SIDE * SIDE / GROUP_SIZE)

// One launch serves both operands: the first `a_groups` work-groups pack A, and the rest B.
GROUP_KERNEL void pack(const global STORED(FROM) * a, const global float *a_scales,
                       global STORED(TO) * packed_a, packing of_a, const global STORED(FROM) * b,
                       const global float *b_scales, global STORED(TO) * packed_b, packing of_b,
                       uint a_groups)
{
    bool is_a = get_group_id(0) < a_groups;
    const global STORED(FROM) *from = is_a ? a : b;
    const global float *scales = is_a ? a_scales : b_scales;
    global STORED(TO) *to = is_a ? packed_a : packed_b;
    packing task = is_a ? of_a : of_b;

    local real square[SIDE][SIDE + 1]; // its rows run the way that the result is contiguous
    uint across = (task.padded_k + SIDE - 1) / SIDE, down = (task.padded_rows + SIDE - 1) / SIDE;
    uint group = get_group_id(0) - (is_a ? 0 : a_groups), batch = group / (across * down);
    uint top = group / across % down * SIDE, left = group % across * SIDE;

    // Reading the nearest element in place of padding lets all loads start before any has ended.
    bool along_k = task.from.inner == 1;
    uint last_row = task.rows - 1, last_k = task.k - 1;
    OVER_REGISTERS
    for (uint i = 0; i < LOADS; i++) {
        uint at = i * GROUP_SIZE + item_id(), slow = at / SIDE, fast = at % SIDE;
        uint y = along_k ? slow : fast, x = along_k ? fast : slow;
        uint row = min(top + y, last_row), k = min(left + x, last_k);
        real value =
            value_of(from[index_of(task.from, batch, row, k)], &task, scales, batch, row, k);
        square[PANELS ? x : y][PANELS ? y : x] = top + y == row && left + x == k ? value : 0;
    }
    group_sync();
    OVER_REGISTERS
    for (uint i = 0; i < LOADS / 4; i++) {
        uint at = (i * GROUP_SIZE + item_id()) * 4, slow = at / SIDE, fast = at % SIDE;
        uint row = top + (PANELS ? fast : slow), k = left + (PANELS ? slow : fast);
        if (row < task.padded_rows && k < task.padded_k)
            store_values(&task, to, batch, row, k, vload4(0, &square[slow][fast]));
    }
}
