#include "formats/reorder.h"

#include <byteswap.h>
#include <string.h>

enum { TILE_ELEMENTS = 4096 };

void reorder_bytes(void *elements, size_t count, size_t element_size)
{
    if (element_size == 2)
        for (uint16_t *at = elements; count > 0; count--, at++)
            *at = bswap_16(*at);
    else if (element_size == 4)
        for (uint32_t *at = elements; count > 0; count--, at++)
            *at = bswap_32(*at);
    else if (element_size == 8)
        for (uint64_t *at = elements; count > 0; count--, at++)
            *at = bswap_64(*at);
}

typedef struct {
    size_t extent;
    size_t to_step, from_step; // in bytes
} axis;

// A box-shaped part of the array.
typedef struct {
    size_t element_size;
    int rank;
    axis axes[ARRAY_MAX_RANK];
} box;

static inline void copy_line(char *to, const char *from, axis line, size_t element_size)
{
    for (size_t i = 0; i < line.extent; i++)
        memcpy(to + i * line.to_step, from + i * line.from_step, element_size);
}

static void copy_tile(char *to, const char *from, const box *tile, int depth)
{
    axis along = tile->axes[depth];
    if (depth + 1 < tile->rank) {
        for (size_t i = 0; i < along.extent; i++)
            copy_tile(to + i * along.to_step, from + i * along.from_step, tile, depth + 1);
        return;
    }
    // A constant size turns each memcpy into one move.
    if (tile->element_size == 8)
        copy_line(to, from, along, 8);
    else if (tile->element_size == 4)
        copy_line(to, from, along, 4);
    else if (tile->element_size == 2)
        copy_line(to, from, along, 2);
    else
        copy_line(to, from, along, 1);
}

// Going through a buffer lets both the reads and the writes run along memory. Steps of a large
// power of two would otherwise make the tile's lines evict each other from the cache.
static void transpose_tile(char *to, const char *from, const box *tile)
{
    char buffer[TILE_ELEMENTS * sizeof(uint64_t)];
    box gather = *tile, scatter = *tile;
    size_t step = tile->element_size;
    for (int i = 0; i < tile->rank; step *= tile->axes[i++].extent) {
        axis *reversed = &gather.axes[tile->rank - 1 - i];
        *reversed = tile->axes[i];
        reversed->to_step = scatter.axes[i].from_step = step;
    }
    copy_tile(buffer, from, &gather, 0);
    copy_tile(to, buffer, &scatter, 0);
}

// Cutting the axis that reaches far in both layouts keeps the contiguous runs of each long.
static axis *axis_to_cut(box *part)
{
    axis *best = part->axes;
    size_t best_reach = 0;
    for (axis *each = part->axes; each < part->axes + part->rank; each++) {
        size_t step = each->to_step < each->from_step ? each->to_step : each->from_step;
        if ((each->extent - 1) * step > best_reach) {
            best_reach = (each->extent - 1) * step;
            best = each;
        }
    }
    return best;
}

// Halving again and again suits every level of memory at once, from the cache to the disk.
static void copy_box(char *to, const char *from, box *part, size_t count)
{
    if (count <= TILE_ELEMENTS) {
        transpose_tile(to, from, part);
        return;
    }
    axis *cut = axis_to_cut(part);
    size_t whole = cut->extent, half = whole / 2, slice = count / whole;
    cut->extent = half;
    copy_box(to, from, part, slice * half);
    cut->extent = whole - half;
    copy_box(to + half * cut->to_step, from + half * cut->from_step, part, slice * (whole - half));
    cut->extent = whole;
}

void reorder_from_fortran(void *to, const void *from, const array_shape *shape, size_t element_size)
{
    box all = {.element_size = element_size, .rank = shape->rank};
    size_t count = 1;
    for (int i = 0; i < shape->rank; count *= shape->extent[i++])
        all.axes[i] = (axis){.extent = shape->extent[i], .from_step = count * element_size};
    size_t step = element_size;
    for (int i = shape->rank - 1; i >= 0; step *= shape->extent[i--])
        all.axes[i].to_step = step;
    copy_box(to, from, &all, count);
}
