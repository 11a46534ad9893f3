// A product on its way from the caller's arguments to the kernels.
#ifndef GPURUN_PRODUCT_H
#define GPURUN_PRODUCT_H

#include "matrix/extent.h"
#include "runtime/vendor/units.h"

// As in cl/matrix/layout.cl. For A and B, `outer` runs along M or N, and `inner` along K.
typedef struct {
    cl_ulong offset, outer, inner, batch;
} layout;

typedef union {
    cl_float f32;
    cl_double f64;
} factor;

// As in cl/matrix/product.cl.
typedef struct {
    layout a, b, c, a_scales, b_scales;
    factor alpha, beta;
    cl_uint m, n, k;
    cl_uint steps, slice_steps, slices;
    cl_uint tiles;
    cl_uint c_aligned;
} kernel_product;

typedef struct {
    cl_mem buffer;
    layout at;        // in elements
    size_t alignment; // of the first element, in bytes
    cl_uint rows;     // along `outer`
    cl_mem scales;
    layout scales_at;
    cl_uint scale_rows; // how many share a scale
} view;

// Checked, and not empty. K is zero if A and B are not to be read.
typedef struct {
    view a, b, c;
    cl_uint m, n, k, batch;
    gpurun_precision precision;
    gpurun_type out;
    double alpha, beta;
    gpurun_span *span;
} product;

typedef struct {
    unsigned m, n;           // the tile of one work-group
    unsigned item_m, item_n; // the share of an item, or of whatever drives a matrix instruction
    unsigned resident;       // work-groups that fit on a compute unit
    double speed;            // of its sums, relative to the largest tile's
} tiling;

typedef struct {
    const matrix_unit *unit;
    operand_format format;
    gpurun_type real;   // of the sums
    gpurun_type packed; // of the operands as the kernel reads them
    bool split, scaled; // see cl/matrix/cores.cl
    bool raw_a;         // the kernel itself rounds or splits A
    tiling tile;
    unsigned panel_m, panel_n; // zero if the kernel reads rows along K
    unsigned group_size, step_k, stages;
    cl_uint steps, slice_steps, slices;
} product_plan;

static inline const char *real_name(const product_plan *plan)
{
    return plan->real == GPURUN_F64 ? "double" : "float";
}

// The kernel that multiplies.
const char *gpurun_product_file(const gpurun_context *context, const matrix_unit *unit);

// The format in which the unit multiplies this precision, or 0 if it cannot.
operand_format gpurun_product_format(const matrix_unit *unit, gpurun_precision precision);

// Whether the view's lines all start at multiples of 16 bytes.
bool gpurun_view_is_aligned(const view *source, size_t size);

// Whether the kernel should round or split this operand itself, as its A.
bool gpurun_product_wants_raw(const matrix_unit *unit, const product *task, const view *large,
                              const view *small);

gpurun_status gpurun_product_plan(gpurun_context *context, const matrix_unit *unit,
                                  const product *task, product_plan *plan);

// An operand as a multiplying kernel reads it.
typedef struct {
    cl_mem buffer;
    layout at;   // in bytes; `outer` is between panels, if there are any
    bool across; // its rows run across K
} kernel_operand;

// Each operand where it lies, if the kernel can read that, or else packed into scratch memory.
gpurun_status gpurun_product_operands(gpurun_context *context, const product *task,
                                      const product_plan *plan, kernel_operand *a,
                                      kernel_operand *b);

// In bytes, which may be more than 64 bits can count.
typedef struct {
    double scratch;  // zero if the operand stays where it is
    double unpadded; // in the kernel's format, wherever it lies
} packed_size;

packed_size gpurun_packed_size(const gpurun_context *context, const product *task,
                               const product_plan *plan, bool is_b);

// The product that leaves each slice's bare sums in a buffer of `bytes`, which the caller sets as
// C.
product gpurun_product_into_sums(const product *task, const product_plan *plan, size_t *bytes);
// Finishes C from such a buffer.
gpurun_status gpurun_product_combine(gpurun_context *context, const product *task,
                                     const product_plan *plan, cl_mem sums);

// All at once, whatever scratch memory that takes.
gpurun_status gpurun_product_run(gpurun_context *context, const product *task,
                                 const product_plan *plan);
// In as many pieces as keep the scratch memory bounded, which for most products is one.
gpurun_status gpurun_product_run_in_pieces(gpurun_context *context, const matrix_unit *unit,
                                           const product *task);

// A product that is mostly launches or packing goes in one launch, by cl/matrix/multiply_small.cl.
enum { SMALL_TILE = 32, SMALL_GROUP = 256 };
gpurun_status gpurun_product_is_small(gpurun_context *context, const gpurun_matmul_args *args,
                                      bool *small);
gpurun_status gpurun_product_run_small(gpurun_context *context, const product *task);

// gpurun_matmul on a given unit, or for NULL on the best.
gpurun_status gpurun_matmul_on(gpurun_context *context, const matrix_unit *unit,
                               const gpurun_matmul_args *args);

// The best unit that passes its known-answer test in this precision.
gpurun_status gpurun_product_unit(gpurun_context *context, gpurun_precision precision,
                                  const matrix_unit **unit);

#endif
