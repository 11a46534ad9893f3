// Reads a job file. It has three levels: the file, its tests and their steps. Each inherits from
// the one above, and stands for the one below if it lists none.
#include "formats/element.h"
#include "formats/text_encoding.h"
#include "run/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SCHEMA = 1, MAX_JOB_BYTES = 4 << 20, MAX_MEMBERS = 1024 };

#define STEP_KEYS "comment, file, kernel, global, local, args, defines, include, options"
#define TEST_KEYS                                                                                  \
    STEP_KEYS ", name, steps, buffers, expect, save, sweep, rtol, atol, bytes, flops, lanes"
#define FILE_KEYS TEST_KEYS ", schema, tests"

typedef struct level {
    const cJSON *object;
    const struct level *above;
} level;

static bool check_members(const cJSON *object, const char *what)
{
    if (!cJSON_IsObject(object))
        return fail_input("%s must be an object, in braces", what);
    if (cJSON_GetArraySize(object) > MAX_MEMBERS)
        return fail_input("%s may have at most %d members", what, MAX_MEMBERS);
    for (const cJSON *item = object->child; item; item = item->next)
        if (cJSON_GetObjectItemCaseSensitive(object, item->string) != item)
            return fail_input("%s has \"%s\" twice", what, item->string);
    return true;
}

static bool is_listed(const char *key, const char *keys)
{
    for (; *keys; keys += strspn(keys, ", ")) {
        size_t length = strcspn(keys, ",");
        if (strlen(key) == length && strncmp(key, keys, length) == 0)
            return true;
        keys += length;
    }
    return false;
}

// A misspelt "expect" must not pass as a test that expects nothing.
static bool check_keys(const cJSON *object, const char *what, const char *keys)
{
    if (!check_members(object, what))
        return false;
    for (const cJSON *item = object->child; item; item = item->next)
        if (!is_listed(item->string, keys))
            return fail_input("%s has no key \"%s\"; it takes %s", what, item->string, keys);
    return true;
}

// As the command line would have it. A list, nested or not, is joined with commas.
static bool write_value(const cJSON *item, const char *key, FILE *out)
{
    if (cJSON_IsString(item))
        return fputs(item->valuestring, out) >= 0;
    if (cJSON_IsBool(item))
        return fputc(cJSON_IsTrue(item) ? '1' : '0', out) != EOF;
    if (cJSON_IsNumber(item)) {
        char text[ELEMENT_TEXT_SIZE];
        double value = item->valuedouble;
        element_format(GPURUN_F64, &value, text);
        if (fabs(value) >= 0x1p53 && fabs(value) <= 0x1p64)
            return fail_input("\"%s\" has a number that JSON may have rounded; put it in quotes",
                              key);
        return fputs(text, out) >= 0;
    }
    if (!cJSON_IsArray(item) || !item->child)
        return fail_input("\"%s\" takes text, a number or a list of those", key);
    for (const cJSON *each = item->child; each; each = each->next)
        if (!write_value(each, key, out) || (each->next && fputc(',', out) == EOF))
            return false;
    return true;
}

static bool value_text(const cJSON *item, const char **text)
{
    char *written = NULL;
    size_t size;
    FILE *out = open_memstream(&written, &size);
    bool valid = out ? write_value(item, item->string, out) : fail_input("out of memory");
    if (out)
        fclose(out);
    *text = valid ? keep_text("%s", written) : NULL;
    free(written);
    return valid;
}

static const cJSON *inherited(const level *at, const char *key)
{
    const cJSON *item = NULL;
    for (; at && !item; at = at->above)
        item = cJSON_GetObjectItemCaseSensitive(at->object, key);
    return item;
}

static bool read_text(const level *at, const char *key, const char **text)
{
    const cJSON *item = inherited(at, key);
    return !item || value_text(item, text);
}

static bool read_tolerance(const level *at, const char *key, double *tolerance)
{
    const cJSON *item = inherited(at, key);
    if (item && !(cJSON_IsNumber(item) && item->valuedouble >= 0 && isfinite(item->valuedouble)))
        return fail_input("\"%s\" takes a number that is not negative", key);
    *tolerance = item ? item->valuedouble : 0;
    return true;
}

// The members of all levels, of which the lowest has the last word.
static bool read_settings(const level *at, const char *key, setting **list)
{
    if (at->above && !read_settings(at->above, key, list))
        return false;
    const cJSON *object = cJSON_GetObjectItemCaseSensitive(at->object, key);
    if (object && !check_members(object, keep_text("\"%s\"", key)))
        return false;
    for (const cJSON *item = object ? object->child : NULL; item; item = item->next) {
        const char *value;
        if (!value_text(item, &value))
            return false;
        if (cJSON_GetArraySize(item) == 1 && is_listed(key, "args, buffers, expect") &&
            value_is_number(value))
            value = keep_text("%s,", value); // an array of one, and not a number
        setting_put(list, keep_text("%s", item->string), value);
    }
    return true;
}

static bool read_paths(const level *at, const char *key, const test_plan *test, setting **paths)
{
    const cJSON *item = inherited(at, key);
    bool is_list = cJSON_IsArray(item);
    if (cJSON_GetArraySize(item) > MAX_MEMBERS)
        return fail_input("\"%s\" may have at most %d paths", key, MAX_MEMBERS);
    for (item = is_list ? item->child : item; item; item = is_list ? item->next : NULL) {
        if (!cJSON_IsString(item))
            return fail_input("\"%s\" takes a path or a list of paths", key);
        setting_put(paths, plan_path(test, keep_text("%s", item->valuestring)), "");
    }
    return true;
}

static bool read_step(const level *at, const test_plan *test, step_plan *step)
{
    return read_paths(at, "file", test, &step->files) &&
           (step->files || fail_input("\"file\" is missing: it names the kernel's source")) &&
           read_paths(at, "include", test, &step->includes) &&
           read_text(at, "kernel", &step->kernel) && read_text(at, "global", &step->global) &&
           read_text(at, "local", &step->local) && read_text(at, "options", &step->options) &&
           read_settings(at, "defines", &step->defines) &&
           read_settings(&(level){at->object, NULL}, "args", &step->args) &&
           (!at->above || read_settings(at->above, "args", &step->shared_args));
}

// The first entry of the level's list; or, if it has no such list, NULL.
static bool first_entry(const level *at, const char *key, const cJSON **first)
{
    const cJSON *list = inherited(at, key);
    *first = list ? list->child : NULL;
    if (list && !(cJSON_IsArray(list) && list->child && cJSON_GetArraySize(list) <= MAX_MEMBERS))
        return fail_input("\"%s\" must be a list, in brackets, of 1 to %d", key, MAX_MEMBERS);
    return true;
}

static bool read_test(const level *at, test_plan *test)
{
    const cJSON *entry;
    if (!read_text(&(level){at->object, NULL}, "name", &test->name) ||
        !read_text(at, "lanes", &test->lanes) || !read_text(at, "bytes", &test->bytes) ||
        !read_text(at, "flops", &test->flops) || !read_tolerance(at, "rtol", &test->rtol) ||
        !read_tolerance(at, "atol", &test->atol) || !read_settings(at, "buffers", &test->buffers) ||
        !read_settings(at, "expect", &test->expectations) ||
        !read_settings(at, "save", &test->saves) || !read_settings(at, "sweep", &test->sweeps) ||
        !first_entry(at, "steps", &entry))
        return false;
    if (!entry)
        return read_step(at, test, test->steps = keep(sizeof *test->steps));
    if (!read_settings(&(level){at->object, NULL}, "args", &test->args))
        return false;
    int number = 1;
    for (step_plan **end = &test->steps; entry; entry = entry->next, end = &(*end)->next, number++)
        if (!check_keys(entry, "a step", STEP_KEYS) ||
            !read_step(&(level){entry, at}, test, *end = keep(sizeof **end)))
            return failure_prefix("step %d: ", number);
    return true;
}

static bool read_tests(const cJSON *root, const char *path, test_plan **tests)
{
    const char *name = basename(path), *folder = keep_text("%.*s", (int)(name - path), path);
    const level file = {root, NULL};
    const cJSON *schema = inherited(&file, "schema"), *entry;
    if (schema && cJSON_GetNumberValue(schema) != SCHEMA)
        return fail_input("this release reads \"schema\": %d, as a plain number", SCHEMA);
    if (!check_keys(root, "a job", FILE_KEYS) || !first_entry(&file, "tests", &entry))
        return false;
    for (int number = 1; entry || number == 1; number++, tests = &(*tests)->next) {
        *tests = keep(sizeof **tests);
        (*tests)->folder = folder;
        (*tests)->name = entry ? keep_text("test %d", number) : name;
        if (!entry)
            return read_test(&file, *tests);
        if (!check_keys(entry, "a test", TEST_KEYS) || !read_test(&(level){entry, &file}, *tests))
            return failure_prefix("test %d: ", number);
        entry = entry->next;
    }
    return true;
}

static bool refuse_syntax(const char *text, const char *stop)
{
    if (!text[strspn(text, " \t\r\n")])
        return fail_input("it is empty");
    int line = 1;
    const char *start = text;
    for (; text < stop; text++)
        if (*text == '\n')
            line++, start = text + 1;
    return fail_input("line %d is not valid JSON, near column %d; JSON has no comments, no single "
                      "quotes, and no comma before a closing bracket",
                      line, (int)(stop - start) + 1);
}

static bool parse(const spool *file, cJSON **root)
{
    if (file->size > MAX_JOB_BYTES)
        return fail_input("a job file may have at most %d MiB; keep large arrays in files",
                          MAX_JOB_BYTES >> 20);
    spool utf8 = {.name = file->name};
    span decoded;
    bool valid = text_decode(file, &utf8, &decoded) &&
                 (!span_find(decoded, 0) || fail_input("it holds zero bytes; save it as UTF-8"));
    const char *text = valid ? keep_text("%.*s", (int)span_length(decoded), decoded.begin) : NULL;
    spool_free(&utf8);
    if (!text)
        return false;
    const char *end = text;
    *root = cJSON_ParseWithOpts(text, &end, true);
    return *root || refuse_syntax(text, end);
}

bool plan_from_job_file(const char *path, test_plan **tests)
{
    spool file = {.name = path};
    if (!spool_load(&file, path)) {
        spool_free(&file);
        return false;
    }
    cJSON *root = NULL;
    bool valid = parse(&file, &root) && read_tests(root, path, tests);
    cJSON_Delete(root);
    spool_free(&file);
    return valid || failure_prefix("%s: ", path);
}
