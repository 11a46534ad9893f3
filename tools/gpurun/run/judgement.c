// Judges a trial's outputs: against their expectations, or else against an earlier trial's.
#include "formats/element.h"
#include "report/report.h"
#include "run/comparison.h"
#include "run/trial.h"

enum { SHOWN_ELEMENTS = 4 };

static cJSON *json_elements(const host_array *array, size_t first, size_t end)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = first; i < end; i++)
        cJSON_AddItemToArray(list, json_element(array->type, array_element(array, i)));
    return list;
}

static cJSON *describe_array(const host_array *array)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "type", gpurun_type_name(array->type));
    cJSON *shape = cJSON_AddArrayToObject(item, "shape");
    for (int i = 0; i < array->shape.rank; i++)
        cJSON_AddItemToArray(shape, json_count(array->shape.extent[i]));
    size_t count = array->count, first = count < SHOWN_ELEMENTS ? count : SHOWN_ELEMENTS;
    size_t last = count - first < SHOWN_ELEMENTS ? first : count - SHOWN_ELEMENTS;
    cJSON_AddItemToObject(item, "first", json_elements(array, 0, first));
    cJSON_AddItemToObject(item, "last", json_elements(array, last, count));
    return item;
}

static const char *index_text(const array_shape *shape, size_t index)
{
    const char *text = "";
    for (int d = shape->rank - 1; d >= 0; index /= shape->extent[d--])
        text = keep_text("[%zu]%s", index % shape->extent[d], text);
    return text;
}

static const char *element_text(const host_array *array, size_t index)
{
    char *text = keep(ELEMENT_TEXT_SIZE);
    element_format(array->type, array_element(array, index), text);
    return text;
}

static void compare(trial *self, const buffer *output, const host_array *wanted, const char *source,
                    cJSON *item)
{
    const host_array *got = &output->result;
    // An earlier trial may have left the same elements alone.
    bool by_poison = output->unwritten && wanted == &output->expected;
    comparison found = compare_arrays(got, wanted, by_poison ? &output->initial : NULL,
                                      (tolerance){self->test->rtol, self->test->atol});
    cJSON_AddItemToObject(item, "compared_with", json_text(source));
    cJSON_AddItemToObject(item, "differing", json_count(found.differing));
    cJSON_AddItemToObject(item, "max_abs_error", json_figure(found.max_abs_error));
    cJSON_AddItemToObject(item, "max_rel_error", json_figure(found.max_rel_error));
    if (found.differing == 0)
        return;

    size_t there = wanted->count == 1 ? 0 : found.worst;
    cJSON *worst = cJSON_AddObjectToObject(item, "worst");
    cJSON_AddItemToObject(worst, "index", json_count(found.worst));
    cJSON_AddItemToObject(worst, "got", json_element(got->type, array_element(got, found.worst)));
    cJSON_AddItemToObject(worst, "expected",
                          json_element(wanted->type, array_element(wanted, there)));
    const char *remark = "";
    if (found.unwritten)
        remark = keep_text("; %zu of them still hold the poison, so were never written or only "
                           "added to",
                           found.unwritten);
    else if (found.max_abs_error > 0 && gpurun_type_is_float(got->type))
        remark = keep_text("; errors reach %.3g, and %.3g of the value (see --atol and --rtol)",
                           found.max_abs_error, found.max_rel_error);
    trial_fault(self,
                keep_text("%zu of %zu elements of %s differ from %s; the worst is %s%s = %s, "
                          "not %s%s",
                          found.differing, got->count, output->name, source, output->name,
                          index_text(&got->shape, found.worst), element_text(got, found.worst),
                          element_text(wanted, there), remark));
}

static void judge_output(trial *self, const buffer *output, const baseline *earlier, cJSON *item)
{
    const buffer *before = buffer_find(earlier->buffers, output->name);
    const char *expectation = setting_value(self->test->expectations, output->name);
    if (output->expected.type)
        compare(self, output, &output->expected,
                value_count_numbers(expectation) ? "what is expected" : expectation, item);
    else if (output->poisoned && !output->changed && output->result.count > 0)
        trial_fault(self,
                    keep_text("%s still holds its poison: it was never written, or only added "
                              "to, for which it must start with a value, as in %s[%zu]=0",
                              output->name, gpurun_type_name(output->result.type),
                              output->result.count));
    else if (before && before->result.count == output->result.count)
        compare(self, output, &before->result, earlier->source, item);
}

cJSON *trial_judge(trial *self, const baseline *earlier)
{
    cJSON *outputs = cJSON_CreateObject();
    for (buffer *each = self->buffers; each; each = each->next) {
        if (!each->result.type)
            continue;
        if (each->model && each->model->result.type)
            each->expected = array_borrowed(&each->model->result);
        cJSON *item = describe_array(&each->result);
        if (each->poisoned) {
            each->unwritten = count_unchanged(&each->initial, &each->result);
            cJSON_AddItemToObject(item, "unwritten", json_count(each->unwritten));
        }
        if (!each->unchecked)
            judge_output(self, each, earlier, item);
        // Many kernels leave out "const", and their inputs are of no interest.
        if (each->changed || each->poisoned || each->expected.type || json_at(item, "worst"))
            cJSON_AddItemToObject(outputs, each->name, item);
        else
            cJSON_Delete(item);
    }
    return outputs;
}

void baseline_take(baseline *self, trial *from)
{
    const gpurun_device *device = gpurun_context_about(from->context)->device;
    self->source = keep_text("%s on device %d", from->name, device->index);
    for (buffer *each = from->buffers; each; each = each->next) {
        if (!each->result.type || each->expected.type)
            continue;
        buffer *copy = keep(sizeof *copy);
        const char *name = keep_text("%s", each->name); // it may lie in the trial's signatures
        *copy = (buffer){.name = name, .result = each->result, .next = self->buffers};
        self->buffers = copy;
        each->result = (host_array){0};
    }
}

void baseline_release(baseline *self)
{
    for (buffer *each = self->buffers; each; each = each->next)
        buffer_release(each);
    *self = (baseline){0};
}
