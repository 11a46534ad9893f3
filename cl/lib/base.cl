// Small things that every kernel file uses.
#pragma once

// Work-group functions hold barriers and index private arrays, so they must really be inlined.
#define INLINE static inline __attribute__((always_inline))

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

// VECTOR(float, 4) is float4, also when the arguments are macros. CONVERT(float4) and AS(float4)
// name the built-in functions likewise.
#define VECTOR(scalar, width) JOIN(scalar, width)
#define CONVERT(type) JOIN(convert_, type)
#define AS(type) JOIN(as_, type)

#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")

// For a loop over a private array. A GPU keeps the array in registers only if the loop is unrolled.
// A CPU has it in memory anyway, and takes very long to compile unrolled barriers.
#if GPURUN_IS_CPU || GPURUN_CPU_SCHEDULE
#define OVER_REGISTERS NOT_UNROLLED
#else
#define OVER_REGISTERS UNROLLED
#endif

// NVIDIA's assembler ignores the register limit that RESIDENT_ITEMS asks for if a kernel states its
// group size.
#if GPURUN_CAN_PTX && defined(RESIDENT_ITEMS)
#define SIZED_KERNEL kernel
#else
#define SIZED_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
