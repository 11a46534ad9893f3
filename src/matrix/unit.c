// Chooses the instructions that multiply. Each unit must first get a small product exactly right.
// That tries its instructions and lane layout, but not every kernel that it will run: only the
// largest tile, row-major operands and an f32 result, on values that leave f32-split's middle and
// low parts zero.
#include "matrix/product.h"

#include <stdlib.h>
#include <string.h>

static const tunable emulate = {"matmul.emulate", .most = EMULATED_UNITS};

// More than one tile each way with ragged edges, and two blocks of scales along K.
enum { M = 136, N = 264, K = 256, K_BLOCKS = K / GPURUN_BLOCK };

typedef struct {
    const matrix_unit *unit;
    gpurun_precision precision;
} candidate;

typedef struct {
    uint64_t a[M * K], b[K * N]; // room for any type
    float a_scales[M][K_BLOCKS], b_scales[K_BLOCKS][N / GPURUN_BLOCK + 1];
    float c[M][N];
} sample_product;

// Every format holds these, and any order of adding their products is exact.
static const int values[] = {0, 1, -1, 2};

static unsigned choice_at(unsigned index)
{
    return index * (index + 12345U) * 2654435761U >> 30;
}

static void fill(void *elements, unsigned count, unsigned first, gpurun_type type)
{
    static const uint16_t f16[] = {0, 0x3c00, 0xbc00, 0x4000}, bf16[] = {0, 0x3f80, 0xbf80, 0x4000};
    static const uint8_t e4m3[] = {0, 0x38, 0xb8, 0x40};
    for (unsigned i = 0; i < count; i++) {
        unsigned choice = choice_at(first + i);
        if (type == GPURUN_F64)
            ((double *)elements)[i] = values[choice];
        else if (type == GPURUN_F32)
            ((float *)elements)[i] = (float)values[choice];
        else if (type == GPURUN_U8)
            ((uint8_t *)elements)[i] = e4m3[choice];
        else
            ((uint16_t *)elements)[i] = type == GPURUN_F16 ? f16[choice] : bf16[choice];
    }
}

static void make_sample(sample_product *sample, gpurun_precision precision)
{
    bool fp8 = precision == GPURUN_PRECISION_FP8;
    fill(sample->a, M * K, 0, gpurun_precision_type(precision));
    fill(sample->b, K * N, M * K, gpurun_precision_type(precision));
    for (unsigned block = 0; block < K_BLOCKS; block++) {
        for (unsigned i = 0; i < M; i++)
            sample->a_scales[i][block] = (float)(fp8 ? 1 + (i + block) % 3 : 1);
        for (unsigned j = 0; j < COUNT_OF(sample->b_scales[0]); j++)
            sample->b_scales[block][j] = (float)(fp8 ? 1 + j + 3 * block : 1);
    }
}

static bool sample_is_right(const sample_product *sample)
{
    for (unsigned i = 0; i < M; i++)
        for (unsigned j = 0; j < N; j++) {
            float sum = 0;
            for (unsigned k = 0; k < K; k++)
                sum +=
                    (float)(values[choice_at(i * K + k)] * values[choice_at(M * K + k * N + j)]) *
                    sample->a_scales[i][k / GPURUN_BLOCK] *
                    sample->b_scales[k / GPURUN_BLOCK][j / GPURUN_BLOCK];
            if (sample->c[i][j] != sum)
                return false;
        }
    return true;
}

static gpurun_status multiply_sample(gpurun_context *context, const candidate *entry, cl_mem buffer,
                                     sample_product *sample)
{
    size_t size = gpurun_type_size(gpurun_precision_type(entry->precision));
    cl_mem scales = entry->precision == GPURUN_PRECISION_FP8 ? buffer : NULL;
    gpurun_matmul_args args = {
        .a = {buffer, .scales = scales, .scales_offset = offsetof(sample_product, a_scales) / 4},
        .b = {buffer, offsetof(sample_product, b) / size, .scales = scales,
              .scales_offset = offsetof(sample_product, b_scales) / 4},
        .c = {buffer, .offset = offsetof(sample_product, c) / 4},
        .m = M,
        .n = N,
        .k = K,
        .precision = entry->precision,
        .out_type = GPURUN_F32,
    };
    TRY(gpurun_tuning_parse("matmul.tile=1,matmul.slices=1", &context->tuning));
    TRY(gpurun_upload(context, buffer, 0, sample, sizeof *sample));
    TRY(gpurun_matmul_on(context, entry->unit, &args));
    return gpurun_download(context, buffer, 0, sample, sizeof *sample);
}

static gpurun_status run_test(gpurun_context *context, const char *source, const void *user,
                              bool *passed)
{
    (void)source;
    const candidate *entry = user;
    sample_product *sample = calloc(1, sizeof *sample);
    if (!sample)
        return NO_HOST_MEMORY();
    make_sample(sample, entry->precision);
    cl_mem buffer = NULL;
    gpurun_status status = gpurun_buffer_create(context, sizeof *sample, &buffer);
    if (status == GPURUN_OK)
        status = multiply_sample(context, entry, buffer, sample);
    *passed = status == GPURUN_OK && sample_is_right(sample);
    RELEASE(clReleaseMemObject, buffer);
    free(sample);
    return status;
}

static gpurun_status test(gpurun_context *context, const matrix_unit *unit,
                          gpurun_precision precision, bool *passed)
{
    *passed = false;
    if (!gpurun_product_format(unit, precision))
        return GPURUN_OK;
    char subject[64];
    snprintf(subject, sizeof subject, "%s %s", unit->defines, gpurun_precision_name(precision));
    double start = gpurun_clock_ms();
    gpurun_status status = gpurun_verdict(&context->device, &context->target, context->kernel_dir,
                                          &(known_answer_test){
                                              .file = gpurun_product_file(context, unit),
                                              .subject = subject,
                                              .run = run_test,
                                              .user = &(candidate){unit, precision},
                                          },
                                          passed);
    context->info.build_ms += gpurun_clock_ms() - start;
    return status;
}

static gpurun_status choose(gpurun_context *context, gpurun_precision precision,
                            const matrix_unit **unit)
{
    unsigned emulated;
    TRY(gpurun_tuned(context, &emulate, &emulated));
    const matrix_unit *next = emulated
                                  ? gpurun_unit_emulated(emulated)
                                  : gpurun_unit_after(&context->device, &context->target, NULL);
    if (emulated && next->lanes != context->target.lanes)
        return INVALID("the unit \"%s\" needs %u lanes, not %u", next->name, next->lanes,
                       context->target.lanes);
    while (next) {
        bool passed;
        TRY(test(context, next, precision, &passed));
        if (passed)
            break;
        next = emulated ? NULL : gpurun_unit_after(&context->device, &context->target, next);
    }
    *unit = next ? next : &gpurun_plain_unit;
    return GPURUN_OK;
}

gpurun_status gpurun_product_unit(gpurun_context *context, gpurun_precision precision,
                                  const matrix_unit **unit)
{
    if (!context->matrix_units[precision])
        TRY(choose(context, precision, &context->matrix_units[precision]));
    *unit = context->matrix_units[precision];
    return GPURUN_OK;
}
