// Sizes that may depend on defines, such as "N/ITEMS" or "16x16".
#ifndef CLI_RUN_EXPRESSION_H
#define CLI_RUN_EXPRESSION_H

#include "formats/array_file.h"
#include "run/plan.h"

// Whole numbers such as 16M, the names of defines, + - * / % as in C, and parentheses.
bool expression_value(const char *text, const setting *defines, uint64_t *value);

// One or more of those, separated by commas or by "x".
bool expression_shape(const char *text, const setting *defines, array_shape *shape);

#endif
