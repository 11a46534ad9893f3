// Nearly every change of bytes breaks JSON's syntax, and so never gets past cJSON to our code.
// These changes keep it whole.
#include "fuzz.h"

#include <stdlib.h>

typedef struct {
    cJSON *parent, *item;
    int seen;
} choice;

// Every value below the root has the same chance.
static void choose(cJSON *parent, choice *made, unsigned *seed)
{
    for (cJSON *item = parent->child; item; item = item->next) {
        if (rand_r(seed) % ++made->seen == 0)
            made->parent = parent, made->item = item;
        choose(item, made, seed);
    }
}

static cJSON *odd_value(unsigned *seed)
{
    static const char *const values[] = {
        "null",  "true",   "[]",         "{}",         "\"\"",   "[[]]",   "0",
        "1",     "-1",     "0.5",        "1e-45",      "5e-324", "3e38",   "1e308",
        "1e999", "-1e999", "2147483648", "4294967296", "2e19",   "-1e308",
    };
    return cJSON_CreateRaw(values[(size_t)rand_r(seed) % COUNT_OF(values)]);
}

static cJSON *mutated_string(const char *original)
{
    char text[512];
    snprintf(text, sizeof text, "%s", original);
    text[LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text - 1)] = '\0';
    return cJSON_CreateString(text);
}

static cJSON *new_value(const cJSON *old, const cJSON *other, unsigned *seed)
{
    int way = rand_r(seed) % 4;
    if (way == 0)
        return odd_value(seed);
    if (way > 1 && cJSON_IsString(old))
        return mutated_string(old->valuestring);
    if (way > 1 && cJSON_IsNumber(old))
        return cJSON_CreateNumber(old->valuedouble * (rand_r(seed) % 64) / 8);
    return cJSON_Duplicate(other, true);
}

static void change(choice at, const cJSON *other, unsigned *seed)
{
    int way = rand_r(seed) % 8;
    if (way == 0)
        cJSON_AddItemToArray(at.parent, cJSON_Duplicate(at.item, true));
    else if (way == 1)
        cJSON_AddItemToObject(at.parent, other->string ? other->string : "",
                              cJSON_Duplicate(other, true));
    else if (way > 2)
        cJSON_AddItemToObject(at.parent, at.item->string ? at.item->string : "",
                              new_value(at.item, other, seed));
    if (way > 1)
        cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, at.item));
}

size_t mutate_json(char *text, size_t size, size_t room, unsigned seed)
{
    cJSON *root = cJSON_ParseWithLength(text, size);
    choice at = {0}, other = {0};
    if (root) {
        choose(root, &at, &seed);
        choose(root, &other, &seed);
    }
    bool changed = at.item && other.item;
    if (changed)
        change(at, other.item, &seed);
    changed = changed && cJSON_PrintPreallocated(root, text, (int)room, false);
    cJSON_Delete(root);
    return changed ? strlen(text) : 0;
}
