// Copies of 16 aligned bytes from global to local memory, which overlap other work.
//
//   copy copy_start(to, from)     begins one
//   void copy_finish(to, copy)    for each copy, after the other work
//   void copies_wait(void)        then once; a barrier shows the bytes to the work-group
#pragma once
#include "lib/base.cl"

#if ASYNC_COPY
#include "arch/nvidia/copy.cl"
#else
#include "arch/portable/copy.cl"
#endif
