#include "matrices.h"

#include "shapes.h"

#include <math.h>
#include <stdlib.h>

double fp8_value(unsigned code)
{
    unsigned exponent = code % 128 / 8, fraction = code % 8;
    double magnitude = exponent ? ldexp(1 + fraction / 8.0, (int)exponent - 7) : fraction / 512.0;
    return code % 128 == 127 ? NAN : code >= 128 ? -magnitude : magnitude;
}

typedef struct {
    gpurun_matrix *stored;
    size_t rows, columns;
    bool by_rows;
    sample elements, scales;
    device_sample on_device, scales_on_device;
} test_matrix;

static size_t place_of(const test_matrix *matrix, size_t batch, size_t row, size_t column)
{
    size_t leading = matrix->stored->leading;
    return batch * matrix->stored->batch_stride +
           (matrix->by_rows ? row * leading + column : column * leading + row);
}

static double value_at(const test_matrix *matrix, size_t batch, size_t row, size_t column)
{
    double value = (double)sample_get(matrix->elements, place_of(matrix, batch, row, column));
    return matrix->elements.type == GPURUN_U8 ? fp8_value((unsigned)value) : value;
}

static size_t blocks_in(size_t extent)
{
    return (extent + GPURUN_BLOCK - 1) / GPURUN_BLOCK;
}

// The gaps hold NaN, so that reading one shows. With `all_nan`, so does everything else.
static test_matrix make_matrix(gpurun_context *context, const gpurun_matmul_args *args,
                               gpurun_matrix *stored, size_t rows, size_t columns, gpurun_type type,
                               bool all_nan)
{
    static const unsigned codes[] = {0xc4, 0xc0, 0xb8, 0, 0x38, 0x40, 0x44}; // -3 to 3
    test_matrix matrix = {stored, rows, columns,
                          .by_rows = stored->transposed == args->column_major};
    size_t lines = matrix.by_rows ? rows : columns, batch = args->batch ? args->batch : 1;
    stored->leading += matrix.by_rows ? columns : rows;
    stored->batch_stride =
        stored->batch_stride == SHARED ? 0 : stored->batch_stride + lines * stored->leading;
    matrix.elements =
        sample_zeros(type, (batch - 1) * stored->batch_stride + lines * stored->leading);
    for (size_t i = 0; i < matrix.elements.count; i++)
        sample_set(matrix.elements, i, type == GPURUN_U8 ? 127 : NAN);
    uint64_t seed = rows * 1000 + columns + stored->offset + (size_t)(stored - &args->a);
    for (size_t i = 0; !all_nan && i < batch * rows * columns; i++) {
        unsigned pick = random_next(&seed) % 7;
        sample_set(matrix.elements,
                   place_of(&matrix, i / columns / rows, i / columns % rows, i % columns),
                   type == GPURUN_U8 ? codes[pick] : pick - 3.0);
    }
    matrix.on_device = device_copy(context, matrix.elements, stored->offset);
    stored->buffer = matrix.on_device.buffer;
    if (type != GPURUN_U8)
        return matrix;
    matrix.scales = sample_zeros(GPURUN_F32, batch * rows * blocks_in(columns));
    for (size_t i = 0; i < matrix.scales.count; i++)
        sample_set(matrix.scales, i, (double)(1 + random_next(&seed) % 4) / 2);
    matrix.scales_on_device = device_copy(context, matrix.scales, stored->scales_offset = 3);
    stored->scales = matrix.scales_on_device.buffer;
    return matrix;
}

static double scale_at(const test_matrix *a, const test_matrix *b, size_t batch, size_t row,
                       size_t column, size_t k)
{
    if (!a->scales.count)
        return 1;
    size_t k_blocks = blocks_in(a->columns), n_blocks = blocks_in(b->columns);
    size_t down = k / GPURUN_BLOCK, across = column / GPURUN_BLOCK;
    size_t of_a = ((a->stored->batch_stride ? batch : 0) * a->rows + row) * k_blocks + down;
    size_t of_b = (b->stored->batch_stride ? batch : 0) * k_blocks * n_blocks +
                  (b->by_rows ? down * n_blocks + across : across * k_blocks + down);
    return (double)(sample_get(a->scales, of_a) * sample_get(b->scales, of_b));
}

// All of one matrix of the batch, row-major.
static double *unpack(const test_matrix *matrix, size_t batch)
{
    double *values = allocate(matrix->rows * matrix->columns * sizeof(double));
    for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
        values[i] = value_at(matrix, batch, i / matrix->columns, i % matrix->columns);
    return values;
}

static void multiply_on_host(const gpurun_matmul_args *args, const test_matrix *a,
                             const test_matrix *b, const test_matrix *c, size_t batch)
{
    double alpha = args->alpha ? *args->alpha : 1, *as = unpack(a, batch), *bs = unpack(b, batch);
    for (size_t at = 0; at < args->m * args->n; at++) {
        size_t i = at / args->n, j = at % args->n;
        double sum = 0, scale = 1;
        for (size_t k = 0; alpha != 0 && k < args->k; k++) {
            scale = k % GPURUN_BLOCK ? scale : scale_at(a, b, batch, i, j, k);
            sum += as[i * args->k + k] * bs[k * args->n + j] * scale;
        }
        double old = args->beta != 0 ? value_at(c, batch, i, j) : 0;
        sample_set(c->elements, place_of(c, batch, i, j), alpha * sum + args->beta * old + 0.0);
    }
    free(as);
    free(bs);
}

static void free_matrix(test_matrix *matrix)
{
    device_free(&matrix->on_device);
    sample_free(&matrix->elements);
    if (matrix->scales.type) {
        device_free(&matrix->scales_on_device);
        sample_free(&matrix->scales);
    }
}

void check_product(gpurun_context *context, gpurun_matmul_args shape)
{
    note_case("%s, %zu of %zux%zux%zu, transposes %d%d%d, column-major %d; %s",
              gpurun_precision_name(shape.precision), shape.batch, shape.m, shape.n, shape.k,
              shape.a.transposed, shape.b.transposed, shape.c.transposed, shape.column_major,
              shape_name(context));
    gpurun_type type = gpurun_precision_type(shape.precision);
    gpurun_type out = shape.out_type ? shape.out_type : type == GPURUN_U8 ? GPURUN_BF16 : type;
    bool unread = shape.alpha && *shape.alpha == 0;
    test_matrix a = make_matrix(context, &shape, &shape.a, shape.m, shape.k, type, unread);
    test_matrix b = make_matrix(context, &shape, &shape.b, shape.k, shape.n, type, unread);
    test_matrix c = make_matrix(context, &shape, &shape.c, shape.m, shape.n, out, shape.beta == 0);
    assert_ok(gpurun_matmul(context, &shape));

    for (size_t batch = 0; batch == 0 || batch < shape.batch; batch++)
        multiply_on_host(&shape, &a, &b, &c, batch);
    sample got = device_collect(&c.on_device);
    for (size_t i = 0; i < got.count; i++) // the sign of a zero depends on the order of adding
        if (sample_get(got, i) == 0)
            sample_set(got, i, 0);
    assert_samples_equal(got, c.elements);
    sample_free(&got);
    sample_free(&c.elements);
    free_matrix(&a);
    free_matrix(&b);
}

sample multiply_f32(gpurun_context *context, gpurun_precision precision, sample a, sample b,
                    size_t k)
{
    size_t m = a.count / k, n = b.count / k;
    device_sample x = device_copy(context, a, 0), y = device_copy(context, b, 0);
    device_sample product = device_blank(context, GPURUN_F32, m * n, 0);
    assert_ok(gpurun_matmul(context, &(gpurun_matmul_args){
                                         .a = {.buffer = x.buffer},
                                         .b = {.buffer = y.buffer},
                                         .c = {.buffer = product.buffer},
                                         .m = m,
                                         .n = n,
                                         .k = k,
                                         .precision = precision,
                                     }));
    device_free(&x);
    device_free(&y);
    return device_collect(&product);
}
