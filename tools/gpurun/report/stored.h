// Reports that an earlier run left in a file.
#ifndef CLI_STORED_H
#define CLI_STORED_H

#include "report/report.h"

// Appends the file's reports to the list: one, or several in a row, as `>>` leaves them. "-" is
// stdin. The fields that results, probes and devices cannot do without are checked; read the rest
// with json_string_at and its like, which take anything.
bool stored_reports_load(const char *path, cJSON *reports);

#endif
