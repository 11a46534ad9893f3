#include <gpurun/core.h>

#include <string.h>

typedef struct {
    const char *name;
    size_t size;
    bool is_signed, is_float;
} type_info;

static const type_info types[] = {
    [GPURUN_BOOL] = {.name = "bool", .size = 1},
    [GPURUN_I8] = {.name = "i8", .size = 1, .is_signed = true},
    [GPURUN_U8] = {.name = "u8", .size = 1},
    [GPURUN_I16] = {.name = "i16", .size = 2, .is_signed = true},
    [GPURUN_U16] = {.name = "u16", .size = 2},
    [GPURUN_I32] = {.name = "i32", .size = 4, .is_signed = true},
    [GPURUN_U32] = {.name = "u32", .size = 4},
    [GPURUN_I64] = {.name = "i64", .size = 8, .is_signed = true},
    [GPURUN_U64] = {.name = "u64", .size = 8},
    [GPURUN_F16] = {.name = "f16", .size = 2, .is_signed = true, .is_float = true},
    [GPURUN_BF16] = {.name = "bf16", .size = 2, .is_signed = true, .is_float = true},
    [GPURUN_F32] = {.name = "f32", .size = 4, .is_signed = true, .is_float = true},
    [GPURUN_F64] = {.name = "f64", .size = 8, .is_signed = true, .is_float = true},
};

static const type_info *info(gpurun_type type)
{
    return &types[(unsigned)type <= GPURUN_F64 ? type : 0];
}

size_t gpurun_type_size(gpurun_type type)
{
    return info(type)->size;
}

const char *gpurun_type_name(gpurun_type type)
{
    return info(type)->name;
}

gpurun_type gpurun_type_from_name(const char *name)
{
    for (gpurun_type type = GPURUN_BOOL; name && type <= GPURUN_F64; type++)
        if (strcmp(name, types[type].name) == 0)
            return type;
    return 0;
}

bool gpurun_type_is_float(gpurun_type type)
{
    return info(type)->is_float;
}

bool gpurun_type_is_signed(gpurun_type type)
{
    return info(type)->is_signed;
}
