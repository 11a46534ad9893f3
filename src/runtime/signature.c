// A kernel's parameters. The driver gives their names and their types as spelt; the compiler is
// asked what a typedef or a struct is.
#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/file.h"
#include "runtime/numbers.h"
#include "runtime/program.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    gpurun_type type;
    const char *extension; // without which the name may not exist
} scalars[] = {
    {"char", GPURUN_I8, NULL},
    {"uchar", GPURUN_U8, NULL},
    {"short", GPURUN_I16, NULL},
    {"ushort", GPURUN_U16, NULL},
    {"int", GPURUN_I32, NULL},
    {"uint", GPURUN_U32, NULL},
    {"long", GPURUN_I64, NULL},
    {"ulong", GPURUN_U64, NULL},
    {"float", GPURUN_F32, NULL},
    {"half", GPURUN_F16, "cl_khr_fp16"},
    {"double", GPURUN_F64, "cl_khr_fp64"},
};
static const unsigned widths[] = {1, 2, 3, 4, 8, 16};

// The built-in types are numbered: each scalar in each width.
enum { WIDTHS = COUNT_OF(widths), BUILT_IN_TYPES = COUNT_OF(scalars) * WIDTHS };

typedef struct {
    char text[16];
} type_name;

static type_name name_of(unsigned number)
{
    type_name name;
    unsigned width = widths[number % WIDTHS];
    snprintf(name.text, sizeof name.text, "%s%.0u", scalars[number / WIDTHS].name,
             width > 1 ? width : 0);
    return name;
}

static void set_type(gpurun_parameter *parameter, unsigned number)
{
    parameter->type = scalars[number / WIDTHS].type;
    parameter->width = widths[number % WIDTHS];
    parameter->size =
        gpurun_type_size(parameter->type) * (parameter->width == 3 ? 4 : parameter->width);
}

// An initializer for the type's size, and its number counted from 1, or 0 if it is not built in.
static char *type_question(const char *type)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fprintf(out, "{sizeof(%s), 0\n", type);
    for (unsigned number = 0; number < BUILT_IN_TYPES; number++) {
        const char *extension = scalars[number / WIDTHS].extension;
        bool always = !extension || strcmp(name_of(number).text, "half") == 0;
        fprintf(out, "#ifdef %s\n+ %u * __builtin_types_compatible_p(%s, %s)\n#endif\n",
                always ? "GPURUN_LANES" : extension, number + 1, type, name_of(number).text);
    }
    fputs("}", out);
    fclose(out);
    return text;
}

static gpurun_status resolve_type(gpurun_context *context, const gpurun_program_args *args,
                                  gpurun_parameter *parameter)
{
    for (unsigned number = 0; number < BUILT_IN_TYPES; number++)
        if (strcmp(parameter->type_name, name_of(number).text) == 0)
            return set_type(parameter, number), GPURUN_OK;
    parameter->width = 1;
    if (strcmp(parameter->type_name, "void") == 0)
        return GPURUN_OK;

    char *question = type_question(parameter->type_name);
    cl_uint answer[2] = {0};
    gpurun_status status =
        question ? gpurun_program_evaluate(context, args, "uint2", question, answer, sizeof answer)
                 : NO_HOST_MEMORY();
    free(question);
    parameter->size = answer[0];
    if (answer[1] > 0 && answer[1] <= BUILT_IN_TYPES)
        set_type(parameter, answer[1] - 1);
    // A pointer to a struct that is never defined is as good as one to void.
    bool opaque = status == GPURUN_BUILD_FAILED && strstr(gpurun_last_error(), "incomplete type");
    return opaque ? GPURUN_OK : status;
}

static gpurun_parameter_kind kind_of(const char *type, cl_kernel_arg_address_qualifier space,
                                     cl_kernel_arg_access_qualifier access)
{
    if (strcmp(type, "image2d_t") == 0)
        return GPURUN_PARAMETER_IMAGE;
    if (strcmp(type, "sampler_t") == 0)
        return GPURUN_PARAMETER_SAMPLER;
    if (!strchr(type, '*') && (access != CL_KERNEL_ARG_ACCESS_NONE || !strcmp(type, "queue_t")))
        return GPURUN_PARAMETER_OTHER;
    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? GPURUN_PARAMETER_GLOBAL
           : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? GPURUN_PARAMETER_CONSTANT
           : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? GPURUN_PARAMETER_LOCAL
                                                     : GPURUN_PARAMETER_VALUE;
}

static gpurun_status read_parameter(cl_kernel kernel, unsigned index, gpurun_parameter *parameter)
{
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier qualifiers;
    char *type = parameter->type_name;
    const struct {
        cl_kernel_arg_info query;
        size_t size;
        void *answer;
    } questions[] = {
        {CL_KERNEL_ARG_NAME, sizeof parameter->name, parameter->name},
        {CL_KERNEL_ARG_TYPE_NAME, sizeof parameter->type_name, type},
        {CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space},
        {CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access},
        {CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers},
    };
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        TRY_CL(clGetKernelArgInfo(kernel, index, questions[i].query, questions[i].size,
                                  questions[i].answer, NULL),
               "asking for parameter %u of a kernel", index);

    parameter->kind = kind_of(type, space, access);
    parameter->write_only = access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    parameter->read_only = access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                           qualifiers & CL_KERNEL_ARG_TYPE_CONST ||
                           parameter->kind == GPURUN_PARAMETER_CONSTANT;
    for (size_t end = strlen(type); end > 0 && strchr("* ", type[end - 1]); end--)
        type[end - 1] = '\0';
    return GPURUN_OK;
}

static gpurun_status read_signature(gpurun_context *context, const gpurun_program_args *args,
                                    cl_kernel kernel, gpurun_signature *signature)
{
    TRY_CL(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof signature->name, signature->name,
                           NULL),
           "asking for a kernel's name");
    TRY_CL(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof signature->count, &signature->count,
                           NULL),
           "counting the parameters of %s", signature->name);
    if (signature->count > GPURUN_MAX_PARAMETERS)
        return INVALID("%s has more than %d parameters", signature->name, GPURUN_MAX_PARAMETERS);
    for (unsigned i = 0; i < signature->count; i++) {
        gpurun_parameter *parameter = &signature->parameters[i];
        TRY(read_parameter(kernel, i, parameter));
        if (parameter->kind <= GPURUN_PARAMETER_LOCAL)
            TRY(resolve_type(context, args, parameter));
    }
    return GPURUN_OK;
}

static size_t bytes_in_use(const gpurun_signature *signature)
{
    return offsetof(gpurun_signature, parameters) + signature->count * sizeof(gpurun_parameter);
}

static gpurun_status signature_key(const gpurun_context *context, const source_request *request,
                                   const char *name, cache_key *key)
{
    char *source, kind[320];
    TRY(gpurun_source_expand(request, &source));
    snprintf(kind, sizeof kind, "signature %zu %s", sizeof(gpurun_parameter), name ? name : "");
    *key = gpurun_cache_key(kind, context->info.device, source, request->user.options);
    free(source);
    return GPURUN_OK;
}

static gpurun_status build(gpurun_context *context, const gpurun_program_args *args,
                           const char *name, cl_kernel *kernel, gpurun_signature *signature)
{
    source_request request = gpurun_program_request(context, args);
    cache_key key;
    TRY(signature_key(context, &request, name, &key));
    bool known = !args->no_cache && gpurun_cache_read(key, signature, sizeof *signature) > 0;
    request.from_source = !known;

    cl_program program;
    TRY(gpurun_program_load(context, &request, &program));
    gpurun_status status = gpurun_kernel_create(program, name, kernel);
    clReleaseProgram(program); // the kernel keeps it
    if (status != GPURUN_OK || known)
        return status;
    TRY(read_signature(context, args, *kernel, signature));
    if (!args->no_cache)
        gpurun_cache_store(key, signature, bytes_in_use(signature));
    return GPURUN_OK;
}

gpurun_status gpurun_kernel_build(gpurun_context *context, const gpurun_program_args *args,
                                  const char *name, cl_kernel *kernel, gpurun_signature *signature)
{
    if (!context || !args || !kernel || !signature)
        return INVALID("gpurun_kernel_build needs a context, arguments, and places for the kernel "
                       "and its signature");
    *kernel = NULL;
    memset(signature, 0, sizeof *signature);
    gpurun_program_args described = *args;
    char *options = gpurun_format("-cl-kernel-arg-info %s", args->options ? args->options : "");
    described.options = options;
    gpurun_status status =
        options ? build(context, &described, name, kernel, signature) : NO_HOST_MEMORY();
    free(options);
    if (status != GPURUN_OK)
        RELEASE(clReleaseKernel, *kernel);
    return status;
}
