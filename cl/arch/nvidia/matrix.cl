// mma.sync, from Turing on. MMA_SYNC is the generation: 75, 80 or 89.
#include "arch/nvidia/ptx.cl"

typedef uint4 fragment;

// Each lane names one 16-byte row of four 8 x 8 matrices, and gets a word of each matrix.
INLINE fragment load_matrices(const local uint4 *row)
{
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(local_address(row))
                     : "memory");
    return (fragment)(x, y, z, w);
}

INLINE fragment load_a(const local uint4 *rows, uint slot)
{
    return load_matrices(rows + chunk_at(lane_id() % 16, 2 * slot + lane_id() / 16));
}

INLINE fragment load_b(const local uint4 *rows, uint slot)
{
    uint row = lane_id() / 16 * 8 + lane_id() % 8;
    return load_matrices(rows + chunk_at(row, 2 * slot + lane_id() / 8 % 2));
}

#define FOUR_SUMS "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])

// 16 rows by 8 columns. Turing's instruction takes half a slot.
INLINE void multiply_half(fragment a, uint2 b, float *sums)
{
#if MMA_SYNC == 75
    __asm__("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
#else
    __asm__("mma.sync.aligned.m16n8" PTX_DEPTH ".row.col.f32" PTX_TYPES ".f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#endif
            : FOUR_SUMS
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

INLINE void multiply_block(matrix_unit unit, fragment a, fragment b, float *sums)
{
    multiply_half(a, b.lo, sums);
    multiply_half(a, b.hi, sums + 4);
}
