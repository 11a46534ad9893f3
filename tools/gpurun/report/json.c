#include "report/json.h"

#include "formats/element.h"

#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

cJSON *json_text(const char *text)
{
    size_t left = strlen(text), room = left;
    char *clean = calloc(left + 1, 1), *from = (char *)text, *to = clean;
    iconv_t validator = iconv_open("UTF-8", "UTF-8");
    while (clean && iconv(validator, &from, &left, &to, &room) == (size_t)-1 && left > 0) {
        *to++ = '?';
        from++, left--, room--;
    }
    iconv_close(validator);
    cJSON *item = cJSON_CreateString(clean);
    free(clean);
    return item;
}

cJSON *json_element(gpurun_type type, const void *element)
{
    char text[ELEMENT_TEXT_SIZE];
    element_format(type, element, text);
    bool is_word = strchr(text, 'n'); // nan or inf
    return is_word ? cJSON_CreateString(text) : cJSON_CreateRaw(text);
}

cJSON *json_count(uint64_t count)
{
    return json_element(GPURUN_U64, &count);
}

cJSON *json_counts(const size_t *counts, int length)
{
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < length; i++)
        cJSON_AddItemToArray(list, json_count(counts[i]));
    return list;
}

cJSON *json_figure(double value)
{
    char text[32];
    snprintf(text, sizeof text, value >= 1e4 ? "%.0f" : "%.4g", value);
    return isfinite(value) ? cJSON_CreateRaw(text) : cJSON_CreateNull();
}

const cJSON *json_at(const cJSON *root, const char *path)
{
    char names[128], *rest = names;
    snprintf(names, sizeof names, "%s", path);
    while (root && rest)
        root = cJSON_GetObjectItemCaseSensitive(root, strsep(&rest, "."));
    return root;
}

const char *json_string_at(const cJSON *root, const char *path)
{
    const char *text = cJSON_GetStringValue(json_at(root, path));
    return text ? text : "";
}

bool json_same_string(const cJSON *a, const cJSON *b, const char *path)
{
    return strcmp(json_string_at(a, path), json_string_at(b, path)) == 0;
}

double json_number(const cJSON *item)
{
    return cJSON_IsRaw(item) ? strtod(item->valuestring, NULL) : cJSON_GetNumberValue(item);
}

double json_number_at(const cJSON *root, const char *path)
{
    return json_number(json_at(root, path));
}

const cJSON *json_first_at(const cJSON *root, const char *path)
{
    const cJSON *list = json_at(root, path);
    return cJSON_IsArray(list) ? list->child : NULL;
}

void json_set(cJSON *object, const char *name, cJSON *value)
{
    if (cJSON_HasObjectItem(object, name))
        cJSON_ReplaceItemInObject(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}

cJSON *json_append(cJSON *list)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    return item;
}
