// How a check tells its job what is wrong.
#include "workloads/workload.h"

#include "formats/element.h"

#include <math.h>
#include <stdarg.h>

void job_mismatch(job *work, const char *format, ...)
{
    if (work->mismatch[0])
        return;
    va_list values;
    va_start(values, format);
    vsnprintf(work->mismatch, sizeof work->mismatch, format, values);
    va_end(values);
}

void job_mismatch_at(job *work, size_t index, gpurun_type type, const void *got,
                     const void *expected)
{
    char got_text[ELEMENT_TEXT_SIZE], expected_text[ELEMENT_TEXT_SIZE];
    element_format(type, got, got_text);
    element_format(type, expected, expected_text);
    if (work->summary)
        job_mismatch(work, "the result is %s, not %s", got_text, expected_text);
    else
        job_mismatch(work, "element %zu is %s, not %s", index, got_text, expected_text);
}

static bool floats_alike(gpurun_type type, const void *left, const void *right, zero_rule zeros)
{
    double a = element_load_float(type, left), b = element_load_float(type, right);
    return (isnan(a) && isnan(b)) || (zeros == ZEROS_ALIKE && a == b);
}

void job_compare(job *work, gpurun_type type, size_t first, size_t count, const void *got,
                 const void *expected, zero_rule zeros)
{
    size_t size = gpurun_type_size(type);
    if (memcmp(got, expected, count * size) == 0)
        return;
    for (size_t i = 0; i < count && !work->mismatch[0]; i++) {
        const char *a = (const char *)got + i * size, *b = (const char *)expected + i * size;
        if (memcmp(a, b, size) != 0 &&
            !(gpurun_type_is_float(type) && floats_alike(type, a, b, zeros)))
            job_mismatch_at(work, first + i, type, a, b);
    }
}
