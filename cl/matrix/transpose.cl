// Transposes a matrix, at the speed of a copy.
//
// A work-group owns a tile of SIDE x SIDE cells, and a cell is PACK x PACK elements. An item loads
// a cell as vectors, turns it over in registers, and puts it in local memory, from where the group
// writes whole rows of the output. Each row there has its cells in another order, so neither side
// meets a bank conflict. On a CPU a cell's rows are cache lines already, and go straight out.
//
// A THIN matrix would leave most of such a tile empty. Its tiles are long, and the cache turns
// them.
//
// Defines: ELEMENT, PACK, ALIGNED, GROUP_SIZE, SIDE, THIN. On a GPU, PACK divides rows and columns.
#include "lib/lanes.cl"
#include "lib/packs.cl"

#define TILE (SIDE * PACK)

#if PACK == 1
typedef ELEMENT pack;
typedef WORD local_pack; // narrower ones would share a bank
#define LOAD(from) (*(from))
#define STORE(to, value) (*(to) = (value))
#else
typedef PACK_OF(ELEMENT) pack;
typedef pack local_pack;
#define LOAD(from) LOAD_PACK(ELEMENT, from)
#define STORE(to, value) STORE_PACK(ELEMENT, to, value)
#endif

typedef struct {
    const global ELEMENT *input;
    global ELEMENT *output;
    ulong input_pitch, output_pitch;
    uint rows, columns; // of the input, within the tile
} tile;

// Sorting the even elements before the odd ones moves one bit of the column into the row.
INLINE void load_turned(const tile *mine, uint row, uint column, pack cell[PACK])
{
    UNROLLED
    for (uint i = 0; i < PACK; i++)
        cell[i] = LOAD(mine->input + (row + i) * mine->input_pitch + column);
#if PACK > 1
    UNROLLED
    for (uint bit = 1; bit < PACK; bit *= 2) {
        pack sorted[PACK];
        UNROLLED
        for (uint i = 0; i < PACK / 2; i++) {
            sorted[i] = (pack)(cell[2 * i].even, cell[2 * i + 1].even);
            sorted[PACK / 2 + i] = (pack)(cell[2 * i].odd, cell[2 * i + 1].odd);
        }
        UNROLLED
        for (uint i = 0; i < PACK; i++)
            cell[i] = sorted[i];
    }
#endif
}

#if GPURUN_CPU_SCHEDULE
INLINE void move_tile(const tile *mine)
{
    uint rows = mine->rows / PACK * PACK, columns = mine->columns / PACK * PACK;
    for (uint row = 0; row < rows; row += PACK)
        for (uint column = 0; column < columns; column += PACK) {
            pack cell[PACK];
            load_turned(mine, row, column, cell);
            UNROLLED
            for (uint i = 0; i < PACK; i++)
                STORE(mine->output + (column + i) * mine->output_pitch + row, cell[i]);
        }
    for (uint row = 0; row < mine->rows; row++) // what the cells leave over
        for (uint column = row < rows ? columns : 0; column < mine->columns; column++)
            mine->output[column * mine->output_pitch + row] =
                mine->input[row * mine->input_pitch + column];
}
#elif THIN
// Items take the elements in the output's order, several at once so that their loads overlap.
INLINE void move_tile(const tile *mine)
{
    enum { BATCH = 4 };
    uint count = mine->rows * mine->columns;
    for (uint first = item_id(); first < count; first += BATCH * GROUP_SIZE) {
        ELEMENT held[BATCH];
        ulong targets[BATCH];
        UNROLLED
        for (uint i = 0; i < BATCH; i++) {
            uint at = first + i * GROUP_SIZE < count ? first + i * GROUP_SIZE : first;
            uint column = at / mine->rows, row = at - column * mine->rows;
            held[i] = mine->input[row * mine->input_pitch + column];
            targets[i] = column * mine->output_pitch + row;
        }
        UNROLLED
        for (uint i = 0; i < BATCH; i++)
            mine->output[targets[i]] = held[i];
    }
}
#else
#define CELLS (SIDE * SIDE / GROUP_SIZE) // for each item

// A cell past the edge repeats the last one, so that no load waits behind a branch.
INLINE void read_tile(const tile *mine, local local_pack turned[TILE][SIDE])
{
    UNROLLED
    for (uint n = 0; n < CELLS; n++) {
        uint at = n * GROUP_SIZE + item_id(), down = at / SIDE, across = at % SIDE;
        pack cell[PACK];
        load_turned(mine, min(down * PACK, mine->rows - PACK),
                    min(across * PACK, mine->columns - PACK), cell);
        UNROLLED
        for (uint i = 0; i < PACK; i++)
            turned[across * PACK + i][down ^ across] = cell[i];
    }
}

INLINE void write_tile(const tile *mine, local local_pack turned[TILE][SIDE])
{
    UNROLLED
    for (uint n = 0; n < CELLS * PACK; n++) {
        uint at = n * GROUP_SIZE + item_id(), column = at / SIDE, down = at % SIDE;
        if (column < mine->columns && down * PACK < mine->rows)
            STORE(mine->output + column * mine->output_pitch + down * PACK,
                  turned[column][down ^ column / PACK]);
    }
}
#endif

GROUP_KERNEL void transpose(const global ELEMENT *input, ulong input_offset, ulong input_pitch,
                            global ELEMENT *output, ulong output_offset, ulong output_pitch,
                            ulong rows, ulong columns)
{
    // A GPU's neighbouring groups write neighbouring memory; a CPU's read it.
    uint group = get_group_id(0),
         count = ((GPURUN_CPU_SCHEDULE ? columns : rows) + TILE - 1) / TILE;
    ulong fast = (ulong)(group % count) * TILE, slow = (ulong)(group / count) * TILE;
    ulong top = GPURUN_CPU_SCHEDULE ? slow : fast, left = GPURUN_CPU_SCHEDULE ? fast : slow;
    tile mine = {
        input + input_offset + top * input_pitch + left,
        output + output_offset + left * output_pitch + top,
        input_pitch,
        output_pitch,
        min(rows - top, (ulong)TILE),
        min(columns - left, (ulong)TILE),
    };
#if GPURUN_CPU_SCHEDULE || THIN
    move_tile(&mine);
#else
    local local_pack turned[TILE][SIDE];
    read_tile(&mine, turned);
    group_sync();
    write_tile(&mine, turned);
#endif
}
