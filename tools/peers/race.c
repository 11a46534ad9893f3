#include "race.h"

#include "report/report.h"
#include "workloads/input.h"
#include "workloads/matmul_operands.h"
#include "workloads/stopwatch.h"

#include <string.h>

static const peer *const peers[] = {
    &memory_peer,
#ifdef HAVE_CUB
    &cub_peer,
#endif
#ifdef HAVE_BOOST_COMPUTE
    &boost_compute_peer,
#endif
#ifdef HAVE_CUBLAS
    &cublas_peer,
#endif
#ifdef HAVE_CLBLAST
    &clblast_peer,
#endif
#ifdef HAVE_OPENBLAS
    &openblas_peer,
#endif
#ifdef HAVE_EMBREE
    &embree_peer,
#endif
};

typedef struct {
    const race_entry *entry;
    job *work; // planned on the default context
    gpurun_chunk chunk;
    task shared;
    host_array outputs[JOB_ARRAYS];
    char verdict[64];
    double our_ms;
    bool batched; // whether the work is too short for two kinds of event to be compared
} track;

bool task_has(const task *work, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = work->name; (at = strstr(at, word)); at++)
        if ((at == work->name || at[-1] == '/') && (at[length] == '/' || !at[length]))
            return true;
    return false;
}

bool task_converts(const task *work)
{
    return strstr(work->name, "/from-");
}

bool task_is_plain_blas(const task *work)
{
    bool real = work->type == GPURUN_F32 || work->type == GPURUN_F64;
    return (task_has(work, "transpose") || task_has(work, "matmul")) && real &&
           work->out_type == work->type && task_has(work, gpurun_type_name(work->type));
}

// gpurun as one more contender.
typedef struct {
    job work;
    gpurun_chunk chunk;
} ours;

static void run_ours(ours *self, gpurun_span *span)
{
    const workload *kind = self->work.given->command->workload;
    succeeded(kind->run(&self->work, &self->chunk, (gpurun_carry){0}, span));
}

static void enqueue_ours(void *self)
{
    run_ours(self, NULL);
}

static void wait_for_ours(void *self)
{
    succeeded(gpurun_finish(((ours *)self)->work.context));
}

static double device_ms_of_ours(void *self)
{
    gpurun_span span = {0};
    double ms = 0;
    run_ours(self,
             NULL); // keeps the device busy, so that the timed launches do not wait for the host
    run_ours(self, &span);
    succeeded(gpurun_span_ms(&span, &ms));
    gpurun_span_release(&span);
    return ms;
}

// For a workload that makes its output on the host.
static void fetch_ours(void *user, unsigned output, void *data)
{
    ours *self = user;
    const workload *kind = self->work.given->command->workload;
    if (kind->fetch(&self->work, &self->chunk, 0, shape_count(&self->work.outputs[output].shape),
                    data) &&
        kind->inspect(&self->work, &self->chunk, true) && self->work.mismatch[0])
        failure_record(EXIT_CHECK_FAILED, "%s", self->work.mismatch);
}

static double host_ms(const peer *contender, void *self, unsigned calls)
{
    if (contender->refresh)
        contender->refresh(self);
    contender->wait(self);
    double start = gpurun_clock_ms();
    for (unsigned i = 0; i < calls; i++)
        contender->enqueue(self);
    contender->wait(self);
    return (gpurun_clock_ms() - start) / calls;
}

static double median_ms(const track *place, const peer *contender, void *self)
{
    enum { SAMPLES = 15, BATCH = 100 };
    double samples[SAMPLES];
    unsigned count = 0, calls = place->batched && !contender->refresh ? BATCH : 1;
    host_ms(contender, self, 1);
    for (double end = gpurun_clock_ms() + 1000; count < SAMPLES; count++) {
        if (count >= 3 && gpurun_clock_ms() > end)
            break;
        samples[count] = contender->device_ms && !place->batched ? contender->device_ms(self)
                                                                 : host_ms(contender, self, calls);
    }
    return median_of(samples, count);
}

// By the CLI's own check, on a fresh job.
static const char *verdict(track *place, const peer *contender, void *self)
{
    job work;
    const race_entry *entry = place->entry;
    bool planned =
        job_open(&work, entry->given, entry->inputs, entry->context) && job_prepare_check(&work);
    for (unsigned i = 0; planned && i < work.output_count; i++) {
        void *data = place->outputs[i].mapping;
        if (contender->fetch)
            contender->fetch(self, i, data);
        else
            succeeded(gpurun_download(entry->context, place->shared.outputs[i], 0, data,
                                      place->shared.output_bytes[i]));
        entry->given->command->workload->check(&work, i, data, 0, place->outputs[i].count);
    }
    cJSON *findings = cJSON_CreateObject();
    if (planned && entry->given->command->workload->describe)
        entry->given->command->workload->describe(&work, findings);
    const cJSON *error = json_at(findings, "error.rms");
    snprintf(place->verdict, sizeof place->verdict, "%s%s%s",
             planned && !work.mismatch[0] ? "passed" : "FAILED", error ? ", error " : "",
             error ? error->valuestring : "");
    if (work.mismatch[0])
        fprintf(stderr, "%s: %s\n", contender->name, work.mismatch);
    cJSON_Delete(findings);
    job_close(&work);
    return place->verdict;
}

void race_print_heading(void)
{
    puts("| work | by | ms | G/s, or the report's unit | GB/s | gpurun's speed | check |\n"
         "|---|---|--:|--:|--:|--:|---|");
}

static void compete(track *place, const peer *contender, void *self)
{
    for (unsigned i = 0; i < place->work->output_count; i++)
        succeeded(gpurun_fill(place->entry->context, place->shared.outputs[i], 0,
                              place->shared.output_bytes[i], 0xa5));
    succeeded(gpurun_finish(place->entry->context));
    double ms = median_ms(place, contender, self), bytes = job_bytes(place->work);
    if (contender->bytes_moved) // the time that the work's bytes would take at that rate
        ms *= bytes / contender->bytes_moved(self);
    place->our_ms = place->our_ms > 0 ? place->our_ms : ms;
    printf("| %s | %s | %.4f | %.4g | %.4g | %.3f | %s |\n", place->work->name, contender->name, ms,
           job_amount(place->work) / ms / 1e6, bytes / ms / 1e6, ms / place->our_ms,
           contender->bytes_moved || option_text(place->entry->given, "no-check")
               ? ""
               : verdict(place, contender, self));
    fflush(stdout);
}

static bool compete_on(track *place, gpurun_context *context, const char *name)
{
    const peer contender = {
        .name = name,
        .enqueue = enqueue_ours,
        .wait = wait_for_ours,
        .device_ms = device_ms_of_ours,
        .fetch = place->entry->given->command->workload->fetch ? fetch_ours : NULL,
    };
    ours self = {.chunk = place->chunk};
    if (job_open(&self.work, place->entry->given, place->entry->inputs, context)) {
        host_ms(&contender, &self, 1);
        if (place->our_ms == 0)
            place->batched = device_ms_of_ours(&self) < 0.1;
        if (failure_status() == EXIT_DONE)
            compete(place, &contender, &self);
    }
    job_close(&self.work);
    return failure_status() == EXIT_DONE && succeeded(gpurun_context_check_tuning(context));
}

// A variant that does not build or run must not cost the others their turn.
static void compete_variant(track *place, const char *variant)
{
    gpurun_context_args args = {.queue = place->shared.opencl->queue};
    if (strncmp(variant, "path=", 5) == 0)
        args.path = variant + 5;
    else if (strncmp(variant, "kernel-dir=", 11) == 0)
        args.kernel_dir = variant + 11;
    else
        args.tuning = variant;
    gpurun_context *context = NULL;
    if (!succeeded(gpurun_context_open(&args, &context)) || !compete_on(place, context, variant))
        fprintf(stderr, "%s: %s\n", variant, failure_message());
    failure_clear();
    gpurun_context_close(context);
}

static bool lay_out(track *place)
{
    const job *work = place->work;
    task *shared = &place->shared;
    double upload_ms;
    if (!job_upload(place->work, &place->chunk, &upload_ms))
        return false;
    const cl_mem *inputs = place->chunk.inputs, *outputs = place->chunk.outputs;
    *shared = (task){
        .name = work->name,
        .count = work->count,
        .extent = {work->shaped.extent[0], work->shaped.extent[1], work->shaped.extent[2]},
        .type = work->inputs[0].type,
        .out_type = work->outputs[0].type,
        .opencl = gpurun_context_about(work->context),
        .inputs = {inputs[0], inputs[1]},
        .outputs = {outputs[0], outputs[1]},
        .scales = {inputs[SCALES_A], inputs[SCALES_B]},
    };
    for (unsigned i = 0; i < work->input_count; i++) {
        shared->host_inputs[i] = work->inputs[i].data;
        shared->input_bytes[i] = work->inputs[i].count * gpurun_type_size(work->inputs[i].type);
    }
    for (unsigned i = 0; i < work->output_count; i++) {
        if (!array_allocate(work->outputs[i].type, &work->outputs[i].shape, &place->outputs[i]))
            return false;
        shared->output_bytes[i] = output_device_bytes(&work->outputs[i]);
    }
    return true;
}

bool race(const race_entry *entry)
{
    job work;
    track place = {.entry = entry, .work = &work};
    bool done = job_open(&work, entry->given, entry->inputs, entry->context) && lay_out(&place) &&
                compete_on(&place, entry->context, "gpurun");
    for (int i = 0; done && i < entry->variant_count; i++)
        compete_variant(&place, entry->variants[i]);
    for (size_t i = 0; done && i < COUNT_OF(peers); i++) {
        bool wanted = !entry->peers || strcasestr(entry->peers, peers[i]->name);
        void *self = wanted ? peers[i]->open(&place.shared) : NULL;
        if (self) {
            compete(&place, peers[i], self);
            peers[i]->close(self);
        }
    }
    chunk_release(&place.chunk);
    for (int i = 0; i < JOB_ARRAYS; i++)
        array_free(&place.outputs[i]);
    job_close(&work);
    return done;
}
