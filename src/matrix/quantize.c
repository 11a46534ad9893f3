#include "matrix/extent.h"

static const tunable group_size = {"quantize.group", .gpu = 256, .cpu = 1, .most = 1024};
// For each work-group, where a block is one row.
static const tunable tile_rows = {"quantize.rows", .gpu = 64, .cpu = 2, .most = 128};
static const tunable decoded_rows = {"quantize.rows", .gpu = 32, .cpu = 2, .most = 128};

static const tunable lanes_in_row = {"quantize.lanes", .gpu = 8, .cpu = 1, .most = 16};

static gpurun_status check_arguments(const gpurun_quantize_args *args, operand *values,
                                     operand *codes, operand *scales)
{
    if (args->type != GPURUN_F32 && args->type != GPURUN_F16 && args->type != GPURUN_BF16)
        return INVALID("the values of an fp8 matrix are f32, f16 or bf16, not %s",
                       gpurun_type_name(args->type) ? gpurun_type_name(args->type) : "untyped");
    if (args->block_rows != 1 && args->block_rows != GPURUN_BLOCK)
        return INVALID("a block has 1 or 128 rows, not %zu", args->block_rows);
    extent matrix = {args->rows, .length = args->columns};
    extent blocks = {divide_up(args->rows, args->block_rows),
                     .length = divide_up(args->columns, GPURUN_BLOCK)};
    TRY(gpurun_extent_check(&matrix, values));
    TRY(gpurun_extent_check(&matrix, codes));
    TRY(gpurun_extent_check(&blocks, scales));
    TRY(gpurun_operands_check_apart(values, codes));
    TRY(gpurun_operands_check_apart(values, scales));
    return gpurun_operands_check_apart(codes, scales);
}

static gpurun_status convert(gpurun_context *context, const gpurun_quantize_args *args,
                             bool to_codes)
{
    const char *kernel = to_codes ? "quantize" : "dequantize";
    if (!context || !args)
        return INVALID("gpurun_%s needs a context and arguments", kernel);
    operand values = {"values", args->values, args->values_offset, .type = args->type};
    operand codes = {"codes", args->codes, args->codes_offset, .type = GPURUN_U8};
    operand scales = {"scales", args->scales, args->scales_offset, .type = GPURUN_F32};
    TRY(check_arguments(args, &values, &codes, &scales));
    unsigned group, height, row_lanes;
    TRY(gpurun_tuned(context, &lanes_in_row, &row_lanes));
    TRY(gpurun_tuned_group(context, &group_size, &group));
    TRY(gpurun_tuned(context, to_codes ? &tile_rows : &decoded_rows, &height));
    if (values.count == 0)
        return gpurun_span_mark(context->info.queue, args->span);

    unsigned pack = larger(gpurun_pack_width(context, gpurun_type_size(args->type)), 4);
    row_lanes = power_of_two_below(smaller(context->target.lanes, row_lanes));
    height = power_of_two_below(
        larger(larger(height, context->target.lanes / row_lanes), to_codes ? args->block_rows : 1));
    group = smaller(group, (uint64_t)height * row_lanes);
    bool aligned = args->columns % pack == 0 && gpurun_operand_aligned(&values, pack) &&
                   gpurun_operand_aligned(&codes, pack);
    size_t groups = divide_up(args->rows, height) * divide_up(args->columns, GPURUN_BLOCK);
    TRY(gpurun_groups_check((double)groups));
    library_program *program;
    TRY(gpurun_library_program(context, &program, "matrix/quantize.cl",
                               "TYPE=%s;BLOCK_ROWS=%zu;TILE_ROWS=%u;GROUP_SIZE=%u;ALIGNED=%d;"
                               "PACK=%u;ROW_LANES=%u;RESIDENT_ITEMS=%u",
                               gpurun_type_name(args->type), args->block_rows, height, group,
                               aligned, pack, row_lanes, (unsigned)larger(group, 512)));
    cl_ulong rows = args->rows, columns = args->columns;
    return gpurun_library_launch(
        context, program,
        &(library_launch){
            .kernel = kernel,
            .groups = groups,
            .group_size = group,
            ARGS(OPERAND_ARGS(values), OPERAND_ARGS(codes), OPERAND_ARGS(scales), GPURUN_ARG(rows),
                 GPURUN_ARG(columns)),
            .span = args->span,
        });
}

gpurun_status gpurun_quantize(gpurun_context *context, const gpurun_quantize_args *args)
{
    return convert(context, args, true);
}

gpurun_status gpurun_dequantize(gpurun_context *context, const gpurun_quantize_args *args)
{
    return convert(context, args, false);
}
