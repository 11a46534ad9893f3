// Peak rate of the matrix cores: the same operands, multiplied again and again into sums that stay
// in registers. Each 16 bytes of an operand hold a single 1, whose bits are ONE. A slot of 32 bytes
// then adds 2 to every sum, whatever the format and the layout, and a round of four slots adds 8.
#include "lib/lanes.cl"

#define SLOTS 4

INLINE void fill_operands(local uint4 *chunks, uint count)
{
    for (uint i = item_id(); i < count; i += GROUP_SIZE)
        chunks[i] = (uint4)(ONE, 0, 0, 0);
}

// Each sum starts at its index, or blocks that agree would be computed once.
INLINE void start_sums(float *sums)
{
    UNROLLED
    for (uint i = 0; i < SUMS; i++)
        sums[i] = i;
}

INLINE uint total_gain(const float *sums)
{
    uint gain = 0;
    UNROLLED
    for (uint i = 0; i < SUMS; i++)
        gain += (uint)sums[i] - i;
    return gain;
}

#if WGMMA
#define A_ACROSS 0
#define B_ACROSS 0
#include "arch/pipeline.cl"

// A team of four warps multiplies 64 rows by 256 columns, straight from local memory.
GROUP_KERNEL void multiply(global uint *answers, uint rounds)
{
    local uint4 rows[256 * 8] __attribute__((aligned(1024)));
    fill_operands(rows, 256 * 8);
    team_publish();
    group_sync();
    float sums[SUMS];
    start_sums(sums);
    pin_registers(sums, SUMS);
    for (uint round = 0; round < rounds; round++) {
        team_begin();
        UNROLLED
        for (uint slot = 0; slot < SLOTS; slot++) {
            ulong operand = team_operand((const local uchar *)rows, slot, false);
            team_multiply(operand, operand, 256, true, sums);
        }
        team_commit();
        team_wait_for_earlier();
    }
    team_wait(sums, SUMS);
    answers[get_global_id(0)] = total_gain(sums);
}

#else
#include "arch/matrix.cl"

#define BLOCKS (SUMS / BLOCK_SUMS)

// A warp multiplies several blocks of 16 x 16, so that none waits for its own last result. No two
// products have the same operands as far as the compiler knows: where it builds an instruction from
// others, as for fp8 on Hopper, it would compute them once.
GROUP_KERNEL void multiply(global uint *answers, uint rounds)
{
    DECLARE_MATRIX_UNIT(unit);
    local uint4 rows[BLOCKS][16 * ROW_CHUNKS];
    fill_operands(rows[0], BLOCKS * 16 * ROW_CHUNKS);
    group_sync();
    fragment b[BLOCKS];
    OVER_REGISTERS
    for (uint block = 0; block < BLOCKS; block++)
        b[block] = load_b(rows[block], 0);
    float sums[SUMS];
    start_sums(sums);
    for (uint step = 0; step < rounds * SLOTS; step++) {
        fragment a = load_a(rows[0], step % SLOTS);
        OVER_REGISTERS
        for (uint block = 0; block < BLOCKS; block++)
            multiply_block(unit, a, b[block], sums + block * BLOCK_SUMS);
    }
    answers[get_global_id(0)] = total_gain(sums);
}
#endif
