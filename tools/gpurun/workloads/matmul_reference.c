#include "workloads/matmul_reference.h"

#include "formats/element.h"
#include "parallel.h"
#include "workloads/fp8_reference.h"
#include "workloads/matmul_operands.h"

#include <float.h>
#include <math.h>

// The sampled rows of A, or columns of B, in each of the forms that are multiplied.
enum { ROUNDED, GIVEN, PER_TENSOR, FORMS };

// One from each of `most` equal stretches. Where those are longer than half a tile, some tiles of
// the result may go without.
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

static double round_operand(gpurun_precision precision, double value, float scale)
{
    if (precision == GPURUN_PRECISION_FP8) // scaled in f32, as the plain kernels do
        return e4m3_value(e4m3_code((float)value / scale)) * scale;
    return matmul_operand_round(precision, value);
}

static bool gather_lines(matmul_reference *reference, const host_array *matrix, bool is_b)
{
    const size_t *chosen = is_b ? reference->columns : reference->rows;
    size_t count = is_b ? reference->column_count : reference->row_count;
    size_t block_rows = is_b ? GPURUN_BLOCK : 1, size = gpurun_type_size(matrix->type);
    bool fp8 = reference->precision == GPURUN_PRECISION_FP8;
    array_shape blocks = fp8 ? fp8_blocks(matrix, block_rows) : (array_shape){1, {0}};
    host_array scales = {0};
    if (!array_allocate(GPURUN_F64, &(array_shape){3, {count, FORMS, reference->k}},
                        &reference->lines[is_b]) ||
        !array_allocate(GPURUN_F32, &blocks, &scales))
        return false;
    float *scale_of = scales.mapping, tensor_scale = 0;
    if (fp8)
        fp8_quantize(matrix, block_rows, true, scale_of, NULL);
    for (size_t i = 0; i < scales.count; i++)
        tensor_scale = fmaxf(tensor_scale, scale_of[i]);

    for (size_t i = 0; i < count; i++) {
        double *line = (double *)reference->lines[is_b].mapping + i * FORMS * reference->k;
        for (size_t k = 0; k < reference->k; k++) {
            size_t row = is_b ? k : chosen[i], column = is_b ? chosen[i] : k;
            double value =
                element_load_float(matrix->type, (const char *)matrix->data +
                                                     (row * columns_of(matrix) + column) * size);
            float scale = fp8 ? scale_of[fp8_block_of(matrix, block_rows, row, column)] : 1;
            line[ROUNDED * reference->k + k] = round_operand(reference->precision, value, scale);
            line[GIVEN * reference->k + k] = value;
            if (fp8)
                line[PER_TENSOR * reference->k + k] =
                    round_operand(reference->precision, value, tensor_scale);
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

// A running sum in the accumulator's type, and what its roundings have lost.
typedef struct {
    double sum, lost;
    double drift; // the largest magnitude that `lost` passes through
} chain;

static inline void extend(chain *total, double sum, double lost)
{
    total->sum = sum;
    total->lost += lost;
    total->drift = fabs(total->lost) > total->drift ? fabs(total->lost) : total->drift;
}

// A device may fuse each product with its addition or not, and on data that repeats, a tie that
// only one of the two meets recurs all the way. So the drift is the larger of both.
static chain add_in_order(const double *a, const double *b, size_t count, bool f64)
{
    chain apart = {0}, fused = {0};
    for (size_t k = 0; f64 && k < count; k++) {
        double term = a[k] * b[k], next = apart.sum + term;
        extend(&apart, next, term - (next - apart.sum));
        next = fma(a[k], b[k], fused.sum);
        extend(&fused, next, term - (next - fused.sum));
    }
    for (size_t k = 0; !f64 && k < count; k++) {
        double term = a[k] * b[k], next = (float)apart.sum + (float)term;
        extend(&apart, next, term - (next - apart.sum));
        next = (float)(fused.sum + term);
        extend(&fused, next, term - (next - fused.sum));
    }
    apart.drift = fmax(apart.drift, fused.drift);
    return apart;
}

// Errors that are random grow as the root of K. Equal terms round alike, though, and small ones
// vanish in a large sum; how much, only the data can say. A kernel that cuts K into parts has
// smaller sums, which drift less, but may miss a change of sign that this one long sum has.
static double rounding_bound(const matmul_reference *reference, double norm, double peak,
                             chain in_order)
{
    double unit = reference->precision == GPURUN_PRECISION_F64 ? 0x1p-52 : 0x1p-24,
           k = (double)reference->k;
    double drift =
        isfinite(in_order.sum) && isfinite(in_order.drift) ? 3 * in_order.drift : unit * k * peak;
    return sqrt(k) * (4 * unit * norm + unit * peak) + drift;
}

// Matrix cores cut sums short, so one that stays far from zero drifts whatever its terms are: at
// each of them, or only where a block's sum is moved to f32.
static double cutting_bound(const matmul_reference *reference, double norm, double peak)
{
    bool split = reference->precision == GPURUN_PRECISION_F32_SPLIT;
    bool fp8 = reference->precision == GPURUN_PRECISION_FP8;
    double unit = split ? 0x1p-24 : 0x1p-22, k = (double)reference->k;
    double drifts = k / (split ? 16 : fp8 ? GPURUN_BLOCK : 2);
    double within_blocks = fp8 ? 0x1p-8 : 0; // where its cores keep about 14 bits
    return (4 * unit * sqrt(k) + within_blocks) * (norm + peak) +
           unit * drifts * fmax(peak - 4 * norm, 0);
}

// Adds what underflow and the rounding of the result may cost.
static double result_bound(const matmul_reference *reference, double exact, double bound)
{
    bool f64 = reference->precision == GPURUN_PRECISION_F64;
    bound += (double)reference->k * (f64 ? DBL_MIN : FLT_MIN); // a device may flush what is smaller

    double out_unit = reference->out == GPURUN_BF16  ? 0x1p-8
                      : reference->out == GPURUN_F16 ? 0x1p-11
                                                     : 0x1p-24;
    double out_least = reference->out == GPURUN_F16 ? 0x1p-25 : FLT_MIN;
    return reference->out == GPURUN_F64 ? bound
                                        : bound + out_unit * (fabs(exact) + bound) + out_least;
}

// For products near the end of the accumulator's range, which a long double exceeds.
static void allow_overflow(const double *a, const double *b, size_t count, double largest,
                           crossing *expected)
{
    long double sum = 0, magnitudes = 0;
    for (size_t k = 0; k < count; k++) {
        long double term = (long double)a[k] * b[k];
        sum += term;
        magnitudes += isfinite(term) ? fabsl(term) : 0;
    }
    if (!isfinite(expected->exact))
        expected->exact = (double)sum;
    expected->may_overflow = magnitudes * (1 + 0x1p-8) > largest; // roundings can add a little
}

// Without `with_drift`, which takes several times as long, the bound may be too tight.
static crossing expect(const matmul_reference *reference, const double *a, const double *b,
                       bool with_drift)
{
    size_t k = reference->k;
    bool f64 = reference->precision == GPURUN_PRECISION_F64;
    double largest = f64 ? DBL_MAX : FLT_MAX;
    dot_product product = dot(a, b, k);
    double norm = fmin(norm_of(product, a, b, k), DBL_MAX), peak = fmin(product.peak, DBL_MAX);
    chain in_order = with_drift ? add_in_order(a, b, k, f64) : (chain){0};
    // A plain sum of doubles would drift as much as an f64 result.
    crossing expected = {.exact = f64 && with_drift ? in_order.sum + in_order.lost : product.sum};
    if (!isfinite(expected.exact) || norm * sqrt((double)k) > largest / 2)
        allow_overflow(a, b, k, largest, &expected);
    expected.bound =
        result_bound(reference, expected.exact,
                     reference->on_cores ? cutting_bound(reference, norm, peak)
                                         : rounding_bound(reference, norm, peak, in_order));
    return expected;
}

static crossing cross(const matmul_reference *reference, size_t i, size_t j, bool with_drift)
{
    size_t k = reference->k;
    const double *a = (const double *)reference->lines[0].data + i * FORMS * k;
    const double *b = (const double *)reference->lines[1].data + j * FORMS * k;
    crossing expected = expect(reference, a + ROUNDED * k, b + ROUNDED * k, with_drift);
    dot_product given = dot(a + GIVEN * k, b + GIVEN * k, k);
    expected.unrounded = given.sum;
    expected.norm = sqrt(given.squares);
    if (reference->precision == GPURUN_PRECISION_FP8)
        expected.per_tensor = dot(a + PER_TENSOR * k, b + PER_TENSOR * k, k).sum;
    return expected;
}

// The parts count multiplications, K + 1 to a crossing.
static void cross_part(void *user, part mine)
{
    matmul_reference *reference = user;
    for (size_t at = mine.first / (reference->k + 1); at < mine.end / (reference->k + 1); at++) {
        size_t i = at / reference->column_count, j = at % reference->column_count;
        reference->at[i][j] = cross(reference, i, j, false);
    }
}

bool matmul_reference_compute(const host_array inputs[2], gpurun_precision precision, bool on_cores,
                              gpurun_type out, matmul_reference *reference)
{
    reference->precision = precision;
    reference->on_cores = on_cores;
    reference->out = out;
    reference->k = columns_of(&inputs[0]);
    size_t most = MAX_SAMPLED;
    while (most > 4 && most * reference->k > 1 << 21) // bounds the time and the memory
        most /= 2;
    reference->row_count = choose_samples(rows_of(&inputs[0]), most, reference->rows);
    reference->column_count = choose_samples(columns_of(&inputs[1]), most, reference->columns);
    bool done =
        gather_lines(reference, &inputs[0], false) && gather_lines(reference, &inputs[1], true);
    if (done)
        parallel_for(reference->row_count * reference->column_count * (reference->k + 1),
                     cross_part, reference);
    return done;
}

void matmul_reference_release(matmul_reference *reference)
{
    array_free(&reference->lines[0]);
    array_free(&reference->lines[1]);
}

static bool crossing_admits(const crossing *expected, gpurun_type out, double got)
{
    if (expected->may_overflow && !isfinite(got) && !isnan(expected->exact))
        return true;
    if (!isfinite(expected->exact))
        return isnan(expected->exact) ? isnan(got) : got == expected->exact;
    if (isinf(got)) // right if something within the bound is too large for the result's type
        return element_round(out, expected->exact + copysign(expected->bound, got)) == got;
    return fabs(got - expected->exact) <= expected->bound;
}

bool matmul_reference_admits(matmul_reference *reference, size_t i, size_t j, double got)
{
    crossing *expected = &reference->at[i][j];
    if (!reference->on_cores && !crossing_admits(expected, reference->out, got))
        *expected = cross(reference, i, j, true);
    return crossing_admits(expected, reference->out, got);
}
