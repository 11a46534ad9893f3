#include "workloads/matmul_reference.h"

#include "formats/element.h"
#include "parallel.h"
#include "workloads/fp8_reference.h"

#include <float.h>
#include <math.h>

// The sampled rows of A, or columns of B, in each of the forms that are multiplied.
enum { ROUNDED, GIVEN, PER_TENSOR, FORMS };

typedef struct {
    gpurun_precision precision;
    gpurun_type out;
    size_t k;
    host_array lines[2]; // f64: line, form, k
    matmul_reference *reference;
} comparison;

// One from each of `most` equal stretches, so that no tile of the result goes without.
static size_t choose_samples(size_t extent, size_t most, size_t *chosen)
{
    size_t count = extent < most ? extent : most;
    for (size_t i = 0; i < count; i++) {
        size_t first = i * extent / count, end = (i + 1) * extent / count;
        chosen[i] = i == 0           ? 0
                    : i + 1 == count ? end - 1
                                     : first + random_at(extent, i) % (end - first);
    }
    return count;
}

static double round_to(gpurun_type type, double value)
{
    uint64_t element;
    element_store_float(type, value, &element);
    return element_load_float(type, &element);
}

static double round_operand(gpurun_precision precision, double value, float scale)
{
    if (precision == GPURUN_PRECISION_FP8)
        return (double)e4m3_value(e4m3_code((float)value / scale)) * scale;
    value = round_to(gpurun_precision_type(precision), value);
    if (precision != GPURUN_PRECISION_TF32 || !isnormal(value))
        return value;
    double step = ldexp(1, (fabs(value) < FLT_MIN ? FLT_MIN_EXP - 1 : ilogb(value)) - 10);
    return (float)(nearbyint(value / step) * step);
}

static bool gather_lines(comparison *task, const host_array *matrix, bool is_b)
{
    const size_t *chosen = is_b ? task->reference->columns : task->reference->rows;
    size_t count = is_b ? task->reference->column_count : task->reference->row_count;
    size_t block_rows = is_b ? GPURUN_BLOCK : 1, size = gpurun_type_size(matrix->type);
    bool fp8 = task->precision == GPURUN_PRECISION_FP8;
    array_shape blocks = fp8 ? fp8_blocks(matrix, block_rows) : (array_shape){1, {0}};
    host_array scales = {0};
    if (!array_allocate(GPURUN_F64, &(array_shape){3, {count, FORMS, task->k}},
                        &task->lines[is_b]) ||
        !array_allocate(GPURUN_F32, &blocks, &scales))
        return false;
    float *scale_of = scales.mapping, tensor_scale = 0;
    if (fp8)
        fp8_quantize(matrix, block_rows, true, scale_of, NULL);
    for (size_t i = 0; i < scales.count; i++)
        tensor_scale = fmaxf(tensor_scale, scale_of[i]);

    for (size_t i = 0; i < count; i++) {
        double *line = (double *)task->lines[is_b].mapping + i * FORMS * task->k;
        for (size_t k = 0; k < task->k; k++) {
            size_t row = is_b ? k : chosen[i], column = is_b ? chosen[i] : k;
            double value =
                element_load_float(matrix->type, (const char *)matrix->data +
                                                     (row * columns_of(matrix) + column) * size);
            float scale = fp8 ? scale_of[fp8_block_of(matrix, block_rows, row, column)] : 1;
            line[ROUNDED * task->k + k] = round_operand(task->precision, value, scale);
            line[GIVEN * task->k + k] = value;
            if (fp8)
                line[PER_TENSOR * task->k + k] =
                    round_operand(task->precision, value, tensor_scale);
        }
    }
    array_free(&scales);
    return true;
}

typedef struct {
    double sum, squares, peak; // the peak is the largest magnitude that the sum passes through
} dot_product;

VECTORISED static dot_product dot(const double *a, const double *b, size_t count)
{
    enum { WAYS = 8 };
    double sums[WAYS] = {0}, squares[WAYS] = {0};
    dot_product total = {0};
    for (size_t first = 0; first < count; first += 8 * WAYS) {
        size_t k = first, end = count - first < 8 * WAYS ? count : first + 8 * WAYS;
        for (; k + WAYS <= end; k += WAYS)
            for (size_t i = 0; i < WAYS; i++) {
                sums[i] += a[k + i] * b[k + i];
                squares[i] += a[k + i] * b[k + i] * (a[k + i] * b[k + i]);
            }
        for (size_t i = 0; k + i < end; i++) {
            sums[i] += a[k + i] * b[k + i];
            squares[i] += a[k + i] * b[k + i] * (a[k + i] * b[k + i]);
        }
        total.sum = total.squares = 0;
        for (size_t i = 0; i < WAYS; i++) {
            total.sum += sums[i];
            total.squares += squares[i];
        }
        total.peak = fabs(total.sum) > total.peak ? fabs(total.sum) : total.peak;
    }
    return total;
}

// Squares of f64 products can leave the range of a double; their magnitudes cannot.
static double norm_of(dot_product product, const double *a, const double *b, size_t count)
{
    if (isnormal(product.squares))
        return sqrt(product.squares);
    double norm = 0;
    for (size_t k = 0; k < count; k++)
        norm = hypot(norm, a[k] * b[k]);
    return norm;
}

// Rounding errors are random, so they grow as the root of K. Only a sum that stays far from zero
// can also drift, when equal terms round alike or a matrix core cuts each sum short.
static double bound_of(const comparison *task, dot_product product, double norm)
{
    bool f64 = task->precision == GPURUN_PRECISION_F64;
    bool cuts_short = task->precision >= GPURUN_PRECISION_TF32;
    double unit = f64 ? 0x1p-52 : cuts_short ? 0x1p-22 : 0x1p-24, k = (double)task->k;
    double scale = norm + product.peak, distance = fmax(product.peak - 4 * norm, 0);
    double bound = unit * (4 * sqrt(k) * scale + k / 2 * distance);
    if (task->precision == GPURUN_PRECISION_FP8) // whose cores keep about 14 bits within a block
        bound += 0x1p-8 * scale;
    bound += k * (f64 ? DBL_MIN : FLT_MIN); // a device may flush what is smaller

    double out_unit = task->out == GPURUN_BF16  ? 0x1p-8
                      : task->out == GPURUN_F16 ? 0x1p-11
                                                : 0x1p-24;
    double out_least = task->out == GPURUN_F16 ? 0x1p-25 : FLT_MIN;
    return task->out == GPURUN_F64 ? bound
                                   : bound + out_unit * (fabs(product.sum) + bound) + out_least;
}

static crossing cross(const comparison *task, const double *a, const double *b)
{
    size_t k = task->k;
    dot_product rounded = dot(a + ROUNDED * k, b + ROUNDED * k, k);
    dot_product given = dot(a + GIVEN * k, b + GIVEN * k, k);
    bool fp8 = task->precision == GPURUN_PRECISION_FP8;
    return (crossing){
        .exact = rounded.sum,
        .bound = bound_of(task, rounded, norm_of(rounded, a + ROUNDED * k, b + ROUNDED * k, k)),
        .unrounded = given.sum,
        .norm = sqrt(given.squares),
        .per_tensor = fp8 ? dot(a + PER_TENSOR * k, b + PER_TENSOR * k, k).sum : 0,
    };
}

// The parts count multiplications, K + 1 to a crossing.
static void cross_part(void *user, part mine)
{
    const comparison *task = user;
    const double *as = task->lines[0].data, *bs = task->lines[1].data;
    for (size_t at = mine.first / (task->k + 1); at < mine.end / (task->k + 1); at++) {
        size_t i = at / task->reference->column_count, j = at % task->reference->column_count;
        task->reference->at[i][j] = cross(task, as + i * FORMS * task->k, bs + j * FORMS * task->k);
    }
}

bool matmul_reference_compute(const host_array inputs[2], gpurun_precision precision,
                              gpurun_type out, matmul_reference *reference)
{
    comparison task = {precision, out, columns_of(&inputs[0]), .reference = reference};
    size_t most = MAX_SAMPLED;
    while (most > 4 && most * task.k > 1 << 21) // bounds the time and the memory
        most /= 2;
    reference->row_count = choose_samples(rows_of(&inputs[0]), most, reference->rows);
    reference->column_count = choose_samples(columns_of(&inputs[1]), most, reference->columns);
    bool done = gather_lines(&task, &inputs[0], false) && gather_lines(&task, &inputs[1], true);
    if (done)
        parallel_for(reference->row_count * reference->column_count * (task.k + 1), cross_part,
                     &task);
    array_free(&task.lines[0]);
    array_free(&task.lines[1]);
    return done;
}

bool crossing_admits(const crossing *expected, gpurun_type out, double got)
{
    if (!isfinite(expected->exact))
        return isnan(expected->exact) ? isnan(got) : got == expected->exact;
    if (isinf(got)) // right if something within the bound is too large for the result's type
        return round_to(out, expected->exact + copysign(expected->bound, got)) == got;
    return fabs(got - expected->exact) <= expected->bound;
}
