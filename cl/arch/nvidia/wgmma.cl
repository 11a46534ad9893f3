// Hopper's wgmma: a team of four warps multiplies 64 rows by 128 or 256 columns, from local memory,
// while its items go on. Each warp gets 16 of the rows.
#include "arch/nvidia/ptx.cl"

// One slot of an operand that the copy engine has laid down, as the instruction wants it described.
INLINE ulong team_operand(const local uchar *rows, uint slot, bool across)
{
    ulong swizzle_128 = 1, to_next_8_rows = 1024, to_next_box = across ? 64 * 128 : 16;
    uint start = local_address(rows) / 16 + slot * (across ? 16 * 128 : 32) / 16;
    return swizzle_128 << 62 | to_next_8_rows / 16 << 32 | (start | (uint)to_next_box / 16 << 16);
}

#define FIRST_64                                                                                   \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "        \
    "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "        \
    "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "        \
    "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define SECOND_64                                                                                  \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, "        \
    "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, "        \
    "%98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "     \
    "%113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)

// Only the 16-bit formats can be read across K, and only they take operands that say so.
#define QUOTE_EXPANDED(value) #value
#define QUOTE(value) QUOTE_EXPANDED(value)
#define f16_DIRECTIONS ", " QUOTE(A_ACROSS) ", " QUOTE(B_ACROSS)
#define bf16_DIRECTIONS f16_DIRECTIONS
#define tf32_DIRECTIONS
#define e4m3_DIRECTIONS
#define f16_B_DIRECTION ", " QUOTE(B_ACROSS)
#define bf16_B_DIRECTION f16_B_DIRECTION
#define tf32_B_DIRECTION
#define e4m3_B_DIRECTION

#define INSTRUCTION(width, registers, a, b, adds, directions)                                      \
    "{ .reg .pred adds; setp.ne.u32 adds, " adds ", 0;\n" SM_90A                                   \
    "wgmma.mma_async.sync.aligned.m64n" width PTX_DEPTH ".f32" PTX_TYPES " {" registers "}, " a    \
    ", " b ", adds, 1, 1" JOIN(FORMAT, directions) ";\n}"

// Starts sums = a * b, or adds that to them. Each item has width / 2 sums, and leaves them alone
// until team_wait. A batch of these stands between team_begin and team_commit.
INLINE void team_multiply(ulong a, ulong b, uint width, bool adds, float *sums)
{
    if (width == 128)
        __asm__ volatile(INSTRUCTION("128", FIRST_64, "%64", "%65", "%66", _DIRECTIONS)
                         : SUMS_64(0)
                         : "l"(a), "l"(b), "r"((uint)adds));
    else
        __asm__ volatile(
            INSTRUCTION("256", FIRST_64 ", " SECOND_64, "%128", "%129", "%130", _DIRECTIONS)
            : SUMS_64(0), SUMS_64(64)
            : "l"(a), "l"(b), "r"((uint)adds));
}

// The same for 128 columns, with A's slot in registers. Of the warp's 16 rows of eight words, word
// `i` of `a` is the one at held_row(i) and held_word(i).
INLINE void team_multiply_held(uint4 a, ulong b, bool adds, float *sums)
{
    __asm__ volatile(
        INSTRUCTION("128", FIRST_64, "{%64, %65, %66, %67}", "%68", "%69", _B_DIRECTION)
        : SUMS_64(0)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b), "r"((uint)adds));
}

// To nearest even, in one instruction.
INLINE float held_tf32(float value)
{
    uint bits;
    __asm__("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return as_float(bits);
}

INLINE uint held_row(uint i)
{
    return lane_id() / 4 + i % 2 * 8;
}

INLINE uint held_word(uint i)
{
    return lane_id() % 4 + i / 2 * 4;
}

// For operands that the items wrote themselves: after the stores, and before the barrier.
INLINE void team_publish(void)
{
    __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

INLINE void team_begin(void)
{
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;\n" : : : "memory");
}

INLINE void team_commit(void)
{
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;\n" : : : "memory");
}

// For all batches but the latest.
INLINE void team_wait_for_earlier(void)
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 1;\n" : : : "memory");
}

// Keeps the compiler from moving arithmetic on these values past this point, either way.
INLINE void pin_registers(float *values, uint count)
{
    UNROLLED
    for (uint i = 0; i < count; i++)
        __asm__ volatile("" : "+f"(values[i]));
}

INLINE void team_wait(float *sums, uint count)
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;\n" : : : "memory");
    pin_registers(sums, count);
}

// Three teams start with 168 registers an item. One that only copies can spare most of them.
INLINE void team_give_registers(void)
{
    __asm__ volatile(SM_90A "setmaxnreg.dec.sync.aligned.u32 40;\n");
}

INLINE void team_take_registers(void)
{
    __asm__ volatile(SM_90A "setmaxnreg.inc.sync.aligned.u32 232;\n");
}
