// A least-significant-digit radix sort: one stable pass for each digit in which the keys differ.
//
// A pass must know where each group's keys of each digit go. It learns that in one of two ways.
//   CHAINED: `survey` counts all the digits up front, and in a pass each tile asks the tiles before
//   it (Adinets and Merrill's Onesweep). The keys are read only once in each pass.
//   Otherwise: a group owns a run of tiles. Before each pass, `count_runs` counts the digit in
//   every run, and the host has that table scanned. No group waits for another.
//
// Defines: those of sort_key.cl, and RADIX_BITS, VALUE_BYTES, INDICES, POSITION, CHAINED,
// GROUP_SIZE, ITEMS keys for each item in a tile, COPIES, PACK and ALIGNED.
#include "array/radix_pass.cl"
#include "lib/mail.cl"
#include "lib/packs.cl"

#define COLLECTIVE_NAME count
#define COLLECTIVE_TYPE uint
#define COLLECTIVE_COMBINE(a, b) a + b
#define COLLECTIVE_IDENTITY 0
#include "lib/collectives.cl"

#if GPURUN_CPU_SCHEDULE
#include "array/radix_cpu.cl"
#else
#include "array/radix_gpu.cl"
#endif

// What the survey adds up. It is zero between sorts: the passes clear what they have used, which
// saves a launch.
typedef struct {
    uint tickets;
    uint varying; // a bit for each digit in which the keys differ
    uint starts[PASSES][RADIX];
} findings;

// The table that passes share has the first pass's copy of `varying`, and then where runs start.
enum { KEPT_VARYING, KEPT_STARTS };

// The digits that one sweep over the keys counts. Each counter has COPIES: with one for each lane,
// no two lanes ever meet in a bank of local memory.
#define TALLIED (CHAINED ? PASSES : 1)
typedef uint tally[RADIX][COPIES];

typedef struct {
    local tally *tallies;
    uint shift;
    rank reference, differing;
} sweep;

INLINE void visit(sweep *state, key bits, uint turn, bool counts)
{
    state->differing |= rank_of(bits) ^ state->reference;
    UNROLLED
    for (uint i = 0; i < (counts ? TALLIED : 0); i++) {
        uint digit = digit_of(bits, state->shift + i * RADIX_BITS);
#if GROUP_SIZE == 1
        state->tallies[i][digit][turn % COPIES]++;
#else
        atomic_inc(&state->tallies[i][digit][item_id() % COPIES]);
#endif
    }
}

INLINE void sweep_run(sweep *state, const global key *keys, ulong first, ulong end, bool counts)
{
    // Loads under way at once. With more, a large group or AMD's compiler runs out of registers.
    enum { STEPS = GROUP_SIZE == 1 ? 1 : GROUP_SIZE > 256 || GPURUN_CAN_AMDGCN ? 8 : 16 };
    enum { STRIDE = GROUP_SIZE * PACK };
    for (uint i = item_id(); counts && i < TALLIED * RADIX * COPIES; i += GROUP_SIZE)
        ((local uint *)state->tallies)[i] = 0;
    group_sync();
    for (; first + STEPS * STRIDE <= end; first += STEPS * STRIDE) {
        union {
            PACK_OF(BITS(TYPE)) packs[STEPS];
            key parts[STEPS * PACK];
        } loaded;
        UNROLLED
        for (uint step = 0; step < STEPS; step++)
            loaded.packs[step] =
                LOAD_PACK(BITS(TYPE), keys + first + step * STRIDE + item_id() * PACK);
        UNROLLED
        for (uint i = 0; i < STEPS * PACK; i++)
            visit(state, loaded.parts[i], i, counts);
    }
#pragma unroll 8
    for (ulong at = first + item_id(); at < end; at += GROUP_SIZE)
        visit(state, keys[at], 0, counts);
    group_sync();
}

INLINE uint sum_of_copies(local tally *counts, uint digit)
{
    uint sum = 0;
    for (uint copy = 0; copy < COPIES; copy++)
        sum += (*counts)[digit][(digit + copy) % COPIES]; // staggered, again for the banks
    return sum;
}

// Finds the digits that vary and, for a chain, adds up where each digit's keys start.
GROUP_KERNEL void survey(const global key *keys, ulong keys_offset, ulong count, ulong run,
                         global findings *found)
{
    DECLARE_LANES(lanes);
    local tally tallies[TALLIED];
    local uint totals[WARPS], varies;
    keys += keys_offset;
    ulong first = get_group_id(0) * run;
    sweep state = {.tallies = tallies, .reference = rank_of(keys[0])};
    if (item_id() == 0)
        varies = 0;
    sweep_run(&state, keys, first, min(first + run, count), CHAINED);

    uint digits = 0;
    for (uint i = 0; i < PASSES; i++)
        digits |= ((state.differing >> i * RADIX_BITS) % RADIX != 0) << i;
    atomic_or(&varies, digits);
    group_sync();
    if (item_id() == 0)
        atomic_or(&found->varying, varies);
#if CHAINED
    for (uint i = 0; i < PASSES; i++) {
        uint all, own = item_id() < RADIX ? sum_of_copies(&tallies[i], item_id()) : 0;
        uint start = count_group_scan(lanes, totals, own, &all);
        if (item_id() < RADIX)
            atomic_add(&found->starts[i][item_id()], start);
    }
#endif
}

#define PASS_PARAMETERS                                                                            \
    SORT_PARAMETERS, uint in_place, uint number, ulong run, global findings *found,                \
        global position *kept
#define THIS_PASS                                                                                  \
    route(number, number == 0 ? found->varying : kept[KEPT_VARYING], in_place, INPUT_ARRAYS,       \
          SPARE_ARRAYS, OUTPUT_ARRAYS)

// The table is by digit and then by run, so that its scan gives where each run's keys go.
INLINE global position *start_of(global position *kept, uint digit)
{
    return kept + KEPT_STARTS + digit * get_num_groups(0) + get_group_id(0);
}

#if !CHAINED
GROUP_KERNEL void count_runs(PASS_PARAMETERS)
{
    local tally tallies[TALLIED];
    radix_pass pass = THIS_PASS;
    ulong first = get_group_id(0) * run;
    sweep state = {.tallies = tallies, .shift = pass.shift};
    sweep_run(&state, pass.from.keys, first, pass.needed ? min(first + run, count) : first, true);
    for (uint digit = item_id(); digit < RADIX; digit += GROUP_SIZE)
        *start_of(kept, digit) = sum_of_copies(tallies, digit);
}
#endif

#if GPURUN_CPU_SCHEDULE
// The table is short, and the general scan would take a CPU as long to compile as this whole file.
kernel void scan_table(global position *kept, ulong entries)
{
    position start = 0;
    for (ulong i = 0; i < entries; i++) {
        position keys = kept[KEPT_STARTS + i];
        kept[KEPT_STARTS + i] = start;
        start += keys;
    }
}
#endif

GROUP_KERNEL void scatter(PASS_PARAMETERS, global ulong *boxes, uint tag)
{
    local tile_memory tile;
    radix_pass pass = THIS_PASS;
    if (get_global_id(0) == 0 && number == 0)
        kept[KEPT_VARYING] = found->varying;
    if (get_global_id(0) == 0 && number == 1)
        found->varying = 0;
#if GPURUN_CPU_SCHEDULE
    if (pass.needed)
        move_tile(&tile, pass, count, kept + KEPT_STARTS);
#else
    local uint turn;
    ulong first = (CHAINED ? take_turn(&found->tickets, &turn) : get_group_id(0)) * run;
    ulong end = pass.needed ? min(first + run, count) : first;
    DECLARE_LANES(lanes);
    uint digit = item_id() % RADIX;
    position next = CHAINED ? 0 : *start_of(kept, digit);
    if (CHAINED && first == 0 && item_id() < RADIX)
        next = atomic_xchg(&found->starts[number][digit], 0);
    for (; first < end; first += TILE) {
        next =
            move_tile(lanes, &tile, pass, first / TILE, count, next, (chain){boxes + digit, tag});
        if (CHAINED) // a run of one tile
            break;
    }
#endif
}
