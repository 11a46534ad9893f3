// Halves a product until its packed operands take a bounded amount of scratch memory. The cuts
// follow from the arguments and the device's limits, so every run gives the same bits.
#include "matrix/product.h"

// Padding may double the operands, and add this much more.
#define SPARE_BYTES (64 * MIB)

typedef enum { CUT_NONE, CUT_BATCH, CUT_M, CUT_N, CUT_K } cut;

static cut choose_cut(const gpurun_context *context, const product *task, const product_plan *plan)
{
    packed_size a = gpurun_packed_size(context, task, plan, false);
    packed_size b = gpurun_packed_size(context, task, plan, true);
    bool is_b = b.scratch > a.scratch;
    if (a.scratch + b.scratch <= 2 * (a.unpadded + b.unpadded) + SPARE_BYTES &&
        (is_b ? b : a).scratch <= (double)context->info.max_allocation_bytes)
        return CUT_NONE;
    const view *largest = is_b ? &task->b : &task->a;
    if (largest->at.batch && task->batch > 1)
        return CUT_BATCH;
    if (largest->rows > GPURUN_BLOCK)
        return is_b ? CUT_N : CUT_M;
    return task->k > GPURUN_BLOCK ? CUT_K : CUT_NONE;
}

// Whole blocks keep a view's alignment. A step through the batch may not, but all who ask about
// alignment also look at the batch stride.
static void advance(view *matrix, cl_uint matrices, cl_uint outer, cl_uint inner)
{
    layout *at = &matrix->at, *scales = &matrix->scales_at;
    at->offset += matrices * at->batch + outer * at->outer + inner * at->inner;
    if (matrix->scale_rows)
        scales->offset += matrices * scales->batch + outer / matrix->scale_rows * scales->outer +
                          inner / GPURUN_BLOCK * scales->inner;
}

// Shortens both lengths, and returns where the second starts.
static cl_uint share(cl_uint *first, cl_uint *second, cl_uint multiple)
{
    *first = round_up(divide_up(*first, 2), multiple);
    *second -= *first;
    return *first;
}

static void halve(const product *task, cut along, product *first, product *second)
{
    *first = *second = *task;
    cl_uint batch = along == CUT_BATCH ? share(&first->batch, &second->batch, 1) : 0;
    cl_uint m = along == CUT_M ? share(&first->m, &second->m, GPURUN_BLOCK) : 0;
    cl_uint n = along == CUT_N ? share(&first->n, &second->n, GPURUN_BLOCK) : 0;
    cl_uint k = along == CUT_K ? share(&first->k, &second->k, GPURUN_BLOCK) : 0;
    advance(&second->a, batch, m, k);
    advance(&second->b, batch, n, k);
    advance(&second->c, batch, m, n);
    first->a.rows = first->m;
    first->b.rows = first->n;
    second->a.rows = second->m;
    second->b.rows = second->n;
    if (along == CUT_K)
        second->beta = 1;
}

static gpurun_status run(gpurun_context *context, const matrix_unit *unit, const product *task,
                         bool into_sums);

// Pieces of K add up in the sums' own type, and C is rounded once. The sums need a buffer of their
// own, because a piece that has slices keeps those in scratch memory.
static gpurun_status run_through_sums(gpurun_context *context, const product *task,
                                      const product_plan *plan)
{
    product_plan whole = *plan;
    whole.slices = 1;
    size_t bytes;
    product summing = gpurun_product_into_sums(task, &whole, &bytes);
    TRY(gpurun_buffer_create(context, bytes, &summing.c.buffer));
    gpurun_status status = run(context, plan->unit, &summing, true);
    if (status == GPURUN_OK)
        status = gpurun_product_combine(context, task, &whole, summing.c.buffer);
    RELEASE(clReleaseMemObject, summing.c.buffer);
    return status;
}

static gpurun_status run(gpurun_context *context, const matrix_unit *unit, const product *task,
                         bool into_sums)
{
    product_plan plan;
    TRY(gpurun_product_plan(context, unit, task, &plan));
    cut along = choose_cut(context, task, &plan);
    if (along == CUT_NONE)
        return gpurun_product_run(context, task, &plan);
    if (along == CUT_K && !into_sums)
        return run_through_sums(context, task, &plan);
    product first, second;
    halve(task, along, &first, &second);
    TRY(run(context, unit, &first, into_sums));
    return run(context, unit, &second, into_sums);
}

gpurun_status gpurun_product_run_in_pieces(gpurun_context *context, const matrix_unit *unit,
                                           const product *task)
{
    return run(context, unit, task, false);
}
