// How busy other programs keep the host during a measurement.
#ifndef CLI_HOST_LOAD_H
#define CLI_HOST_LOAD_H

#include <cJSON.h>

// Running totals over all cores, in seconds.
typedef struct {
    double all, by_others;
} host_load;

host_load host_load_now(void);

// Sets the report's host.load to the share of the cores that others have used since `before`,
// unless that was too short a time to tell.
void host_load_record(host_load before, cJSON *report);

#endif
