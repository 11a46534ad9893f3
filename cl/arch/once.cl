// Data that passes through once, and should not push anything else out of the cache.
//
//   float4 load_once(const global float4 *address)
//   void store_once(global float4 *address, float4 value)
#pragma once
#include "lib/base.cl"

#if GPURUN_CAN_PTX
#include "arch/nvidia/once.cl"
#else
#define load_once(address) (*(address))
#define store_once(address, value) (*(address) = (value))
#endif
