// For writing inline PTX.
#pragma once
#include "lib/lanes.cl"
#include "lib/types.cl"

INLINE uint local_address(const local void *pointer)
{
    return (uint)(size_t)pointer;
}

// No build option gives the target sm_90a. Its instructions pass through the compiler as comments,
// and src/runtime/vendor/ptx.c then takes this mark away.
#define SM_90A "//sm_90a "

// The end of a matrix instruction's name, for each FORMAT of its operands.
#define f16_OPERANDS "k16", ".f16.f16"
#define bf16_OPERANDS "k16", ".bf16.bf16"
#define tf32_OPERANDS "k8", ".tf32.tf32"
#define e4m3_OPERANDS "k32", ".e4m3.e4m3"
#define PICK_DEPTH(depth, types) depth
#define PICK_TYPES(depth, types) types
#define PTX_DEPTH TRAIT(PICK_DEPTH, JOIN(FORMAT, _OPERANDS))
#define PTX_TYPES TRAIT(PICK_TYPES, JOIN(FORMAT, _OPERANDS))

// Where a lane's sums lie in the 16 rows of its warp, for mma.sync and wgmma alike.
INLINE bool sum_is_lower(uint i)
{
    return i & 2;
}

INLINE uint sum_row(uint i)
{
    return lane_id() / 4 + 8 * sum_is_lower(i);
}

INLINE uint sum_column(uint i)
{
    return i / 4 * 8 + lane_id() % 4 * 2 + i % 2;
}
