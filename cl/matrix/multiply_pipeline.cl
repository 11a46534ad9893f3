// A product on matrix cores that read local memory themselves, fed by a copy engine.
//
// A work-group stays on its compute unit and takes tile after tile. Its items form teams of 128.
// One item of the last team, the producer, asks the copy engine to fill a ring of stages, each with
// one step of A and B. Each other team, a consumer, owns 64 rows of the tile: it waits for a stage,
// starts the matrix instructions on it, and hands it back. No operand passes through a register,
// the engine pads the edges with zeros, and the next tile loads while this one is stored.
//
// Defines: STAGES; and A_ACROSS or B_ACROSS if that operand's rows run across K, not along it.
// With A_RAW, A comes as floats, and the consumers round or split it on its way to the cores.
#include "matrix/cores.cl"

#include "arch/pipeline.cl"
#include "matrix/parts.cl"

#define CONSUMERS (TILE_M / 64)
#define SUMS (TILE_N / 2) // for each item
#define A_BYTES (TILE_M * STEP_BYTES)
#define B_SIZE (STEP_BYTES / STEP_K) // bytes for each k
#define A_SIZE (A_RAW ? 4 : B_SIZE)
#define STAGE_BYTES ((TILE_M + TILE_N) * STEP_BYTES)

typedef struct {
    uchar stages[STAGES][STAGE_BYTES];
    uchar drafts[2][TENSOR_MAP_BYTES];
    float patches[4 * CONSUMERS][PATCH_FLOATS];
    signal filled[STAGES], emptied[STAGES];
} ring;

typedef struct {
    uint stage, lap; // a signal tells only odd laps from even ones
} cursor;

INLINE void advance(cursor *at)
{
    bool wraps = at->stage == STAGES - 1;
    at->stage = wraps ? 0 : at->stage + 1;
    at->lap ^= wraps;
}

// The engine copies boxes that are 128 bytes wide: all of a tile's rows along K, or squares across.
INLINE void map_operand(warp lanes, global uchar *map, local uchar *draft,
                        const global uchar *operand, layout at, uint rows, uint k, uint size,
                        uint tile_rows, bool across)
{
    if (across)
        tensor_map_create(lanes, map, draft, operand + at.offset, rows * size, k, at.inner,
                          at.batch, STEP_BYTES / size);
    else // split parts come in whole steps
        tensor_map_create(lanes, map, draft, operand + at.offset,
                          (size == 8 ? (k + 15) & ~15 : k) * size, rows, at.outer, at.batch,
                          tile_rows);
}

INLINE void fetch_operand(local uchar *to, const global uchar *map, uint batch, uint row, uint k,
                          uint size, uint tile_rows, bool across, local signal *filled)
{
    if (!across) {
        tensor_copy(to, map, k * size, row, batch, filled);
        return;
    }
    UNROLLED
    for (uint i = 0; i < tile_rows; i += STEP_BYTES / size)
        tensor_copy(to + i * STEP_BYTES, map, (row + i) * size, k, batch, filled);
}

INLINE void produce(warp lanes, const product *task, const global uchar *a, const global uchar *b,
                    global uchar *a_map, local ring *shared)
{
    global uchar *b_map = a_map + TENSOR_MAP_BYTES;
    map_operand(lanes, a_map, shared->drafts[0], a, task->a, task->m, task->k, A_SIZE, TILE_M,
                A_ACROSS);
    map_operand(lanes, b_map, shared->drafts[1], b, task->b, task->n, task->k, B_SIZE, TILE_N,
                B_ACROSS);
    if (lane_id() != 0)
        return;
    cursor at = {0, 0};
    for (uint index = get_group_id(0); index < task->tiles; index += get_num_groups(0)) {
        tile mine = tile_at(task, index);
        for (uint step = mine.first_step; step < mine.end_step; step++, advance(&at)) {
            local signal *filled = &shared->filled[at.stage];
            local uchar *stage = shared->stages[at.stage];
            signal_wait(&shared->emptied[at.stage], at.lap ^ 1);
            signal_expect(filled, STAGE_BYTES);
            fetch_operand(stage, a_map, task->a.batch ? mine.batch : 0, mine.row, step * STEP_K,
                          A_SIZE, TILE_M, A_ACROSS, filled);
            fetch_operand(stage + A_BYTES, b_map, task->b.batch ? mine.batch : 0, mine.column,
                          step * STEP_K, B_SIZE, TILE_N, B_ACROSS, filled);
        }
    }
}

INLINE void hand_back(local ring *shared, uint stage)
{
    if (lane_id() == 0)
        signal_arrive(&shared->emptied[stage]);
}

INLINE float raw_value(const local uchar *stage, uint i, uint k)
{
    uint row = warp_id() * 16 + held_row(i);
    uint offset =
        A_ACROSS ? (row / 32 * 32 + k) * STEP_BYTES + row % 32 * 4 : row * STEP_BYTES + k * 4;
    return *(const local float *)(stage + swizzled(offset));
}

// This item's words of each slot of A, two at a time.
INLINE void convert_raw(const local uchar *stage, float slots[4][4])
{
    UNROLLED
    for (uint i = 0; i < 4; i += 2) {
        uint word = held_word(i);
        ushort4 parts[4] = {0};
        if (SPLIT)
            split_floats((float4)(raw_value(stage, i, 2 * word), raw_value(stage, i, 2 * word + 1),
                                  raw_value(stage, i + 1, 2 * word),
                                  raw_value(stage, i + 1, 2 * word + 1)),
                         parts);
        UNROLLED
        for (uint slot = 0; slot < (SPLIT ? 3 : 4); slot++) {
            float2 words = SPLIT ? as_float2(parts[slot])
                                 : (float2)(held_tf32(raw_value(stage, i, 8 * slot + word)),
                                            held_tf32(raw_value(stage, i + 1, 8 * slot + word)));
            slots[slot][i] = words.x;
            slots[slot][i + 1] = words.y;
        }
    }
    pin_registers(slots[0], SPLIT ? 12 : 16);
}

// Starts one step for the team's rows and `width` columns.
INLINE void start_step(const local uchar *stage, uint team, uint column, uint width, bool adds,
                       float *sums)
{
    const local uchar *a = stage + team * 64 * STEP_BYTES;
    const local uchar *b = stage + A_BYTES + column * STEP_BYTES;
    float held[4][4];
    if (A_RAW)
        convert_raw(stage, held);
    team_begin();
    UNROLLED
    for (uint term = 0; term < TERMS; term++) {
        ulong of_b = team_operand(b, b_slot(term), B_ACROSS);
        if (A_RAW)
            team_multiply_held(as_uint4(vload4(0, held[a_slot(term)])), of_b, adds || term > 0,
                               sums);
        else
            team_multiply(team_operand(a, a_slot(term), A_ACROSS), of_b, width, adds || term > 0,
                          sums);
    }
    team_commit();
}

// The cores never pause: a stage goes back once the step after it has been started.
INLINE void sum_directly(local ring *shared, cursor *at, const tile *mine, uint team, float *totals)
{
    uint previous = 0;
    for (uint step = mine->first_step; step < mine->end_step; step++, advance(at)) {
        signal_wait(&shared->filled[at->stage], at->lap);
        start_step(shared->stages[at->stage], team, 0, TILE_N, true, totals);
        team_wait_for_earlier();
        if (step > mine->first_step)
            hand_back(shared, previous);
        previous = at->stage;
    }
    team_wait(totals, SUMS);
    hand_back(shared, previous);
}

// For the item's upper and lower row, then for the tile's left and right 128 columns.
INLINE float4 scales_at(const product *task, const global float *const *lines, uint step)
{
    uint stride = task->b_scales.inner;
    return (float4)(scale_at(lines[0], 1, step), scale_at(lines[1], 1, step),
                    scale_at(lines[2], stride, step), scale_at(lines[3], stride, step));
}

// Registers hold the totals and 128 columns more. While one team promotes, the other has the cores.
INLINE void sum_promoting(const product *task, const global float *a_scales,
                          const global float *b_scales, local ring *shared, cursor *at,
                          const tile *mine, uint team, float *totals)
{
    uint row = warp_id() * 16 + sum_row(0);
    const global float *lines[] = {
        row_scales(task, a_scales, mine, row), row_scales(task, a_scales, mine, row + 8),
        column_scales(task, b_scales, mine, 0), column_scales(task, b_scales, mine, 128)};
    float sums[64];
    float4 next = scales_at(task, lines, mine->first_step);
    for (uint step = mine->first_step; step < mine->end_step; step++, advance(at)) {
        float4 scales = next;
        UNROLLED
        for (uint column = 0; column < TILE_N; column += 128) {
            // The second wait is over at once. Without it the compiler overlaps the two halves,
            // and runs out of registers.
            signal_wait(&shared->filled[at->stage], at->lap);
            start_step(shared->stages[at->stage], team, column, 128, false, sums);
            if (column == 0) // while the cores work
                next = scales_at(task, lines, min(step + 1, mine->end_step - 1));
            float2 scale = scales.xy * (column ? scales.w : scales.z);
            team_wait(sums, 64);
            if (column + 128 == TILE_N)
                hand_back(shared, at->stage);
            UNROLLED
            for (uint i = 0; i < 64; i++)
                totals[column / 2 + i] += (sum_is_lower(i) ? scale.y : scale.x) * sums[i];
            pin_registers(totals + column / 2, 64);
        }
    }
}

INLINE void store_sums(warp lanes, const product *task, global element *c, const tile *mine,
                       local float *patch, const float *totals, bool easy)
{
    UNROLLED
    for (uint column = 0; column < TILE_N; column += 32) {
        UNROLLED
        for (uint i = 0; i < 16; i += 2)
            *(local float2 *)(patch + sum_row(i) * PATCH_PITCH + sum_column(i)) =
                (float2)(totals[column / 2 + i], totals[column / 2 + i + 1]);
        store_patch(lanes, task, c, mine, warp_id() * 16, column, patch, easy);
    }
}

INLINE void consume(warp lanes, const product *task, const global float *a_scales,
                    const global float *b_scales, global element *c, local ring *shared, uint team)
{
    cursor at = {0, 0};
    for (uint index = get_group_id(0); index < task->tiles; index += get_num_groups(0)) {
        tile mine = tile_at(task, index);
        float totals[SUMS];
        UNROLLED
        for (uint i = 0; i < SUMS; i++)
            totals[i] = 0;
        if (PROMOTES)
            sum_promoting(task, a_scales, b_scales, shared, &at, &mine, team, totals);
        else
            sum_directly(shared, &at, &mine, team, totals);
        if (is_easy(task, &mine))
            store_sums(lanes, task, c, &mine, shared->patches[warp_id()], totals, true);
        else
            store_sums(lanes, task, c, &mine, shared->patches[warp_id()], totals, false);
    }
}

GROUP_KERNEL void multiply(PRODUCT_PARAMETERS)
{
    DECLARE_LANES(lanes);
    local ring shared __attribute__((aligned(1024)));
    if (item_id() < STAGES) {
        signal_create(&shared.filled[item_id()], 1);
        signal_create(&shared.emptied[item_id()], 4 * CONSUMERS); // their warps
    }
    group_sync();

    // The shuffle shows the compiler that a whole warp takes the same branch.
    uint team = lane_shuffle(lanes, item_id() / 128, 0);
    if (team == CONSUMERS) {
        if (CONSUMERS > 1)
            team_give_registers();
        if (warp_id() % 4 == 0)
            produce(lanes, &task, a, b, descriptors + get_group_id(0) * 2 * TENSOR_MAP_BYTES,
                    &shared);
    } else {
        if (CONSUMERS > 1)
            team_take_registers();
        consume(lanes, &task, a_scales, b_scales, c, &shared, team);
    }
}
