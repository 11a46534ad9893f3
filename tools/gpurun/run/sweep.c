#include "run/sweep.h"

#include <string.h>

static size_t count_values(const setting *axis)
{
    size_t count = 1;
    for (const char *letter = axis->value; *letter; letter++)
        count += *letter == ',';
    return count;
}

bool sweep_count(const setting *axes, size_t *count)
{
    for (*count = 1; axes; axes = axes->next) {
        *count *= count_values(axes);
        if (*count > MAX_SWEEP_POINTS)
            return fail_input("a sweep may have at most %d points", MAX_SWEEP_POINTS);
        for (size_t i = 0; i < count_values(axes); i++)
            if (!sweep_point(&(setting){axes->name, axes->value, NULL}, i)->value[0])
                return fail_input("the sweep of %s has an empty value", axes->name);
    }
    return true;
}

setting *sweep_point(const setting *axes, size_t index)
{
    setting *point = NULL;
    for (; axes; axes = axes->next) {
        size_t place = index;
        for (const setting *later = axes->next; later; later = later->next)
            place /= count_values(later);
        const char *value = axes->value;
        for (place %= count_values(axes); place > 0; place--)
            value += strcspn(value, ",") + 1;
        setting_put(&point, axes->name,
                    setting_split(keep_text("%.*s", (int)strcspn(value, ","), value))->name);
    }
    return point;
}

const char *sweep_point_name(const setting *point, const char *separator)
{
    const char *name = "";
    for (; point; point = point->next)
        name = keep_text("%s%s%s=%s", name, separator, point->name, point->value);
    return name;
}
