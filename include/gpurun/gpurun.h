// All of gpurun.
#ifndef GPURUN_H
#define GPURUN_H

#include <gpurun/array.h>
#include <gpurun/depth.h>
#include <gpurun/matrix.h>
#include <gpurun/raytrace.h>
#include <gpurun/runtime.h>

#endif
