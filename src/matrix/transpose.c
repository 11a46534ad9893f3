#include "matrix/extent.h"

static const tunable group_size = {"transpose.group", .gpu = 256, .cpu = 1, .most = 1024};
// Cells along a tile's side; single elements go twice as many.
static const tunable side_cells = {"transpose.side", .gpu = 16, .cpu = 16, .most = 64};

// Up to here, the cache turns a matrix faster than square tiles do on an H100.
enum { THIN_ROWS = 24, THIN_COLUMNS = 14 };

static const char *unsigned_type(size_t size)
{
    return size == 1 ? "uchar" : size == 2 ? "ushort" : size == 4 ? "uint" : "ulong";
}

typedef struct {
    unsigned pack, side, group_size;
    bool aligned, thin;
} plan;

static gpurun_status make_plan(gpurun_context *context, const operand *input, const operand *output,
                               const extent *from, const extent *to, plan *made)
{
    size_t size = gpurun_type_size(input->type);
    bool cpu = context->target.cpu_schedule;
    made->pack = smaller(gpurun_pack_width(context, size), cpu ? 16 : 8);
    size_t lengths = from->leading | to->leading | (cpu ? 0 : from->length | to->length);
    made->aligned = lengths % made->pack == 0 && gpurun_operand_aligned(input, made->pack) &&
                    gpurun_operand_aligned(output, made->pack);
    TRY(gpurun_tuned_group(context, &group_size, &made->group_size));
    TRY(gpurun_tuned(context, &side_cells, &made->side));
    made->side = power_of_two_below(larger(made->side, 8));
    made->thin = !cpu && (from->lines <= THIN_ROWS || from->length <= THIN_COLUMNS);
    if (cpu && size == 1) // whose cells are only a quarter of a cache line wide
        made->side *= 2;
    if (cpu)
        return GPURUN_OK;

    if (made->thin) {
        made->pack = 1;
        made->side = smaller(from->lines, from->length) <= 4 ? 1024 : 256;
        return GPURUN_OK;
    }
    if (!made->aligned) {
        made->pack = 1;
        made->side *= 2;
    }
    size_t cell_bytes = larger(size * made->pack * made->pack, 4);
    while (made->side > 8 && cell_bytes * made->side * made->side > context->target.local_bytes)
        made->side /= 2;
    made->group_size = smaller(made->group_size, (uint64_t)made->side * made->side);
    return GPURUN_OK;
}

gpurun_status gpurun_transpose(gpurun_context *context, const gpurun_transpose_args *args)
{
    if (!context || !args)
        return INVALID("gpurun_transpose needs a context and arguments");
    if (args->type != GPURUN_F64) // nothing is computed, so that needs no fp64
        TRY(gpurun_type_check(context, args->type));
    operand input = {"input", args->input, args->input_offset, .type = args->type};
    operand output = {"output", args->output, args->output_offset, .type = args->type};
    extent from = {args->rows, args->columns, .leading = args->input_leading};
    extent to = {args->columns, args->rows, .leading = args->output_leading};
    TRY(gpurun_extent_check(&from, &input));
    TRY(gpurun_extent_check(&to, &output));
    TRY(gpurun_extents_check_apart(&from, &input, &to, &output));
    plan made;
    TRY(make_plan(context, &input, &output, &from, &to, &made));
    if (input.count == 0)
        return gpurun_span_mark(context->info.queue, args->span);

    size_t size = gpurun_type_size(args->type), tile = (size_t)made.side * made.pack;
    size_t groups = divide_up(args->rows, tile) * divide_up(args->columns, tile);
    TRY(gpurun_groups_check((double)groups));
    bool whole_lines = made.aligned && made.pack * size == 64;
    library_program *program;
    TRY(gpurun_library_program(
        context, &program, "matrix/transpose.cl",
        "ELEMENT=%s;WORD=%s;PACK=%u;ALIGNED=%d;BYPASS_CACHE=%d;GROUP_SIZE=%u;SIDE=%u;THIN=%d",
        unsigned_type(size), unsigned_type(larger(size, 4)), made.pack, made.aligned,
        whole_lines && gpurun_bypasses_cache(context, &output), made.group_size, made.side,
        made.thin));
    cl_ulong input_pitch = from.leading, output_pitch = to.leading;
    cl_ulong rows = args->rows, columns = args->columns;
    return gpurun_library_launch(
        context, program,
        &(library_launch){
            .kernel = "transpose",
            .groups = groups,
            .group_size = made.group_size,
            ARGS(OPERAND_ARGS(input), GPURUN_ARG(input_pitch), OPERAND_ARGS(output),
                 GPURUN_ARG(output_pitch), GPURUN_ARG(rows), GPURUN_ARG(columns)),
            .span = args->span,
        });
}
