#ifndef CLI_RAYTRACE_OBJ_H
#define CLI_RAYTRACE_OBJ_H

#include "formats/span.h"
#include "formats/spool.h"

// Leaves only the vertices and faces, spelled plainly. `triangles` gets how many the faces make.
bool obj_rewrite(span text, spool *plain, size_t *triangles);

#endif
