// A copy engine that fills local memory, and matrix cores that read it, both beside the work-items.
// Only Hopper has them; its two files describe each function.
#pragma once
#include "arch/nvidia/tensor_copy.cl"
#include "arch/nvidia/wgmma.cl"
