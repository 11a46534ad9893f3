// The checks that images and maps in a caller's buffers go through.
#ifndef GPURUN_DEPTH_OPERANDS_H
#define GPURUN_DEPTH_OPERANDS_H

#include "array/operand.h"

#include <gpurun/depth.h>

// Each describes the elements in its last argument.
gpurun_status gpurun_image_check(const gpurun_image *image, const char *name, operand *pixels);
gpurun_status gpurun_view_check_image(const gpurun_view *view, const char *name, operand *pixels);
gpurun_status gpurun_view_check_map(const gpurun_view *view, const char *name, operand *map);

gpurun_status gpurun_sources_check(const gpurun_view *sources, unsigned count);

// The first of the arrays are outputs, which must be valid and apart from all the others.
gpurun_status gpurun_outputs_check(operand *arrays, unsigned outputs, unsigned count);

#endif
