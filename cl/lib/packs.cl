// A pack is PACK neighbouring elements that move as one vector. Define PACK first, and ALIGNED as 1
// if every pack starts at a multiple of its size. GPUs have wide loads only for that case.
#pragma once
#include "arch/memory.cl"
#include "lib/base.cl"

#define PACK_OF(scalar) VECTOR(scalar, PACK)

#if ALIGNED
#define LOAD_PACK(scalar, from) (*(const global PACK_OF(scalar) *)(from))
#define STORE_PACK(scalar, to, pack) STORE_STREAMING((global PACK_OF(scalar) *)(to), pack)
#else
#define LOAD_PACK(scalar, from) VECTOR(vload, PACK)(0, from)
#define STORE_PACK(scalar, to, pack) VECTOR(vstore, PACK)(pack, 0, to)
#endif
