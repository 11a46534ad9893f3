// What all the multiplying kernels share: the description of a product, the order of its tiles,
// and the way that finished sums reach C.
//
// Defines: REAL, the type of the sums; OUT, the type of C; TILE_M and TILE_N; and BAND.
#pragma once
#include "arch/rounding.cl"
#include "lib/lanes.cl"
#include "lib/types.cl"
#include "matrix/layout.cl"

typedef REAL real;
typedef VECTOR(REAL, 4) real4;
typedef STORED(OUT) element;
typedef VECTOR(STORED(OUT), 4) element4;

// As in src/matrix/product.h. The layouts of A and B are in bytes, the others in elements.
typedef struct {
    layout a, b, c, a_scales, b_scales;
    real alpha[8 / sizeof(real)], beta[8 / sizeof(real)];
    uint m, n, k;
    uint steps, slice_steps, slices; // K in steps, and how they are dealt out to work-groups
    uint tiles;                      // in all slices of all products
    uint c_aligned;                  // whether four neighbours in C are one aligned vector
} product;

#define PRODUCT_PARAMETERS                                                                         \
    const global uchar *a, const global uchar *b, global element *c, const global float *a_scales, \
        const global float *b_scales, global uchar *descriptors, product task

typedef struct {
    uint row, column, batch;
    uint first_step, end_step;
    uint output; // which matrix of C; each slice of K has its own
} tile;

// Tiles are numbered down bands of BAND rows. The ones that run together then cover a near
// square, so they find most of their operands in the cache.
INLINE tile tile_at(const product *task, uint index)
{
    uint rows = (task->m + TILE_M - 1) / TILE_M, columns = (task->n + TILE_N - 1) / TILE_N;
    uint output = index / (rows * columns), place = index % (rows * columns);
    uint band_top = place / columns / BAND * BAND, height = min((uint)BAND, rows - band_top);
    place -= band_top * columns;
    tile mine;
    mine.row = (band_top + place % height) * TILE_M;
    mine.column = place / height * TILE_N;
    mine.batch = output / task->slices;
    mine.first_step = output % task->slices * task->slice_steps;
    mine.end_step = min(mine.first_step + task->slice_steps, task->steps);
    mine.output = output;
    return mine;
}

// C = alpha * sums + beta * C, for one element or a vector. With beta = 0, C is not read.
#define OLD(task, width, place)                                                                    \
    ((task)->beta[0] != 0 ? CONVERT(VECTOR(REAL, width))(DECODE(OUT, width, *(place))) : 0)
#define FINISH(task, width, sums, old)                                                             \
    ENCODE(                                                                                        \
        OUT, width,                                                                                \
        CONVERT(VECTOR(VALUE(OUT), width))((task)->alpha[0] * (sums) + (task)->beta[0] * (old)))

// Stores four neighbours in a row, as far as they lie in C. `column` is a multiple of four.
INLINE void store_run(const product *task, global element *c, uint output, uint row, uint column,
                      real4 sums)
{
    if (row >= task->m)
        return;
    c += index_of(task->c, output, row, column);
    if (task->c_aligned && column + 4 <= task->n) {
        *(global element4 *)c = FINISH(task, 4, sums, OLD(task, 4, (global element4 *)c));
        return;
    }
    NOT_UNROLLED
    for (uint at = column; at < min(column + 4, task->n); at++, c += task->c.inner) {
        *c = FINISH(task, , sums.x, OLD(task, , c));
        sums = sums.yzwx;
    }
}
