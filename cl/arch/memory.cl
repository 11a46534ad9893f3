// Memory, and the compiler's view of it, beyond what OpenCL 1.2 promises.
//
//   STORE_STREAMING(pointer, value)   an aligned store of data that is not read again soon
//   void device_fence(void)           orders this item's accesses for the whole device;
//                                     only with GPURUN_CAN_PROGRESS
//   uint opaque(uint value)           the value, which the compiler cannot connect with its source;
//                                     all lanes must pass the same
//   void prefetch_to_cache(address)   a hint that the address will be read soon
//   GROUPS_START_IN_ORDER             1 if no work-group starts before a lower one has
#pragma once
#include "lib/base.cl"

#if GPURUN_CAN_PTX
#include "arch/nvidia/memory.cl"
#elif GPURUN_CAN_AMDGCN
#include "arch/amd/memory.cl"
#else
#include "arch/portable/memory.cl"
#endif

#ifndef STORE_STREAMING
#define STORE_STREAMING(pointer, value) (*(pointer) = (value))
#endif
#ifndef GROUPS_START_IN_ORDER
#define GROUPS_START_IN_ORDER 0
#endif
