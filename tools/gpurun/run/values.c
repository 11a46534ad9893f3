#include "run/values.h"

#include "formats/array_format.h"
#include "formats/element.h"
#include "formats/file_name.h"
#include "formats/number.h"
#include "run/expression.h"
#include "workloads/input.h"
#include "workloads/widen.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

struct loaded_file {
    const char *path;
    gpurun_type asked;
    host_array array;
    loaded_file *next;
};

void loaded_files_release(loaded_file **files)
{
    for (; *files; *files = (*files)->next)
        array_free(&(*files)->array);
}

void repeat_bytes(void *data, size_t size, size_t total)
{
    for (; size < total; size *= 2)
        memcpy((char *)data + size, data, size < total - size ? size : total - size);
}

// Takes "1.5f" too, as C writes it.
static bool parse_literal(const char *text, size_t length, number *value)
{
    return number_parse((span){text, text + length}, value) ||
           (length > 1 && text[length - 1] == 'f' &&
            number_parse((span){text, text + length - 1}, value));
}

static bool whole_number(const char *text, const setting *defines, uint64_t *whole)
{
    if (strncasecmp(text, "0x", 2) != 0)
        return expression_value(text, defines, whole);
    char *end;
    errno = 0;
    *whole = strtoull(text, &end, 16);
    return (!*end && !errno) || fail_input("\"%s\" is not a hexadecimal number of 64 bits", text);
}

static bool store_number(const char *text, const setting *defines, gpurun_type type, void *element)
{
    const char *defined = setting_value(defines, text);
    text = defined ? defined : text;
    number value;
    char digits[32];
    if (!parse_literal(text, strlen(text), &value)) {
        uint64_t whole;
        if (gpurun_type_is_float(type) && strchr(text, '/'))
            return fail_input("\"%s\" would divide whole numbers; write the quotient out", text);
        if (!whole_number(text, defines, &whole))
            return false;
        parse_literal(digits, snprintf(digits, sizeof digits, "%" PRIu64, whole), &value);
    }
    return number_store(&value, type, element) ||
           fail_input("%s is not a value of %s", text, gpurun_type_name(type));
}

bool value_numbers(const char *text, const setting *defines, gpurun_type type, size_t count,
                   void *elements)
{
    size_t size = gpurun_type_size(type), given = 0;
    for (const setting *item = setting_split(text); item; item = item->next, given++)
        if (given < count &&
            !store_number(item->name, defines, type, (char *)elements + given * size))
            return false;
    if (given != 1 && given != count)
        return fail_input("it takes %zu number%s, not %zu", count, count == 1 ? "" : "s, or one",
                          given);
    repeat_bytes(elements, given * size, count * size);
    return true;
}

size_t value_count_numbers(const char *text)
{
    size_t count = 0;
    number value;
    for (const setting *item = setting_split(text); item; item = item->next, count++)
        if (!parse_literal(item->name, strlen(item->name), &value))
            return 0;
    return count;
}

declaration value_declaration(const char *text)
{
    const char *open = strchr(text, '['), *close = open ? strchr(open, ']') : NULL;
    if (!close || (close[1] && close[1] != '='))
        return (declaration){0};
    return (declaration){
        .type = gpurun_type_from_name(keep_text("%.*s", (int)(open - text), text)),
        .shape = keep_text("%.*s", (int)(close - open - 1), open + 1),
        .fill = close[1] ? close + 2 : NULL,
    };
}

// Only text takes the type that is wanted. Other files say their own, or else the user must.
static bool read_file(const char *path, gpurun_type type, bool stated, host_array *array)
{
    array_encoding encoding = array_format_of(path).encoding;
    if (encoding == ARRAY_RAW && !stated)
        return fail_input("%s is raw data, which does not say its type; write it as %s[]=FILE",
                          path, type ? gpurun_type_name(type) : "TYPE");
    if (stated || encoding == ARRAY_TEXT || strcmp(path, "-") == 0)
        return array_load(path, type, array);
    if (!array_load(path, 0, array))
        return false;
    if (!array->is_text || !type || array->type == type)
        return true;
    array_free(array);
    return array_load(path, type, array);
}

static bool load_file(const value_scope *scope, const char *name, gpurun_type type, bool stated,
                      host_array *array)
{
    const char *path = plan_path(scope->test, name);
    loaded_file *file = *scope->files;
    while (file && (strcmp(file->path, path) != 0 || file->asked != type))
        file = file->next;
    if (!file) {
        file = keep(sizeof *file);
        *file = (loaded_file){.path = path, .asked = type, .next = *scope->files};
        if (!read_file(path, type, stated, &file->array))
            return false;
        *scope->files = file;
    }
    *array = array_borrowed(&file->array);
    return true;
}

static bool list_array(const char *text, gpurun_type type, host_array *array)
{
    if (!type)
        return fail_input("these numbers need a type, as in f32[]=%s", text);
    return array_allocate(type, &(array_shape){1, {value_count_numbers(text)}}, array) &&
           value_numbers(text, NULL, type, array->count, array->mapping);
}

static void store_at(const host_array *array, size_t index, uint64_t whole, double real)
{
    void *element = (void *)array_element(array, index);
    if (gpurun_type_is_float(array->type))
        narrow_floats(array->type, &real, 1, element);
    else
        narrow_integers(array->type, &whole, 1, element);
}

static bool fill_below(const value_scope *scope, const char *text, const host_array *array)
{
    uint64_t bound, largest;
    if (!expression_value(text, scope->defines, &bound))
        return false;
    if (bound == 0)
        return fail_input("no number is below 0");
    if (!store_number(keep_text("%" PRIu64, bound - 1), NULL, array->type, &largest))
        return false;
    bool is_narrow = array->type == GPURUN_F16 || array->type == GPURUN_BF16;
    for (size_t i = 0; i < array->count; i++) {
        uint64_t random = random_at(scope->seed, i);
        double real = (double)(random >> 40) * 0x1p-24 * (double)bound;
        // What would round up to the bound wraps round.
        if (is_narrow && element_round(array->type, real) >= (double)bound)
            real = 0;
        store_at(array, i, random % bound, real);
    }
    return true;
}

static bool fill_array(const value_scope *scope, const char *fill, const host_array *array)
{
    if (strncmp(fill, "random:", 7) == 0)
        return fill_below(scope, fill + 7, array);
    if (strcmp(fill, "random") == 0)
        fill_uniform(array, scope->seed);
    else if (strcmp(fill, "iota") == 0)
        for (size_t i = 0; i < array->count; i++)
            store_at(array, i, i, (double)i);
    else if (!value_numbers(fill, scope->defines, array->type, array->count, array->mapping))
        return failure_prefix("a fill is numbers, random, random:BOUND, iota or a file: ");
    return true;
}

static bool names_a_file(const char *fill)
{
    const char *extension = extension_of(fill);
    return strcmp(fill, "-") == 0 ||
           (*extension && isalpha((unsigned char)extension[1]) && !value_count_numbers(fill));
}

static bool declared_array(const value_scope *scope, declaration parts, host_array *array)
{
    const char *fill = parts.fill;
    array_shape shape;
    if (!parts.shape[0] && fill)
        return value_count_numbers(fill) ? list_array(fill, parts.type, array)
                                         : load_file(scope, fill, parts.type, true, array);
    if (!expression_shape(parts.shape, scope->defines, &shape))
        return false;
    if (fill && names_a_file(fill)) {
        size_t count = 0;
        if (!load_file(scope, fill, parts.type, true, array))
            return false;
        array->shape = shape;
        return (array_shape_count(&shape, parts.type, &count) && count == array->count) ||
               fail_input("%s has %zu elements, not [%s]", fill, array->count, parts.shape);
    }
    return array_allocate(parts.type, &shape, array) && (!fill || fill_array(scope, fill, array));
}

bool value_array(const value_scope *scope, const char *text, gpurun_type usual, host_array *array,
                 bool *blank)
{
    declaration parts = value_declaration(text);
    *blank = parts.type && !parts.fill;
    if (parts.type)
        return declared_array(scope, parts, array);
    if (parts.shape && !strpbrk(text, "./"))
        return fail_input("\"%s\" has no known type: use i8..i64, u8..u64, f16, f32 or f64", text);
    return value_count_numbers(text) ? list_array(text, usual, array)
                                     : load_file(scope, text, usual, false, array);
}
