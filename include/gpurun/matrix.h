// Matrices: transposing, multiplying, and quantising to fp8.
//
// Each call enqueues on the context's queue and returns without waiting. Offsets and strides are in
// elements, and are checked against the buffers' sizes. `span` is optional.
//
// An output must not overlap an input. In a transpose or a product it may lie in the gaps of an
// input matrix, as blocks of one matrix do, if their leading dimensions are as many bytes, and so
// are their batch strides where both have one.
#ifndef GPURUN_MATRIX_H
#define GPURUN_MATRIX_H

#include <gpurun/kernel.h>

// Both matrices are row-major. A leading dimension is the distance between rows; 0 means no gap.
typedef struct gpurun_transpose_args {
    cl_mem input, output;
    size_t input_offset, output_offset;
    size_t input_leading, output_leading;
    size_t rows, columns; // of the input
    gpurun_type type;     // only its size matters
    gpurun_span *span;
} gpurun_transpose_args;

GPURUN_API gpurun_status gpurun_transpose(gpurun_context *context,
                                          const gpurun_transpose_args *args);

// What a product's operands are rounded to. Sums are f32, or f64 for f64.
typedef enum gpurun_precision {
    GPURUN_PRECISION_F64 = 1,
    GPURUN_PRECISION_F32,
    GPURUN_PRECISION_F32_SPLIT, // f32's accuracy from three bf16 parts, on matrix cores
    GPURUN_PRECISION_TF32,      // f32 rounded to 11 significant bits, to nearest even
    GPURUN_PRECISION_F16,
    GPURUN_PRECISION_BF16,
    GPURUN_PRECISION_FP8, // codes and scales, as gpurun_quantize makes them
} gpurun_precision;

// "f64", "f32-split" and so on; NULL for what is no precision.
GPURUN_API const char *gpurun_precision_name(gpurun_precision precision);
// The type of A and B: f32 for f32-split and tf32, and u8 for fp8. 0 for what is no precision.
GPURUN_API gpurun_type gpurun_precision_type(gpurun_precision precision);

typedef struct gpurun_matrix {
    cl_mem buffer;
    size_t offset;
    size_t leading;      // between stored rows, or columns if column-major; 0 means no gap
    size_t batch_stride; // between the matrices of a batch; 0 gives all products the same A or B
    bool transposed;     // the buffer holds the transpose

    // Only for fp8: f32, row-major and without gaps, one matrix after another in a batch. A has
    // M x K/128. B has K/128 x N/128, or the transpose of that if K runs along its memory. All
    // quotients round up.
    cl_mem scales;
    size_t scales_offset;
} gpurun_matrix;

// C = alpha * A * B + beta * C, where A is m x k and B is k x n. With beta = 0, C is not read; with
// alpha = 0, A and B are not. The result is the same on every run.
typedef struct gpurun_matmul_args {
    gpurun_matrix a, b, c;
    size_t m, n, k;
    size_t batch; // how many products; 0 means 1
    bool column_major;
    gpurun_precision precision;
    gpurun_type out_type; // of C: any float type. By default that of A and B, or bf16 for fp8.
    const double *alpha;  // NULL means 1
    double beta;
    gpurun_span *span;
} gpurun_matmul_args;

GPURUN_API gpurun_status gpurun_matmul(gpurun_context *context, const gpurun_matmul_args *args);

// Names the instructions that multiply at this precision and size, such as "wgmma", or "fma" for
// plain arithmetic. The matrices need not be set. Like the first product, it may run their
// known-answer test.
GPURUN_API gpurun_status gpurun_matmul_unit(gpurun_context *context, const gpurun_matmul_args *args,
                                            const char **name);

enum { GPURUN_BLOCK = 128 };

// Values and OCP E4M3 codes, both row-major without gaps, and an f32 scale for each block of
// `block_rows` x GPURUN_BLOCK, likewise. Blocks at the edges are smaller.
typedef struct gpurun_quantize_args {
    cl_mem values, codes, scales;
    size_t values_offset, codes_offset, scales_offset;
    size_t rows, columns;
    size_t block_rows; // 1 for a product's A, or GPURUN_BLOCK for its B
    gpurun_type type;  // of the values: f32, f16 or bf16
    gpurun_span *span;
} gpurun_quantize_args;

// scale = max(the block's largest finite magnitude, 1e-4) / 448, and code = value / scale, both
// divided in f32. The code is rounded to nearest even; an infinity gives 448, and NaN gives 0x7f.
// Every device gives the same bits.
GPURUN_API gpurun_status gpurun_quantize(gpurun_context *context, const gpurun_quantize_args *args);

// value = code * scale, multiplied in f32 and then rounded to the values' type.
GPURUN_API gpurun_status gpurun_dequantize(gpurun_context *context,
                                           const gpurun_quantize_args *args);

#endif
