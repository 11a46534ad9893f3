#ifndef CLI_RUN_JSON_RANGE_H
#define CLI_RUN_JSON_RANGE_H

#include "report/report.h"

// The dimensions of a range that are in use.
static inline cJSON *json_range(const size_t range[3])
{
    cJSON *list = cJSON_CreateArray();
    for (int d = 0; d < 3 && range[d]; d++)
        cJSON_AddItemToArray(list, json_count(range[d]));
    return list;
}

#endif
