// AMD's 16 x 16 x 16 instructions, for f16 and bf16: MFMA on CDNA, or WMMA as 11 or 12 for RDNA 3
// or 4. Lane i serves row i % 16 of A and that column of B and of the sums. The generations differ
// in how the groups of 16 lanes share out the rest.
#include "lib/types.cl"

#if MFMA
#define SHARE 4 // of a slot's 16 values
#define SUM_COUNT 4
#elif WMMA == 11
#define SHARE 16
#define SUM_COUNT 8
#else
#define SHARE 8
#define SUM_COUNT 8
#endif

typedef VECTOR(ushort, SHARE) fragment;
typedef VECTOR(float, SUM_COUNT) lane_sums;

INLINE fragment load_a(const local uint4 *rows, uint slot)
{
    uint row = lane_id() % 16, group = lane_id() / 16;
#if SHARE == 4
    return ((const local ushort4 *)(rows + chunk_at(row, 2 * slot + group / 2)))[group % 2];
#elif SHARE == 8
    return as_ushort8(rows[chunk_at(row, 2 * slot + group)]);
#else
    return (fragment)(as_ushort8(rows[chunk_at(row, 2 * slot)]),
                      as_ushort8(rows[chunk_at(row, 2 * slot + 1)]));
#endif
}

INLINE fragment load_b(const local uint4 *rows, uint slot)
{
    return load_a(rows, slot);
}

INLINE uint sum_row(uint i)
{
    uint group = lane_id() / 16;
    return SHARE == 16 ? 2 * i + group : group * SUM_COUNT + i;
}

INLINE uint sum_column(uint i)
{
    return lane_id() % 16;
}

#if EMULATED
#include "arch/amd/emulation.cl"
#else
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define f16_SCALAR half
#define bf16_SCALAR short
#define AS_OPERAND AS(VECTOR(JOIN(FORMAT, _SCALAR), SHARE))
#if MFMA
#define f16_INSTRUCTION(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#define bf16_INSTRUCTION(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0)
#elif WMMA == 11
#define f16_INSTRUCTION __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define bf16_INSTRUCTION __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#else
#define f16_INSTRUCTION __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define bf16_INSTRUCTION __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12
#endif

INLINE lane_sums matrix_instruction(matrix_unit unit, fragment a, fragment b, lane_sums c)
{
    return JOIN(FORMAT, _INSTRUCTION)(AS_OPERAND(a), AS_OPERAND(b), c);
}
#endif

INLINE void multiply_block(matrix_unit unit, fragment a, fragment b, float *sums)
{
    lane_sums before = VECTOR(vload, SUM_COUNT)(0, sums);
    VECTOR(vstore, SUM_COUNT)(matrix_instruction(unit, a, b, before), 0, sums);
}
