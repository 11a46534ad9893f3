// Makes ENCODE(bf16, 4, values) one of the device's own instructions, where it has one.
#pragma once
#include "lib/types.cl"

#if ROUNDS_TO_BF16 || GPURUN_CAN_CONVERT_FP8
#include "arch/nvidia/rounding.cl"
#define bf16_from_float4 round_to_bf16
#endif
