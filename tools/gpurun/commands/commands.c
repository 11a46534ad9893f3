// The list of commands, in the order that the help shows them.
#include "command.h"

#include <string.h>

extern const command devices_command, doctor_command, add_command, reduce_command, scan_command,
    sort_command, transpose_command, matmul_command, quantize_command, dequantize_command,
    bvh_command, raytrace_command, depth_command, run_command, tune_command, probe_command,
    bench_command, compare_command, report_command;

const command *const commands[] = {
    &devices_command, &doctor_command,    &add_command,     &reduce_command,   &scan_command,
    &sort_command,    &transpose_command, &matmul_command,  &quantize_command, &dequantize_command,
    &bvh_command,     &raytrace_command,  &depth_command,   &run_command,      &tune_command,
    &probe_command,   &bench_command,     &compare_command, &report_command,   NULL,
};

const command *command_find(const char *name)
{
    for (const command *const *each = commands; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}
