// With GPURUN_CAN_CONVERT_FP8, the device's own conversions of four E4M3 codes in a word.
//
//   uint native_e4m3_from_floats(float4)   to nearest even, and saturating
//   float4 native_e4m3_to_floats(uint)
#pragma once
#include "lib/base.cl"

#if GPURUN_CAN_CONVERT_FP8
#include "arch/nvidia/e4m3.cl"
#endif
