#include "workloads/destinations.h"

#include "formats/output_file.h"

#include <string.h>

static bool is_output(const option *each)
{
    const char *dash = strrchr(each->name, '-');
    return strcmp(dash ? dash + 1 : each->name, "output") == 0;
}

bool destinations_given(const arguments *given)
{
    for (int i = 0; i < MAX_OPTIONS; i++)
        if (given->values[i] && is_output(given->options[i]))
            return true;
    return false;
}

static bool replaces_input(const arguments *given, const char *path)
{
    for (int i = 0; i < given->file_count; i++)
        if (output_file_replaces(path, given->files[i]))
            return true;
    for (int i = 0; i < MAX_OPTIONS; i++) {
        const option *each = given->options[i];
        if (given->values[i] && each->value && strcmp(each->value, "FILE") == 0 &&
            !is_output(each) && output_file_replaces(path, given->values[i]))
            return true;
    }
    return false;
}

static bool check_pair(const arguments *given, const job_output *saved, const job_output *other)
{
    if (other->path)
        return !output_file_replaces(saved->path, other->path) ||
               fail_input("--%s and --%s are the same file, %s", saved->option, other->option,
                          saved->path);
    return !replaces_input(given, saved->path) ||
           fail_input("--%s would replace the input %s with half of the result; give --%s too",
                      saved->option, saved->path, other->option);
}

bool destinations_check(const job *work)
{
    for (unsigned i = 0; i < work->output_count; i++)
        for (unsigned j = 0; work->outputs[i].path && j < work->output_count; j++)
            if (i != j && !check_pair(work->given, &work->outputs[i], &work->outputs[j]))
                return false;
    return true;
}
