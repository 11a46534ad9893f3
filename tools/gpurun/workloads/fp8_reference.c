#include "workloads/fp8_reference.h"

#include "parallel.h"
#include "workloads/widen.h"

#include <math.h>

float e4m3_value(uint8_t code)
{
    int exponent = code >> 3 & 15, fraction = code & 7;
    if (exponent == 15 && fraction == 7)
        return NAN;
    int steps = exponent ? (8 + fraction) << (exponent - 1) : fraction; // of 2^-9
    return (float)steps * (code & 0x80 ? -0x1p-9F : 0x1p-9F);
}

uint8_t e4m3_code(float value)
{
    if (isnan(value))
        return 0x7f;
    float steps = (fabsf(value) < 448 ? fabsf(value) : 448) * 0x1p9F;
    // Each doubling from 16 steps on makes them twice as wide, and takes eight codes.
    int doublings = 28 - __builtin_clz((unsigned)steps | 8);
    long code = 8 * doublings + lrintf(steps / (float)(1 << doublings));
    return (uint8_t)(code | (signbit(value) ? 0x80 : 0));
}

array_shape fp8_blocks(const host_array *matrix, size_t block_rows)
{
    return (array_shape){2,
                         {(rows_of(matrix) + block_rows - 1) / block_rows,
                          (columns_of(matrix) + GPURUN_BLOCK - 1) / GPURUN_BLOCK}};
}

typedef struct {
    const host_array *matrix;
    size_t block_rows;
    float *scales;
    uint8_t *codes;
} quantizing;

static void quantize_block(const quantizing *task, size_t top, size_t left)
{
    const host_array *matrix = task->matrix;
    size_t columns = columns_of(matrix);
    size_t width = columns - left < GPURUN_BLOCK ? columns - left : GPURUN_BLOCK;
    size_t end =
        top + task->block_rows < rows_of(matrix) ? top + task->block_rows : rows_of(matrix);
    double values[GPURUN_BLOCK];
    float largest = 1e-4F;
    for (size_t row = top; row < end; row++) {
        widen_floats(matrix->type, matrix->data, row * columns + left, width, values);
        for (size_t i = 0; i < width; i++) {
            float magnitude = fabsf((float)values[i]);
            largest = magnitude > largest && isfinite(magnitude) ? magnitude : largest;
        }
    }
    float scale = task->scales[fp8_block_of(matrix, task->block_rows, top, left)] = largest / 448;
    for (size_t row = top; task->codes && row < end; row++) {
        widen_floats(matrix->type, matrix->data, row * columns + left, width, values);
        for (size_t i = 0; i < width; i++)
            task->codes[row * columns + left + i] = e4m3_code((float)values[i] / scale);
    }
}

// Takes the rows of blocks that start within the part.
static void quantize_part(void *user, part mine)
{
    const quantizing *task = user;
    size_t columns = columns_of(task->matrix), band = task->block_rows * columns;
    for (size_t i = (mine.first + band - 1) / band; i * band < mine.end; i++)
        for (size_t left = 0; left < columns; left += GPURUN_BLOCK)
            quantize_block(task, i * task->block_rows, left);
}

void fp8_quantize(const host_array *matrix, size_t block_rows, bool all_cores, float *scales,
                  uint8_t *codes)
{
    quantizing task = {matrix, block_rows, NULL, NULL};
    task.scales = scales;
    task.codes = codes;
    if (matrix->count && all_cores)
        parallel_for(matrix->count, quantize_part, &task);
    else if (matrix->count)
        quantize_part(&task, (part){.end = matrix->count});
}
