#include "run/sampler.h"

#include "run/buffer.h"

#include <string.h>

bool sampler_create(gpurun_context *context, const char *text, cl_sampler *sampler)
{
    enum { NORMALIZED, ADDRESSING, FILTER };
    static const struct {
        const char *word;
        int field;
        cl_uint value;
    } words[] = {
        {"nearest", FILTER, CL_FILTER_NEAREST},
        {"linear", FILTER, CL_FILTER_LINEAR},
        {"clamp-to-edge", ADDRESSING, CL_ADDRESS_CLAMP_TO_EDGE},
        {"clamp", ADDRESSING, CL_ADDRESS_CLAMP},
        {"repeat", ADDRESSING, CL_ADDRESS_REPEAT},
        {"mirrored-repeat", ADDRESSING, CL_ADDRESS_MIRRORED_REPEAT},
        {"none", ADDRESSING, CL_ADDRESS_NONE},
        {"normalized", NORMALIZED, CL_TRUE},
    };
    cl_uint fields[] = {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST};
    for (const setting *item = setting_split(text); item; item = item->next) {
        size_t i = 0;
        while (i < COUNT_OF(words) && strcmp(words[i].word, item->name) != 0)
            i++;
        if (i == COUNT_OF(words))
            return fail_input("a sampler takes nearest or linear; clamp-to-edge, clamp, repeat, "
                              "mirrored-repeat or none; and normalized; not \"%s\"",
                              item->name);
        fields[words[i].field] = words[i].value;
    }
    bool repeats =
        fields[ADDRESSING] == CL_ADDRESS_REPEAT || fields[ADDRESSING] == CL_ADDRESS_MIRRORED_REPEAT;
    if (repeats && !fields[NORMALIZED])
        return fail_input("a sampler that repeats must be normalized too");
    cl_int code;
    *sampler = clCreateSampler(gpurun_context_about(context)->context, fields[NORMALIZED],
                               fields[ADDRESSING], fields[FILTER], &code);
    return cl_succeeded(code, "creating the sampler", text);
}
