// Between floats and E4M3 codes with one scale for each block of BLOCK_ROWS x 128.
//
// A work-group owns TILE_ROWS x 128 elements, and a few neighbouring lanes share each row, in
// packs. The values wait in registers while their largest magnitude is found, so memory is read
// once. Only operations that OpenCL rounds exactly decide a bit, so all devices agree.
//
// Defines: TYPE, BLOCK_ROWS, TILE_ROWS, ROW_LANES, PACK, GROUP_SIZE; ALIGNED if rows are whole,
// aligned packs.
#include "arch/e4m3.cl"
#include "arch/rounding.cl"
#include "lib/lanes.cl"
#include "lib/types.cl"
#include "matrix/e4m3.cl"

#pragma OPENCL FP_CONTRACT OFF

#define ROW_PACKS (128 / PACK / ROW_LANES)             // for each item
#define ITEM_ROWS (TILE_ROWS * ROW_LANES / GROUP_SIZE) // likewise

// A pack's codes, four to a word. NVIDIA's compiler moves vectors of bytes four at a time.
#define CODE_WORDS JOIN(WORDS_OF_, PACK)
#define WORDS_OF_4 uint
#define WORDS_OF_8 uint2
#define WORDS_OF_16 uint4

typedef STORED(TYPE) element;
typedef VECTOR(float, PACK) floats;
typedef VECTOR(uint, PACK) words;
typedef VECTOR(uchar, PACK) bytes;

typedef struct {
    ulong rows, columns, top, left;
} tile;

INLINE tile my_tile(ulong rows, ulong columns)
{
    uint group = get_group_id(0), across = (columns + 127) / 128;
    return (tile){rows, columns, (ulong)(group / across) * TILE_ROWS,
                  (ulong)(group % across) * 128};
}

INLINE ulong row_of(const tile *mine, uint i)
{
    return mine->top + i * (GROUP_SIZE / ROW_LANES) + item_id() / ROW_LANES;
}

INLINE ulong column_of(const tile *mine, uint pack)
{
    return mine->left + (pack * ROW_LANES + item_id() % ROW_LANES) * PACK;
}

INLINE ulong scale_index(const tile *mine, ulong row)
{
    return row / BLOCK_ROWS * ((mine->columns + 127) / 128) + mine->left / 128;
}

// Past the edge, loads repeat the last element or pack, which changes no maximum.
#define DEFINE_PACK_ACCESS(name, scalar, whole)                                                    \
    INLINE VECTOR(scalar, PACK)                                                                    \
        load_##name(const tile *mine, const global scalar *from, ulong row, ulong column)          \
    {                                                                                              \
        from += min(row, mine->rows - 1) * mine->columns;                                          \
        if (ALIGNED)                                                                               \
            return AS(VECTOR(scalar, PACK))(                                                       \
                *(const global whole *)(from + min(column, mine->columns - PACK)));                \
        scalar pack[PACK];                                                                         \
        UNROLLED /* also on a CPU: as a loop, PoCL 7 miscompiles it */                             \
        for (uint i = 0; i < PACK; i++)                                                            \
            pack[i] = from[min(column + i, mine->columns - 1)];                                    \
        return VECTOR(vload, PACK)(0, pack);                                                       \
    }                                                                                              \
    INLINE void store_##name(const tile *mine, global scalar *to, ulong row, ulong column,         \
                             VECTOR(scalar, PACK) values)                                          \
    {                                                                                              \
        to += row * mine->columns + column;                                                        \
        if (ALIGNED && row < mine->rows && column < mine->columns)                                 \
            *(global whole *)to = AS(whole)(values);                                               \
        scalar pack[PACK];                                                                         \
        VECTOR(vstore, PACK)(values, 0, pack);                                                     \
        OVER_REGISTERS                                                                             \
        for (uint i = 0; !ALIGNED && i < PACK; i++)                                                \
            if (row < mine->rows && column + i < mine->columns)                                    \
                to[i] = pack[i];                                                                   \
    }

DEFINE_PACK_ACCESS(elements, STORED(TYPE), VECTOR(STORED(TYPE), PACK))
DEFINE_PACK_ACCESS(codes, uchar, CODE_WORDS)

// Combines a pack's elements, half against half.
#define FOLD2(op, v) op((v).lo, (v).hi)
#define FOLD4(op, v) FOLD2(op, op((v).lo, (v).hi))
#define FOLD8(op, v) FOLD4(op, op((v).lo, (v).hi))
#define FOLD16(op, v) FOLD8(op, op((v).lo, (v).hi))
#define FOLD(op, pack) JOIN(FOLD, PACK)(op, pack)
#define SUM(a, b) ((a) + (b))

// Zero times an infinity is NaN, which fmax passes over.
INLINE float largest_finite(floats values)
{
    float zero = get_work_dim() - 1; // rusticl would drop a product with a literal zero
    floats magnitudes = fma(values, (floats)zero, fabs(values));
    return FOLD(fmax, magnitudes);
}

INLINE float largest_of_lanes(warp lanes, float value, uint count)
{
    OVER_REGISTERS
    for (uint distance = 1; distance < count; distance *= 2)
        value = fmax(value, lane_shuffle_float(lanes, value, lane_id() ^ distance));
    return value;
}

INLINE float largest_of_group(warp lanes, float value, local float *of_warps)
{
    value = largest_of_lanes(lanes, value, LANES);
    if (lane_id() == 0)
        of_warps[warp_id()] = value;
    group_sync();
    for (uint i = 0; i < WARPS; i++)
        value = fmax(value, of_warps[i]);
    return value;
}

// OpenCL's division may be 2.5 ulp off. Given the correctly rounded reciprocal, one step on the
// exact remainder gives the correctly rounded quotient.
// Taking the remainder this way round keeps the sign of a zero.
#define DIVIDE(x, by, reciprocal)                                                                  \
    fma(-fma((x) * (reciprocal), by, -(x)), reciprocal, (x) * (reciprocal))

// Newton's steps reach it for all but a fraction of all ones, where they stop one short.
INLINE float exact_reciprocal(float x)
{
    float guess = 1 / x;
    guess = fma(fma(-x, guess, 1), guess, guess);
    guess = fma(fma(-x, guess, 1), guess, guess);
    return as_float(as_uint(guess) | ((as_uint(x) & 0x7fffff) == 0x7fffff));
}

#if GPURUN_CAN_CONVERT_FP8
typedef union {
    floats whole;
    float4 quads[PACK / 4];
} open_floats;

typedef union {
    bytes whole;
    uint quads[PACK / 4];
} open_codes;

INLINE bytes encode_finite(floats values, float scale, float reciprocal)
{
    open_floats scaled = {DIVIDE(values, (floats)scale, (floats)reciprocal)};
    open_codes codes;
    UNROLLED
    for (uint i = 0; i < PACK / 4; i++)
        codes.quads[i] = native_e4m3_from_floats(scaled.quads[i]);
    return codes.whole;
}

INLINE VECTOR(STORED(TYPE), PACK) decode(bytes pack, float scale)
{
    open_codes codes = {pack};
    union {
        VECTOR(STORED(TYPE), PACK) whole;
        VECTOR(STORED(TYPE), 4) quads[PACK / 4];
    } values;
    UNROLLED
    for (uint i = 0; i < PACK / 4; i++)
        values.quads[i] = ENCODE(TYPE, 4, native_e4m3_to_floats(codes.quads[i]) * scale);
    return values.whole;
}
#else
INLINE VECTOR(STORED(TYPE), PACK) decode(bytes pack, float scale)
{
    return ENCODE(TYPE, PACK,
                  VECTOR(e4m3_to_float, PACK)(CONVERT(VECTOR(uint, PACK))(pack)) * scale);
}

// Adding 2^20 times a magnitude's power of two leaves it three bits of fraction, so the adder
// itself rounds to nearest even. Seven times more corrects the exponent's bias in the code's byte.
INLINE bytes encode_finite(floats values, float scale, float reciprocal)
{
    floats magnitudes = DIVIDE(fabs(values), (floats)scale, (floats)reciprocal);
    words power = max(AS(VECTOR(uint, PACK))(magnitudes) & 0x7f800000, (words)as_uint(0x1p-6f));
    floats rounded = fma(AS(VECTOR(float, PACK))(power), 0x1p20f + 7, magnitudes);
    bytes codes = CONVERT(VECTOR(uchar, PACK))(AS(VECTOR(uint, PACK))(rounded) + (power >> 20));
    bytes signs = CONVERT(VECTOR(uchar, PACK))(AS(VECTOR(uint, PACK))(values) >> 24);
    return AS(VECTOR(uchar, PACK))(AS(CODE_WORDS)(codes) | AS(CODE_WORDS)(signs) & 0x80808080);
}
#endif

INLINE bytes encode(floats values, float largest, float scale, float reciprocal)
{
    if (FOLD(SUM, fabs(values)) < INFINITY)
        return encode_finite(values, scale, reciprocal);
    bytes codes =
        encode_finite(clamp(values, (floats)-largest, (floats)largest), scale, reciprocal);
    return CONVERT(VECTOR(char, PACK))(values != values) ? (bytes)E4M3_NAN : codes;
}

GROUP_KERNEL void quantize(const global element *values, ulong values_offset, global uchar *codes,
                           ulong codes_offset, global float *scales, ulong scales_offset,
                           ulong rows, ulong columns)
{
    DECLARE_LANES(lanes);
    local float of_warps[WARPS];
    tile mine = my_tile(rows, columns);
    VECTOR(STORED(TYPE), PACK) held[ITEM_ROWS][ROW_PACKS];
    OVER_REGISTERS
    for (uint i = 0; i < ITEM_ROWS * ROW_PACKS; i++)
        held[i / ROW_PACKS][i % ROW_PACKS] =
            load_elements(&mine, values + values_offset, row_of(&mine, i / ROW_PACKS),
                          column_of(&mine, i % ROW_PACKS));

    // One round for each block that this item has a share of.
    enum { ROUND_ROWS = BLOCK_ROWS == 1 ? 1 : ITEM_ROWS };
    OVER_REGISTERS
    for (uint first = 0; first < ITEM_ROWS; first += ROUND_ROWS) {
        float largest = 1e-4f;
        OVER_REGISTERS
        for (uint i = 0; i < ROUND_ROWS * ROW_PACKS; i++)
            largest = fmax(largest, largest_finite(DECODE(
                                        TYPE, PACK, held[first + i / ROW_PACKS][i % ROW_PACKS])));
#if BLOCK_ROWS == 1
        largest = largest_of_lanes(lanes, largest, ROW_LANES);
#else
        largest = largest_of_group(lanes, largest, of_warps);
#endif
        float scale = DIVIDE(largest, E4M3_LARGEST, 0x1.24924ap-9f);
        float reciprocal = exact_reciprocal(scale);
        ulong row = row_of(&mine, first);
        if (item_id() % ROW_LANES == 0 && row % BLOCK_ROWS == 0 && row < rows)
            scales[scales_offset + scale_index(&mine, row)] = scale;
        OVER_REGISTERS
        for (uint i = 0; i < ROUND_ROWS * ROW_PACKS; i++) {
            uint down = first + i / ROW_PACKS, pack = i % ROW_PACKS;
            store_codes(&mine, codes + codes_offset, row_of(&mine, down), column_of(&mine, pack),
                        encode(DECODE(TYPE, PACK, held[down][pack]), largest, scale, reciprocal));
        }
    }
}

GROUP_KERNEL void dequantize(global element *restrict values, ulong values_offset,
                             const global uchar *restrict codes, ulong codes_offset,
                             const global float *restrict scales, ulong scales_offset, ulong rows,
                             ulong columns)
{
    tile mine = my_tile(rows, columns);
    OVER_REGISTERS
    for (uint i = 0; i < ITEM_ROWS * ROW_PACKS; i++) {
        ulong row = row_of(&mine, i / ROW_PACKS), column = column_of(&mine, i % ROW_PACKS);
        bytes pack = load_codes(&mine, codes + codes_offset, row, column);
        float scale = scales[scales_offset + scale_index(&mine, min(row, rows - 1))];
        store_elements(&mine, values + values_offset, row, column, decode(pack, scale));
    }
}
