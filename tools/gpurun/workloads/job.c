// A job from its plan to its end: its name, its outputs and its buffers.
#include "workloads/workload.h"

#include "report/json.h"
#include "workloads/input.h"

#include <stdlib.h>
#include <string.h>

static void extend_name(job *work, const char *word)
{
    enum { LONGEST = 64 }; // a longer word is cut, and told from others by a hash
    uint64_t hash = 0;
    for (const char *letter = word; *letter; letter++)
        hash = random_at(hash, (unsigned char)*letter);
    size_t used = strlen(work->name);
    snprintf(work->name + used, sizeof work->name - used,
             strlen(word) > LONGEST ? "/%.*s~%08x" : "/%.*s", LONGEST, word, (unsigned)hash);
}

static void name_size(job *work)
{
    const array_shape *shaped = &work->shaped, flat = {1, {work->count}};
    extend_name(work, shape_describe(shaped->rank ? shaped : &flat).text);
    if (shaped->rank)
        cJSON_AddItemToObject(work->params, "size", json_counts(shaped->extent, shaped->rank));
    else
        cJSON_AddItemToObject(work->params, "count", json_count(work->count));
}

bool job_open(job *work, const arguments *given, const host_array inputs[JOB_ARRAYS],
              gpurun_context *context)
{
    const workload *kind = given->command->workload;
    *work = (job){
        .given = given,
        .context = context,
        .inputs = inputs,
        .input_count = inputs[1].data ? 2 : 1,
        .count = inputs[0].count,
        .state = calloc(1, kind->state_size + 1),
        .params = cJSON_CreateObject(),
        .times = cJSON_CreateObject(),
    };
    if (!work->state)
        return fail_no_memory();
    snprintf(work->name, sizeof work->name, "%s", given->command->name);
    if (!kind->plan(work))
        return false;
    name_size(work);
    return true;
}

bool job_prepare_check(job *work)
{
    const workload *kind = job_kind(work);
    return !kind->prepare_check || kind->prepare_check(work);
}

void job_close(job *work)
{
    if (work->state && job_kind(work)->release)
        job_kind(work)->release(work);
    cJSON_Delete(work->times);
    cJSON_Delete(work->params);
    free(work->state);
    *work = (job){0};
}

size_t shape_count(const array_shape *shape)
{
    size_t count = 1;
    for (int i = 0; i < shape->rank; i++)
        if (__builtin_mul_overflow(count, shape->extent[i], &count))
            count = SIZE_MAX / 8; // which no buffer holds
    return count;
}

size_t output_device_bytes(const job_output *output)
{
    return output->device_bytes ? output->device_bytes
                                : shape_count(&output->shape) * gpurun_type_size(output->type);
}

double job_bytes(const job *work)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < work->input_count; i++)
        bytes += work->inputs[i].count * gpurun_type_size(work->inputs[i].type);
    for (unsigned i = 0; i < work->output_count && !work->summary; i++)
        bytes += output_device_bytes(&work->outputs[i]);
    return (double)bytes;
}

double job_amount(const job *work)
{
    if (work->millions > 0)
        return work->millions * 1e9;
    return work->flops > 0 ? work->flops / 1000 : (double)work->count;
}

bool job_upload(job *work, gpurun_chunk *chunk, double *upload_ms)
{
    *chunk = (gpurun_chunk){.count = work->count};
    double start = gpurun_clock_ms();
    for (unsigned i = 0; i < work->input_count; i++) {
        const host_array *input = &work->inputs[i];
        size_t size = input->count * gpurun_type_size(input->type);
        if (!succeeded(
                gpurun_buffer_from_host(work->context, input->data, size, &chunk->inputs[i])))
            return false;
    }
    *upload_ms = gpurun_clock_ms() - start;
    for (unsigned i = 0; i < work->output_count; i++) {
        size_t size = output_device_bytes(&work->outputs[i]);
        if (!succeeded(gpurun_buffer_create(work->context, size, &chunk->outputs[i])))
            return false;
    }
    const workload *kind = job_kind(work);
    return !kind->prepare || kind->prepare(work, chunk);
}

void release_buffers(const cl_mem *buffers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
}

void chunk_release(gpurun_chunk *chunk)
{
    release_buffers(chunk->inputs, GPURUN_STREAM_ARRAYS);
    release_buffers(chunk->outputs, GPURUN_STREAM_ARRAYS);
    *chunk = (gpurun_chunk){0};
}

void job_param(job *work, const char *key, const char *word)
{
    cJSON_AddStringToObject(work->params, key, word);
    extend_name(work, word);
}

void job_flag(job *work, const char *key, bool set)
{
    cJSON_AddBoolToObject(work->params, key, set);
    if (set)
        extend_name(work, key);
}

void job_option(job *work, const char *name)
{
    const char *text = option_text(work->given, name);
    char word[128];
    if (!text)
        return;
    cJSON_AddItemToObject(work->params, name, json_text(text));
    snprintf(word, sizeof word, "%s-%s", name, text);
    extend_name(work, word);
}

void job_file(job *work, const char *key, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    cJSON_AddItemToObject(work->params, key, json_text(name));
    extend_name(work, name);
}

void job_type(job *work, const char *key, const char *prefix, gpurun_type type, gpurun_type usual)
{
    cJSON_AddStringToObject(work->params, key, gpurun_type_name(type));
    char word[16];
    snprintf(word, sizeof word, "%s-%s", prefix, gpurun_type_name(type));
    if (type != usual)
        extend_name(work, word);
}

void job_out_type(job *work, gpurun_op op, gpurun_type out)
{
    gpurun_type usual = 0;
    gpurun_result_type(op, work->inputs[0].type, 0, &usual);
    job_type(work, "out_type", "to", out, usual);
}

void job_add_output(job *work, gpurun_type type, const array_shape *shape, const char *path_option)
{
    work->outputs[work->output_count] = (job_output){
        .type = type,
        .shape = *shape,
        .option = path_option,
        .path = option_text(work->given, path_option),
        .report = work->output_count == 0 ? "output" : "values",
    };
    work->output_count++;
}

bool job_requires_out_type(const job *work, gpurun_type type)
{
    gpurun_type asked = type;
    if (!option_type(work->given, "out-type", &asked))
        return false;
    return asked == type ||
           fail_input("%s gives %s here, so --out-type cannot be %s", work->given->command->name,
                      gpurun_type_name(type), gpurun_type_name(asked));
}
