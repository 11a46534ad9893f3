// A report's lists as rows: aligned for a terminal, Markdown, or CSV.
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "report/report.h"

void tables_print(const cJSON *report, report_format format, FILE *out);

#endif
